//! Acting on what a person has entered, and showing what comes of it.

use countersign_store::Refusal;
use countersign_store::command::{Command, SessionCommand};
use countersign_store::session::Mode;

use super::layers::Kind;
use super::{Visit, offers};
use crate::app::{Errand, Errands, Outlook, Ticket};
use crate::aside;
use crate::changes::ChangesScreen;
use crate::composer::help;
use crate::composer::slash::{Intent, Purpose, Reading, Unread};
use crate::pager::{Format, Pager};
use crate::review::ReviewScreen;
use crate::screen::{Replied, Reply, Request};

/// Output of more lines than this gets the pager.
const NOTICE_LINES: usize = 3;

/// A request that has yet to be answered.
pub(super) struct Sent {
    ticket: Ticket,
    words: Option<Words>,
    output: Output,
    then: Vec<Intent>,
}

/// What becomes of what it prints.
enum Output {
    Dropped,
    Shown,
    Searched(String),
}

/// What was typed for it, which a refusal gives back.
pub(super) enum Words {
    Draft(String, Purpose),
    /// It waits in the history: in the composer, Enter would prompt the agent with it.
    Answer,
}

impl Visit {
    pub(super) fn send(&mut self, outlook: &Outlook, errands: &mut Errands) {
        let (session, purpose) = (&self.snapshot.session, self.notepad.purpose_for(outlook.me.role));
        let text = self.notepad.composer.text();
        if text.trim().is_empty() && !matches!(purpose, Purpose::Revise(_)) {
            return self.transcript.follow();
        }
        let reading =
            Reading { session, revision: self.notepad.revision, purpose, new_name: &outlook.new_name() };
        match reading.read(text) {
            Ok(intents) => {
                let words = Words::Draft(self.notepad.composer.take(), self.notepad.purpose);
                if self.notepad.purpose != Purpose::Chat {
                    self.notepad.purpose = Purpose::Prompt;
                }
                self.transcript.follow();
                self.perform(intents, Some(words), outlook, errands);
            }
            Err(Unread::Help(help)) => {
                let title = self.notepad.composer.take();
                self.page(Pager::new(&title, help, Format::Plain), outlook, errands);
            }
            Err(Unread::Wrong(problem)) => self.warn(&problem),
        }
    }

    pub(super) fn perform(
        &mut self,
        intents: Vec<Intent>,
        words: Option<Words>,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        let mut intents = intents.into_iter();
        let (request, output) = match intents.next() {
            Some(Intent::Ask(request)) => (request, Output::Shown),
            Some(Intent::Do(command)) => (Request::run(command), Output::Dropped),
            Some(Intent::Find(words)) => {
                let log = SessionCommand::Log { session: self.snapshot.session.name.clone(), follow: false };
                (Request::run(Command::Session(log)), Output::Searched(words))
            }
            Some(intent) => return self.turn_to(intent, outlook, errands),
            None => return,
        };
        self.sent.push(Sent { ticket: errands.ask(request), words, output, then: intents.collect() });
    }

    fn turn_to(&mut self, intent: Intent, outlook: &Outlook, errands: &mut Errands) {
        let session = self.snapshot.session.clone();
        match intent {
            Intent::Ask(_) | Intent::Do(_) | Intent::Find(_) => {
                self.perform(vec![intent], None, outlook, errands)
            }
            Intent::Go(door) => errands.push(Errand::Go(door)),
            Intent::Quit => errands.push(Errand::Quit),
            Intent::Await(purpose) => self.notepad.purpose = purpose,
            Intent::Help => {
                self.page(Pager::new("Help", help(outlook.me.role), Format::Markdown), outlook, errands)
            }
            Intent::Review(_) if session.review.latest().is_none() => {
                self.tell("There is no plan to review yet.")
            }
            Intent::Review(opening) => {
                self.open(
                    Kind::Review,
                    |scene| Box::new(ReviewScreen::new(scene, opening)),
                    outlook,
                    errands,
                );
            }
            Intent::Changes => {
                self.open(Kind::Changes, |_| Box::new(ChangesScreen::default()), outlook, errands)
            }
            Intent::LeavePlanMode => match session.review.pending() {
                Some(pending) => {
                    self.dialog = Some(offers::leaving_plan_mode(
                        pending,
                        &super::scene(&self.snapshot, self.bookmark, outlook),
                    ))
                }
                None => self.perform(vec![Intent::switch(&session, Mode::Build)], None, outlook, errands),
            },
        }
    }

    fn page(&mut self, pager: Pager, outlook: &Outlook, errands: &mut Errands) {
        self.open(Kind::Other, |_| Box::new(pager), outlook, errands);
    }

    pub fn replied(
        &mut self,
        ticket: Ticket,
        request: Request,
        result: Replied,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        self.refresh(outlook, errands);
        self.chrome = None;
        let Some(sent) = self.sent.extract_if(.., |sent| sent.ticket == ticket).next() else {
            if let (Err(refusal), false) = (&result, self.layers.iter().any(|layer| layer.ticket == ticket)) {
                self.warn(&refusal.message);
            }
            return self.on_layer(ticket, outlook, errands, |screen, scene, effects| {
                screen.replied(request, result, scene, effects);
            });
        };
        match (result, request, sent.output) {
            (Err(refusal), ..) => return self.refused(&refusal, sent.words),
            (Ok(Reply::Printed(output)), Request::Run { command, json, .. }, Output::Shown) => {
                self.show(&command, json, output, outlook, errands);
            }
            (Ok(Reply::Printed(log)), _, Output::Searched(words)) => {
                let mut pager = Pager::new("Transcript", log, Format::Plain);
                aside(|| pager.find_last(&words, outlook.size));
                self.page(pager, outlook, errands);
            }
            (Ok(_), ..) => {}
        }
        self.perform(sent.then, sent.words, outlook, errands);
    }

    fn refused(&mut self, refusal: &Refusal, words: Option<Words>) {
        let in_history = match words {
            Some(Words::Draft(text, purpose)) if self.notepad.give_back(&text, purpose) => false,
            Some(Words::Draft(..) | Words::Answer) => true,
            None => false,
        };
        self.warn(&format!(
            "{}{}",
            refusal.message,
            if in_history { " (↑ brings back your words)" } else { "" }
        ));
    }

    /// A request is carried out even if its sender leaves, but not what was to follow it.
    pub(super) fn give_back_unanswered(&mut self) {
        for sent in std::mem::take(&mut self.sent) {
            if let Some(Words::Draft(text, purpose)) =
                sent.words.filter(|_| matches!(sent.then[..], [Intent::Do(_), ..]))
            {
                self.notepad.give_back(&text, purpose);
            }
        }
    }

    fn show(
        &mut self,
        command: &Command,
        json: bool,
        output: String,
        outlook: &Outlook,
        errands: &mut Errands,
    ) {
        if let Some(dialog) = offers::rollback(&self.snapshot.session, command, &output).filter(|_| !json) {
            // It would take the keys from someone who has gone on typing.
            if self.notepad.composer.text().is_empty() && self.dialog.is_none() {
                return self.dialog = Some(dialog);
            }
        }
        let is_short =
            output.lines().count() <= NOTICE_LINES && output.len() <= NOTICE_LINES * outlook.size.width;
        if is_short {
            return self.tell(output.trim_end());
        }
        self.page(
            Pager::output(self.snapshot.session.name.as_str(), command, json, output),
            outlook,
            errands,
        );
    }
}
