//! One conversation with the model, and the calls that it has left open.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Mode;
use crate::chat::{Call, CallId, Ending, Message, Output, Reply};
use crate::permission::Access;
use crate::{RevisionNumber, Seq, StepNumber};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ThreadId {
    /// The conversation that people have with the agent.
    #[default]
    Main,
    Step(StepNumber),
    /// People's own commands: calls with no model behind them.
    Shell,
    /// The independent review of a run's changes.
    Audit,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub id: ThreadId,
    pub messages: Vec<Arc<Message>>,
    /// Said to the model and not yet answered. A note joins `messages` only with the reply that heard
    /// it, so the history is always in the order that the model saw.
    pub notes: Vec<Note>,
    pub calls: Vec<OpenCall>,
    /// A turn is under way: the model is owed a request once no call is open.
    pub awake: bool,
    /// Where the latest turn began.
    pub turn: Seq,
    /// The turn only answers questions about the plan.
    pub discussing: bool,
    /// The model has heard a question about the plan, and said nothing since.
    pub(super) owes_answer: bool,
    pub briefed: bool,
    pub told_mode: Option<Mode>,
    pub told_revision: Option<RevisionNumber>,
    /// A failed or refused call that nothing has corrected.
    pub stumble: Option<Stumble>,
    /// The size of the latest request and its reply.
    pub context_tokens: u64,
    /// How many the latest turn has made.
    pub requests: u32,
    /// Compaction comes before the next request. The text is what a person wants kept.
    pub compacting: Option<String>,
    /// How many there have been since the last reply.
    pub compactions: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub(super) message: Arc<Message>,
    wants: Wants,
    /// The entry that left it, once that is applied.
    since: Option<Seq>,
    /// Compaction has cut out its middle.
    pub(super) shortened: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Wants {
    Nothing,
    Reply,
    /// A reply that belongs to the plan's discussion.
    Answer,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenCall {
    pub call: Arc<Call>,
    /// A question about it is open.
    pub asking: bool,
    /// A person allowed this very call.
    pub permitted: bool,
    /// The access that it began with, which a change of mode cannot widen. Never set on one that only reads.
    pub began: Option<Access>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stumble {
    pub label: String,
    only_read: bool,
}

impl Thread {
    /// What the next request carries: the history, then every waiting note.
    pub fn request(&self) -> Vec<Arc<Message>> {
        self.messages.iter().chain(self.notes.iter().map(|note| &note.message)).cloned().collect()
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Message> {
        self.notes.iter().map(|note| note.message.as_ref())
    }

    /// The size of each thing that was said and still waits for its answer.
    pub(crate) fn unanswered(&self) -> impl Iterator<Item = usize> {
        self.notes.iter().filter(|note| note.wants != Wants::Nothing).map(|note| note.message.size())
    }

    /// The calls that may run now: the first, or all that lead the queue and only read.
    pub(crate) fn runnable(&self) -> impl Iterator<Item = &OpenCall> {
        let readers = self.calls.iter().take_while(|open| open.call.only_reads()).count();
        self.calls.iter().take(readers.max(1)).filter(|open| !open.asking)
    }

    /// The access of the call under way, unless that only reads.
    pub fn began(&self) -> Option<Access> {
        self.calls.first()?.began
    }

    pub fn call(&self, id: &CallId) -> Option<&OpenCall> {
        self.calls.iter().find(|open| open.call.id == *id)
    }

    /// Owed a reply from the model.
    pub fn thinking(&self) -> bool {
        self.awake && self.calls.is_empty()
    }

    /// Under way and not waiting for a person.
    pub fn moving(&self) -> bool {
        self.thinking() || self.runnable().next().is_some()
    }

    /// Under way, or waiting for a person.
    pub fn busy(&self) -> bool {
        self.awake || !self.calls.is_empty()
    }

    /// A new conversation that remembers this one.
    pub(super) fn fork(&self, id: ThreadId) -> Self {
        Self {
            id,
            messages: self.request(),
            briefed: self.briefed,
            context_tokens: self.context_tokens,
            ..Self::default()
        }
    }

    /// Leaves a note for whenever the model is next asked.
    pub(super) fn tell(&mut self, text: String) {
        self.note(text, Wants::Nothing);
    }

    /// Leaves a note that the model must answer.
    pub(super) fn wake(&mut self, seq: Seq, text: String) {
        if !self.awake {
            (self.awake, self.turn, self.stumble) = (true, seq, None);
            (self.requests, self.compactions) = (0, 0);
        }
        self.note(text, Wants::Reply);
    }

    /// The latest note is a question about the plan.
    pub(super) fn expect_answer(&mut self) {
        if let Some(note) = self.notes.last_mut() {
            note.wants = Wants::Answer;
        }
    }

    fn note(&mut self, text: String, wants: Wants) {
        self.notes.push(Note {
            message: Arc::new(Message::User(text)),
            wants,
            since: None,
            shortened: false,
        });
    }

    pub(super) fn open(&mut self, call: &Call) {
        self.calls.push(OpenCall {
            call: Arc::new(call.clone()),
            asking: false,
            permitted: false,
            began: None,
        });
    }

    pub(super) fn call_mut(&mut self, id: &CallId) -> Option<&mut OpenCall> {
        self.calls.iter_mut().find(|open| open.call.id == *id)
    }

    pub(super) fn date_notes(&mut self, seq: Seq) {
        let undated = self.notes.iter_mut().rev().take_while(|note| note.since.is_none());
        undated.for_each(|note| note.since = Some(seq));
    }

    pub(super) fn replied(&mut self, heard: Seq, reply: &Reply) {
        let carried = self.notes.partition_point(|note| note.since.is_some_and(|since| since <= heard));
        let heard = self.notes.drain(..carried);
        self.owes_answer |= heard.as_slice().iter().any(|note| note.wants == Wants::Answer);
        self.messages.extend(heard.map(|note| note.message));
        self.messages.push(Arc::new(Message::Assistant(reply.clone())));
        self.context_tokens = reply.usage.total();
        (self.requests, self.compactions) = (self.requests.saturating_add(1), 0);
        reply.calls().for_each(|call| self.open(call));
        if self.calls.is_empty() {
            self.rest();
        }
    }

    pub(super) fn take_call(&mut self, id: &CallId) -> Option<Arc<Call>> {
        let index = self.calls.iter().position(|open| open.call.id == *id)?;
        Some(self.calls.remove(index).call)
    }

    /// Reading does not make up for a write or a command that went wrong.
    pub(super) fn answered(&mut self, call: &Call, output: &Output) {
        let (failed, only_read) = (output.ending != Ending::Done, call.only_reads());
        self.messages.push(Arc::new(Message::Result {
            call: call.id.clone(),
            text: output.text.clone(),
            failed,
        }));
        let counts = !only_read || self.stumble.as_ref().is_none_or(|stumble| stumble.only_read);
        if counts && !call.only_notes() {
            self.stumble = failed.then(|| Stumble { label: call.label(), only_read });
        }
    }

    /// Ends the turn, unless someone has spoken since the model was last asked.
    pub(super) fn rest(&mut self) {
        self.awake = self.notes.iter().any(|note| note.wants != Wants::Nothing);
    }

    /// Ends the turn. What was said and not answered goes with the next one.
    pub(super) fn cut(&mut self) {
        (self.awake, self.owes_answer, self.compacting) = (false, false, None);
        self.notes.iter_mut().for_each(|note| note.wants = Wants::Nothing);
    }
}
