//! Rules for the agent's calls: each is stored, may wait for a person, and gets exactly one result.

use serde_json::Value;

use super::Decision;
use crate::Seq;
use crate::chat::{Block, CallId, Output, Reply};
use crate::event::TurnEvent;
use crate::permission::{Access, Petition};
use crate::session::{About, Question, QuestionKind, ThreadId};

/// Arguments nested deeper than this could be stored, and never read again.
const ARGUMENT_DEPTH: usize = 64;

impl Decision<'_> {
    pub(super) fn take_reply(&mut self, thread: ThreadId, heard: Seq, reply: Reply) {
        let text = reply.text();
        let is_first = self.session.thread(thread).is_some_and(|thread| thread.requests == 0);
        if is_first && text.trim().is_empty() && reply.calls().next().is_none() {
            self.notice("The model's reply was empty.".to_owned());
        }
        self.happened(TurnEvent::Replied { thread, heard, reply: storable(reply) });
        self.keep_goal_draft(thread, &text);
    }

    pub(super) fn ask_leave(&mut self, thread: ThreadId, call: CallId, petition: Petition) {
        let Petition { text, preview, deviation, grants } = petition;
        let kind = if deviation { QuestionKind::PlanDeviation } else { QuestionKind::Permission };
        let question = Question::new(kind, About::Call { thread, call }, text);
        self.ask(Question { preview: Some(preview), grants, ..question });
    }

    pub(super) fn ask_user(&mut self, thread: ThreadId, call: CallId, text: String, options: Vec<String>) {
        let question = Question::new(QuestionKind::Clarification, About::Call { thread, call }, text);
        self.ask(Question { options, ..question });
    }

    pub(super) fn end_call(&mut self, thread: ThreadId, id: &CallId, output: Output) {
        let Some(open) = self.session.thread(thread).and_then(|thread| thread.call(id)) else { return };
        let (tool, label) = (open.call.tool.clone(), open.call.label());
        self.withdraw_questions(|question| question.about == About::Call { thread, call: id.clone() });
        self.happened(TurnEvent::CallEnded { thread, call: id.clone(), tool, label, output });
    }

    /// A message that has come meanwhile may forbid what the rest of the reply would change.
    pub(super) fn finish_call(&mut self, id: ThreadId, call: &CallId, output: Output) {
        let addressed = self.session.thread(id).filter(|thread| thread.unanswered().next().is_some());
        // These go first, as each would begin the moment that the one before it ended.
        for open in addressed.map(|thread| thread.calls.clone()).unwrap_or_default() {
            if open.call.id != *call && !open.call.only_reads() && open.began.is_none() {
                let reason = "Not run, as a message came first. Call it again if it is still wanted.";
                self.end_call(id, &open.call.id, Output::refused(reason));
            }
        }
        self.end_call(id, call, output);
    }

    /// Every call gets a result, or providers refuse the conversation from then on.
    pub(super) fn close_calls(&mut self, id: ThreadId) {
        let Some(thread) = self.session.thread(id).cloned() else { return };
        for open in &thread.calls {
            let output = if open.began.is_some() {
                Output::interrupted()
            } else {
                Output::refused("The turn ended before this ran.")
            };
            self.end_call(id, &open.call.id, output);
        }
    }

    pub(super) fn refuse_waiting_writes(&mut self) {
        for question in self.session.questions.open.clone() {
            if let (About::Call { thread, call }, QuestionKind::Permission) = (&question.about, question.kind)
                && self.session.access(*thread) == Access::Read
            {
                let output = Output::refused("The session switched to plan mode before this ran.");
                self.end_call(*thread, call, output);
            }
        }
    }
}

/// Arguments that are too deep become raw text, which no tool accepts.
fn storable(mut reply: Reply) -> Reply {
    for block in &mut reply.blocks {
        if let Block::Call(call) = block
            && depth(&call.arguments) > ARGUMENT_DEPTH
        {
            call.arguments = Value::String(call.arguments.to_string());
        }
    }
    reply
}

fn depth(value: &Value) -> usize {
    let items = value.as_array().into_iter().flatten();
    let fields = value.as_object().into_iter().flat_map(|fields| fields.values());
    1 + items.chain(fields).map(depth).max().unwrap_or(0)
}
