//! Rules for turns: who may speak to the agent, and how its calls are closed.

use serde_json::json;

use super::{Decision, some_words};
use crate::chat::{Call, CallId, Output};
use crate::event::{AgentEvent, Cause, TurnEvent};
use crate::permission::Access;
use crate::session::{About, Mode, Progress, QuestionKind, Run, RunStatus, Stage, ThreadId};
use crate::{Actor, Refusal, UserName};

/// The most commands of people's own that one session has open.
const WAITING_COMMANDS: usize = 32;

impl Decision<'_> {
    /// While a run's agent is at work the message is for it; at a checkpoint it opens a discussion.
    pub fn prompt(&mut self, actor: &Actor, text: &str) -> Result<(), Refusal> {
        let text = some_words(text)?;
        self.need_open_session()?;
        self.need_model()?;
        if self.session.active_run().is_some_and(|run| self.listens(run)) {
            self.note_run(&actor.name, text);
        } else {
            let reason = self.reason_to_plan(&text);
            if reason.is_some() {
                self.change_mode(None, Mode::Plan);
            }
            self.did(actor, TurnEvent::Prompted { text: text.clone() });
            if let Some(reason) = reason {
                self.happened(AgentEvent::PlannedFirst { request: text, reason });
            }
        }
        Ok(())
    }

    fn listens(&self, run: &Run) -> bool {
        let moving = run.stage == Stage::Going && self.session.run_status(run) == RunStatus::Running;
        let queued = |progress| moving && progress == Progress::Queued;
        run.steps
            .iter()
            .any(|step| step.needs_model() && (step.progress == Progress::Acting || queued(step.progress)))
    }

    /// Reviewers may not prompt, so their words never join a turn that can write.
    pub fn discuss(&mut self, actor: &Actor, text: &str) -> Result<(), Refusal> {
        let text = some_words(text)?;
        self.need_open_session()?;
        self.latest()?;
        self.need_model()?;
        let busy = self.session.thread(ThreadId::Main).is_some_and(|main| main.busy() && !main.discussing);
        if busy && self.session.mode == Mode::Build {
            return Err(Refusal::conflict("the agent is building; ask when its turn is over"));
        }
        self.did(actor, TurnEvent::Discussed { text });
        Ok(())
    }

    /// A person's own command goes through the same gate as the agent's.
    pub fn command(&mut self, actor: &Actor, line: &str) -> Result<CallId, Refusal> {
        let arguments = json!({ "command": some_words(line)? });
        self.need_open_session()?;
        if self.session.thread(ThreadId::Shell).is_some_and(|shell| shell.calls.len() >= WAITING_COMMANDS) {
            let name = &self.session.name;
            return Err(Refusal::failed(format!(
                "{WAITING_COMMANDS} commands are waiting, which is the limit; let them finish, or `session stop {name}`"
            )));
        }
        let id = CallId(format!("own{}", self.session.seq.next()));
        let call = Call { id: id.clone(), tool: "bash".to_owned(), arguments, signature: None };
        self.did(actor, TurnEvent::Commanded { call });
        Ok(id)
    }

    pub(super) fn end_call(&mut self, thread: ThreadId, id: &CallId, output: Output) {
        let Some(open) = self.session.thread(thread).and_then(|thread| thread.call(id)) else { return };
        let (tool, label) = (open.call.tool.clone(), open.call.label());
        self.withdraw_questions(|question| question.about == About::Call { thread, call: id.clone() });
        self.happened(TurnEvent::CallEnded { thread, call: id.clone(), tool, label, output });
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

    pub(super) fn cut_turn(&mut self, by: Option<&UserName>, thread: ThreadId, cause: Cause) {
        if self.session.thread(thread).is_some_and(|thread| thread.busy() || thread.compacting.is_some()) {
            self.close_calls(thread);
            self.emit(by, TurnEvent::TurnEnded { thread, cause });
        }
    }

    pub(super) fn refuse_waiting_writes(&mut self) {
        for question in self.session.questions.open.clone() {
            if let (About::Call { thread, call }, QuestionKind::Permission) = (&question.about, question.kind)
                && self.session.access(*thread) == Access::Read
            {
                self.end_call(
                    *thread,
                    call,
                    Output::refused("The session switched to plan mode before this ran."),
                );
            }
        }
    }
}
