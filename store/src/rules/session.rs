//! Rules for a session as a whole: its start, its mode, stopping it, and picking it up after a restart.

use super::{Decision, Situation, some_words};
use crate::event::{Cause, Entry, LedgerEvent, SessionEvent};
use crate::session::{Mode, Outcome, Session, State, ThreadId, Workspace, Worktree};
use crate::{Actor, Refusal, Role, Seq, SessionName, UserName};

impl Situation<'_> {
    /// The first entry of a new session's log.
    pub fn create(
        self,
        actor: &Actor,
        name: SessionName,
        (workspace, worktree): (Workspace, Option<Worktree>),
        mode: Mode,
        review_only: bool,
    ) -> Result<Entry, Refusal> {
        if mode == Mode::Build && self.policy.review.runs_only() {
            return Err(no_build_mode());
        }
        let event = SessionEvent::Created { name, workspace, worktree, mode, review_only }.into();
        Ok(Entry { seq: Seq(1), at: self.now, by: Some(actor.name.clone()), event })
    }
}

fn no_build_mode() -> Refusal {
    Refusal::forbidden(
        "this workspace changes only through an approved plan; stay in plan mode and ask for one",
    )
}

impl Decision<'_> {
    pub fn set_mode(&mut self, actor: &Actor, mode: Mode) -> Result<(), Refusal> {
        if mode == Mode::Build && self.policy.review.runs_only() {
            return Err(no_build_mode());
        }
        self.change_mode(Some(&actor.name), mode);
        if mode == Mode::Plan && !self.policy.review.runs_only() {
            self.interrupt_run(&format!("{} switched to plan mode", actor.name));
        }
        Ok(())
    }

    /// Plan mode also refuses the writes that were waiting for permission: no answer can widen it.
    pub(super) fn change_mode(&mut self, by: Option<&UserName>, mode: Mode) {
        if mode == self.session.mode {
            return;
        }
        self.emit(by, SessionEvent::ModeChanged { mode });
        if mode == Mode::Plan {
            self.refuse_waiting_writes();
            self.cut_checks();
        }
    }

    /// Stops the turn or the run at once; a reviewer, only the run. Says whether there was anything to stop.
    pub fn stop(&mut self, actor: &Actor) -> Result<bool, Refusal> {
        let running = self.session.run().is_some_and(|run| !run.finished());
        if !running {
            actor.require(Role::Member)?;
        }
        let before = self.session.seq;
        if actor.role >= Role::Member {
            self.stop_turns(actor);
            self.cut_turn(Some(&actor.name), ThreadId::Audit, Cause::Stopped);
        }
        self.close_run(Some(&actor.name), Outcome::Stopped, None);
        self.cut_checks();
        Ok(self.session.seq != before)
    }

    pub fn say(&mut self, actor: &Actor, text: &str) -> Result<(), Refusal> {
        self.did(actor, SessionEvent::Said { text: some_words(text)? });
        Ok(())
    }

    /// The store refuses a name that is taken.
    pub fn rename(&mut self, actor: &Actor, name: SessionName) {
        if name.as_str() != self.session.name.as_str() {
            self.did(actor, SessionEvent::Renamed { name });
        }
    }

    pub fn archive(&mut self, actor: &Actor, archived: bool) -> Result<(), Refusal> {
        let Session { name, .. } = &self.session;
        if archived && (self.session.state() == State::Working || self.session.needs_folder()) {
            return Err(Refusal::conflict(format!("{name} is at work; `session stop {name}` first")));
        }
        if archived != self.session.archived {
            self.did(actor, SessionEvent::Archived { archived });
        }
        Ok(())
    }

    /// Records what a command did to the ledger's files while it held the folder.
    pub fn record(&mut self, actor: &Actor, event: LedgerEvent) {
        self.did(actor, event);
    }

    /// What was under way when the server last ended may have partly run, and is never run again unasked.
    /// A request to the model changes nothing, so it is simply made again.
    pub fn recover(&mut self) {
        for id in [ThreadId::Main, ThreadId::Shell, ThreadId::Audit] {
            if self.session.thread(id).is_some_and(|thread| thread.began().is_some()) {
                self.cut_turn(None, id, Cause::Restart);
            }
        }
        self.interrupt_moving_steps("the server restarted");
    }
}
