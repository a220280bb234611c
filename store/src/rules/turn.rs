//! Rules for turns: who may speak to the agent, and where their words go.

use serde_json::json;

use super::{Decision, need_room, some_words};
use crate::chat::{Call, CallId};
use crate::event::{AgentEvent, Cause, TurnEvent};
use crate::session::{About, Mode, Progress, Run, RunStatus, Stage, Thread, ThreadId};
use crate::{Actor, Refusal, UserName};

/// The most commands of people's own that one session has open.
const WAITING_COMMANDS: usize = 32;

impl Decision<'_> {
    /// While a run's agent is at work the message is for it; at a checkpoint it opens a discussion.
    pub fn prompt(&mut self, actor: &Actor, text: &str) -> Result<(), Refusal> {
        let text = some_words(text)?;
        self.need_open_session()?;
        self.need_model()?;
        if let Some(run) = self.session.active_run().filter(|run| self.listens(run)) {
            self.need_room_in(run, &text)?;
            self.note_run(&actor.name, text);
            return Ok(());
        }
        self.need_room_to_wait(&text)?;
        match self.reason_to_plan(&text) {
            None => self.did(actor, TurnEvent::Prompted { text }),
            Some(reason) => {
                self.change_mode(None, Mode::Plan);
                self.did(actor, TurnEvent::Prompted { text: text.clone() });
                self.happened(AgentEvent::PlannedFirst { request: text, reason });
            }
        }
        Ok(())
    }

    /// Only what is owed a reply counts, so stopping the turn always makes room.
    fn need_room_to_wait(&self, text: &str) -> Result<(), Refusal> {
        let waiting = self.session.thread(ThreadId::Main).into_iter().flat_map(Thread::unanswered);
        let advice = format!("let it catch up, or `session stop {}`", self.session.name);
        need_room(waiting.chain([text.len()]), "the messages that wait for the agent", &advice)
    }

    /// Every later step is told every note. Those that wait for a second person count too.
    fn need_room_in(&self, run: &Run, text: &str) -> Result<(), Refusal> {
        let unseconded = self.session.questions.open.iter().filter_map(|question| match &question.about {
            About::Note { text, .. } => Some(text.len()),
            _ => None,
        });
        let sizes = run.notes.iter().map(|(_, note)| note.len()).chain(unseconded).chain([text.len()]);
        need_room(sizes, "the messages to one run", "let it finish, or stop it and revise the plan")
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
        self.need_room_to_wait(&text)?;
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

    pub(super) fn stop_turns(&mut self, actor: &Actor) {
        self.cut_turn(Some(&actor.name), ThreadId::Main, Cause::Stopped);
        self.cut_turn(Some(&actor.name), ThreadId::Shell, Cause::Stopped);
    }

    pub(super) fn cut_turn(&mut self, by: Option<&UserName>, thread: ThreadId, cause: Cause) {
        if self.session.thread(thread).is_some_and(|thread| thread.busy() || thread.compacting.is_some()) {
            self.close_calls(thread);
            self.emit(by, TurnEvent::TurnEnded { thread, cause });
        }
    }
}
