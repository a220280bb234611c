//! The rules that decide. They read a session and emit events, with no I/O and no clock.
//!
//! A rule checks before it emits, and all that it emitted is committed even when it goes on to refuse:
//! that is how text that loses a race is kept.

mod action;
mod answer;
mod approval;
mod call;
mod caps;
mod checkpoint;
mod comment;
mod compaction;
mod goal;
mod interruption;
mod limit;
mod proposal;
mod report;
mod review;
mod run;
mod session;
mod setup;
mod several_steps;
mod snapshot;
mod start;
#[cfg(test)]
pub(crate) mod tests;
mod todo;
mod turn;

use std::sync::Arc;

use jiff::Timestamp;

pub use self::answer::Answered;
pub use self::approval::{Approved, Choices, Verdict};
pub use self::goal::GoalCall;
pub use self::limit::some_words;
use self::limit::{need_room, words};
pub use self::proposal::Submission;
pub use self::report::Report;
pub use self::todo::{NoteCall, TodoEdit};
use crate::event::{Entry, Event, QuestionEvent, SessionEvent};
use crate::session::{Mode, Question, Session};
use crate::{Actor, Policy, Refusal, Roster, UserName};

/// All that a rule may know beside the session.
#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub policy: Policy,
    pub roster: &'a Roster,
    pub now: Timestamp,
}

/// A change to one session in the making. Each event applies at once, so one rule can follow another.
pub struct Decision<'a> {
    session: Session,
    entries: Vec<Entry>,
    policy: Policy,
    roster: &'a Roster,
    now: Timestamp,
}

impl<'a> Decision<'a> {
    pub fn new(session: &Session, Situation { policy, roster, now }: Situation<'a>) -> Self {
        Self { session: session.clone(), entries: Vec::new(), policy, roster, now }
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// Adds whatever follows without a person, and gives the entries to commit and the state after them.
    pub fn finish(mut self) -> (Session, Vec<Entry>) {
        if self.policy.review.runs_only() {
            self.change_mode(None, Mode::Plan);
        }
        self.recount_held_run();
        self.expire_review();
        self.enforce_caps();
        self.advance_run();
        (self.session, self.entries)
    }

    fn emit(&mut self, by: Option<&UserName>, event: impl Into<Event>) {
        let entry =
            Entry { seq: self.session.seq.next(), at: self.now, by: by.cloned(), event: event.into() };
        self.session.apply(&entry);
        self.entries.push(entry);
    }

    /// Something that a person did.
    fn did(&mut self, actor: &Actor, event: impl Into<Event>) {
        self.emit(Some(&actor.name), event);
    }

    /// Something that the agent or the server did.
    fn happened(&mut self, event: impl Into<Event>) {
        self.emit(None, event);
    }

    pub fn notice(&mut self, text: impl Into<String>) {
        self.happened(SessionEvent::Notice { text: text.into() });
    }

    fn ask(&mut self, question: Question) {
        let question = Question { id: self.session.questions.last.next(), ..question };
        self.happened(QuestionEvent::Asked { question: Arc::new(question) });
    }

    fn withdraw_questions(&mut self, which: impl Fn(&Question) -> bool) {
        for question in self.session.questions.open.clone().iter().filter(|question| which(question)) {
            self.happened(QuestionEvent::QuestionWithdrawn { question: question.id });
        }
    }

    fn need_model(&self) -> Result<(), Refusal> {
        if self.policy.has_model { Ok(()) } else { Err(Refusal::no_model()) }
    }

    /// Under a two-person rule, anyone at the server's terminal could be either of the two.
    fn need_a_person(&self, actor: &Actor, to: &str) -> Result<(), Refusal> {
        if self.policy.review.two_person() && actor.is_console() {
            let advice = "connect over ssh as yourself";
            return Err(Refusal::forbidden(format!("the console is nobody, and cannot {to}; {advice}")));
        }
        Ok(())
    }

    fn need_open_session(&self) -> Result<(), Refusal> {
        let name = &self.session.name;
        if self.session.archived {
            return Err(Refusal::conflict(format!(
                "{name} is archived; `session archive {name} --undo` brings it back"
            )));
        }
        Ok(())
    }
}
