//! What each key does on a session's screen.

use countersign_store::Role;
use countersign_store::command::{AgentCommand, Command, SessionCommand};
use countersign_store::session::State;
use jiff::SignedDuration;

use super::dialog::Turn;
use super::sending::Words;
use super::{Visit, offers};
use crate::app::{Door, Errand, Errands, Outlook};
use crate::composer::Typed;
use crate::composer::slash::{Intent, Purpose};
use crate::editor::TOO_LONG;
use crate::review::Opening;
use crate::terminal::{Input, Key};

/// How long after a key the others still see "typing…".
const TYPING: SignedDuration = SignedDuration::from_secs(5);

impl Visit {
    pub fn input(&mut self, input: Input, outlook: &Outlook, errands: &mut Errands) {
        (self.notice, self.chrome) = (None, None);
        let stop_offered = std::mem::take(&mut self.stop_offered);
        if let Some(top) = self.layers.last() {
            return self.on_layer(top.ticket, outlook, errands, |screen, scene, effects| {
                screen.input(input, scene, effects);
            });
        }
        let intent = match input {
            Input::Key(Key::Ctrl('d')) => return errands.push(Errand::Detach),
            Input::Key(Key::Ctrl('o')) => self.open_next(outlook),
            _ if self.dialog.is_some() => return self.answer(&input, outlook, errands),
            Input::Key(key @ (Key::Esc | Key::Tab)) if self.notepad.composer.has_popup() => {
                return self.compose(&Input::Key(key), outlook, errands);
            }
            Input::Key(Key::Ctrl('c')) => self.interrupt(stop_offered, outlook),
            Input::Key(Key::Ctrl('g')) => Some(Intent::Go(Door::Lobby)),
            Input::Key(Key::BackTab) => {
                let session = self.snapshot.session.name.clone();
                Some(Intent::Do(Command::Agent(AgentCommand::Agent { session, name: None, next: true })))
            }
            Input::Key(Key::Char('?')) if self.notepad.composer.text().is_empty() => Some(Intent::Help),
            Input::Key(key) if self.adjust(key, outlook) => None,
            _ => return self.compose(&input, outlook, errands),
        };
        self.perform(Vec::from_iter(intent), None, outlook, errands);
    }

    /// Keys that change only what this person sees. Says whether it was one.
    fn adjust(&mut self, key: Key, outlook: &Outlook) -> bool {
        let (page, notepad) = ((outlook.size.height / 2).max(1), &mut self.notepad);
        match key {
            Key::PageUp => self.transcript.scroll_up(page, &super::draw::look(self.unfolded, outlook)),
            Key::PageDown => self.transcript.scroll_down(page),
            Key::Esc | Key::Bottom if self.transcript.is_scrolled_back() => self.transcript.follow(),
            Key::Home | Key::Top if notepad.composer.text().is_empty() => self.transcript.rewind(),
            Key::End if notepad.composer.text().is_empty() => self.transcript.follow(),
            // Chat must not turn into a prompt under a draft.
            Key::Esc if notepad.purpose == Purpose::Chat && !notepad.composer.text().is_empty() => {}
            Key::Esc => notepad.purpose = Purpose::Prompt,
            Key::Tab if notepad.composer.text().is_empty() => {
                notepad.purpose =
                    if notepad.purpose == Purpose::Chat { Purpose::Prompt } else { Purpose::Chat };
            }
            Key::Ctrl('t') => self.unfolded = !self.unfolded,
            Key::Ctrl('l') => self.whole_board = !self.whole_board,
            _ => return false,
        }
        true
    }

    fn compose(&mut self, input: &Input, outlook: &Outlook, errands: &mut Errands) {
        if self.notepad.composer.text().is_empty() {
            self.notepad.revision = self.snapshot.session.review.latest().map(|latest| latest.number);
        }
        let typed = self.notepad.composer.input(input, outlook.me.role);
        if matches!(typed, Typed::Edited | Typed::WantsNames) {
            self.typing_until = outlook.now.checked_add(TYPING).ok();
        }
        match typed {
            Typed::Nothing | Typed::Edited => {}
            Typed::WantsNames => errands.push(Errand::Names),
            Typed::TooLong => self.warn(TOO_LONG),
            Typed::Entered => self.send(outlook, errands),
        }
    }

    fn interrupt(&mut self, stop_offered: bool, outlook: &Outlook) -> Option<Intent> {
        let session = &self.snapshot.session;
        let is_busy = self.snapshot.state == State::Working || session.active_run().is_some();
        if !self.notepad.composer.take().is_empty() {
            self.tell("Cleared. ↑ brings it back.");
        } else if stop_offered {
            return Some(Intent::Do(Command::Session(SessionCommand::Stop {
                session: session.name.clone(),
            })));
        } else if is_busy && outlook.me.role >= Role::Reviewer {
            let what = if session.active_run().is_some() { "run" } else { "agent" };
            self.warn(&format!("Press ctrl+c again to stop the {what}, for everyone."));
            self.stop_offered = true;
        } else {
            self.tell("ctrl+d leaves; the session goes on.");
        }
        None
    }

    /// Goes round the open questions, and then to the plan.
    fn open_next(&mut self, outlook: &Outlook) -> Option<Intent> {
        let shown = self.dialog.as_ref().and_then(super::Dialog::question);
        self.close_dialog();
        let session = &self.snapshot.session;
        match session.questions.open.iter().find(|question| Some(question.id) > shown) {
            Some(question) => self.dialog = Some(offers::question(session, question, outlook.me.role)),
            None if shown.is_none() || session.review.pending().is_some() => {
                return Some(Intent::Review(Opening::Read));
            }
            None => {}
        }
        None
    }

    fn answer(&mut self, input: &Input, outlook: &Outlook, errands: &mut Errands) {
        let Some(dialog) = &mut self.dialog else { return };
        let words = (!dialog.text().is_empty()).then_some(Words::Answer);
        match dialog.input(input) {
            Turn::Stays => {}
            Turn::TooLong => self.warn(TOO_LONG),
            Turn::Closes => self.close_dialog(),
            Turn::Chose(intent) => {
                self.close_dialog();
                self.perform(vec![intent], words, outlook, errands);
            }
        }
    }
}
