//! Acting on what a person has entered.

use countersign_store::Seq;
use countersign_store::session::Mode;

use super::layers::Kind;
use super::{Visit, offers};
use crate::app::{Errand, Errands, Outlook, Ticket};
use crate::changes::ChangesScreen;
use crate::composer::help;
use crate::composer::slash::{Intent, Purpose, Reading, Unread};
use crate::pager::{Format, Pager};
use crate::review::ReviewScreen;
use crate::screen::Request;

/// A request that has yet to be answered.
pub(super) struct Sent {
    pub ticket: Ticket,
    /// The last entry before it.
    pub after: Seq,
    pub words: Option<Words>,
    pub output: Output,
    pub then: Vec<Intent>,
}

/// What becomes of what it prints.
pub(super) enum Output {
    Dropped,
    /// Unless it is one line, and the transcript has just said the same.
    Shown,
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
            Some(intent) => return self.turn_to(intent, outlook, errands),
            None => return,
        };
        let after = self.snapshot.session.seq;
        self.sent.push(Sent { ticket: errands.ask(request), after, words, output, then: intents.collect() });
    }

    fn turn_to(&mut self, intent: Intent, outlook: &Outlook, errands: &mut Errands) {
        let session = self.snapshot.session.clone();
        match intent {
            Intent::Ask(_) | Intent::Do(_) => self.perform(vec![intent], None, outlook, errands),
            Intent::Go(door) => errands.push(Errand::Go(door)),
            Intent::Quit => errands.push(Errand::Quit),
            Intent::Await(purpose) => self.notepad.purpose = purpose,
            Intent::Help => {
                self.page(Pager::new("Help", help(outlook.me.role), Format::Markdown), outlook, errands)
            }
            Intent::Review(_) if session.review.latest().is_none() => {
                let elsewhere = self.wanted_in.iter().find(|name| **name != session.name);
                let elsewhere = elsewhere.map(|name| format!(" {name} waits for you: ctrl+g lists it."));
                self.tell(&format!("There is no plan to review here yet.{}", elsewhere.unwrap_or_default()));
            }
            Intent::Review(opening) => {
                let recovered = std::mem::take(&mut self.notepad.recovered);
                self.open(
                    Kind::Review,
                    |scene| Box::new(ReviewScreen::new(scene, opening).with_drafts(&recovered)),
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

    pub(super) fn page(&mut self, pager: Pager, outlook: &Outlook, errands: &mut Errands) {
        self.open(Kind::Other, |_| Box::new(pager), outlook, errands);
    }
}
