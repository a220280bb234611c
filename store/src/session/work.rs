//! What a session needs done next, read from its state alone.
//!
//! The server runs exactly what is listed here, and cancels what no longer is. Nothing else remembers
//! that work is under way, so a restarted server carries on from the same list.

use serde::{Deserialize, Serialize};

use super::{
    Mode, Origin, Outcome, Progress, Question, Run, RunCommand, RunStatus, Session, Stage, Step, Thread,
    ThreadId,
};
use crate::chat::CallId;
use crate::permission::Access;
use crate::word::display_as_word;
use crate::{RevisionNumber, Seq};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Work {
    /// Describe the workspace to a new conversation.
    Brief(ThreadId),
    /// Ask the model for its next reply.
    Think(ThreadId),
    /// Make room in a conversation.
    Compact(ThreadId),
    Call(ThreadId, CallId),
    Command(RunCommand),
    /// Record the files: before writing, to judge steps and start the next, and after writing.
    Snapshot,
    /// Look for the project's own tests, as the plan names none.
    FindChecks,
    Rollback {
        run: RevisionNumber,
        since: Seq,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Working,
    /// For a review or a question, with nothing else under way.
    Waiting,
    Idle,
}

display_as_word!(State);

impl Session {
    pub fn work(&self) -> Vec<Work> {
        let mut work: Vec<Work> = self.threads.iter().flat_map(|thread| self.work_of(thread)).collect();
        let watched = self.ledger.baseline.is_some();
        if let Some(run) = self.run() {
            if self.ledger.writer == Some(Origin::Run(run.revision)) {
                work.extend(run.commands().map(Work::Command));
            }
            if self.may_start(run) && run.lacks_checks && run.steps_resolved(None) {
                work.push(Work::FindChecks);
            }
            if let (Stage::Closing { rollback_since: Some(since), .. }, false) = (run.stage, watched) {
                work.push(Work::Rollback { run: run.revision, since });
            }
        }
        if self.ledger.writer != self.writing().then(|| self.origin())
            || self.unjudged().next().is_some()
            || !self.next_wave().is_empty()
        {
            work.push(Work::Snapshot);
        }
        work
    }

    fn work_of(&self, thread: &Thread) -> Vec<Work> {
        // The agent hears how a run ended before it says anything more.
        if self.run().is_some_and(|run| matches!(run.stage, Stage::Closing { .. })) && thread.thinking() {
            return Vec::new();
        }
        if thread.compacting.is_some() && thread.calls.is_empty() {
            return vec![Work::Compact(thread.id)];
        }
        if thread.thinking() {
            return vec![if thread.briefed { Work::Think(thread.id) } else { Work::Brief(thread.id) }];
        }
        let calls = thread.runnable().filter(|open| open.began.is_some() || open.call.only_reads());
        calls.map(|open| Work::Call(thread.id, open.call.id.clone())).collect()
    }

    /// A call that may write begins only once the ledger will credit the right run or turn.
    pub(super) fn begin_calls(&mut self) {
        let mut begun = Vec::new();
        for thread in self.threads.iter().filter(|thread| thread.began().is_none()) {
            if let Some(open) = thread.runnable().find(|open| !open.call.only_reads()) {
                let (access, origin) = (self.access(thread.id), self.origin());
                let its_own = matches!(thread.id, ThreadId::Step(_)) == matches!(origin, Origin::Run(_));
                if access == Access::Read || its_own && self.ledger.writer == Some(origin) {
                    begun.push((thread.id, open.call.id.clone(), access));
                }
            }
        }
        for (thread, call, access) in begun {
            if let Some(open) = self.thread_mut(thread).call_mut(&call) {
                open.began = Some(access);
            }
        }
    }

    pub fn state(&self) -> State {
        if !self.work().is_empty() {
            State::Working
        } else if self.review.pending().is_some()
            || !self.questions.open.is_empty()
            || self.held_run().is_some()
        {
            State::Waiting
        } else {
            State::Idle
        }
    }

    /// While a run is under way only its steps write; otherwise the mode decides, from the next call.
    pub fn access(&self, id: ThreadId) -> Access {
        let building = self.mode == Mode::Build && self.active_run().is_none();
        let writes = match id {
            ThreadId::Step(_) => true,
            ThreadId::Main => building && !self.thread(id).is_some_and(|main| main.discussing),
            ThreadId::Shell => building,
            ThreadId::Audit => false,
        };
        let confined = self.thread(id).and_then(Thread::began) == Some(Access::Read);
        if writes && !confined { Access::Write } else { Access::Read }
    }

    /// The session must be the folder's one writer, and stays so while it waits for a person.
    pub fn needs_folder(&self) -> bool {
        self.active_run().is_some()
            || self.ledger.baseline.is_some()
            || self.writing()
            || self.threads.iter().any(|thread| thread.busy() && self.access(thread.id) == Access::Write)
    }

    /// Whether `work` must wait for the folder.
    pub fn touches_folder(&self, work: &Work) -> bool {
        match work {
            Work::Brief(thread) | Work::Think(thread) | Work::Call(thread, _) => {
                self.access(*thread) == Access::Write
            }
            Work::Command(_) | Work::Snapshot | Work::FindChecks | Work::Rollback { .. } => true,
            Work::Compact(_) => false,
        }
    }

    /// Steps whose work is over, and whose files the next snapshot will judge.
    pub fn unjudged(&self) -> impl Iterator<Item = &Step> {
        self.active_run()
            .into_iter()
            .flat_map(|run| &run.steps)
            .filter(|step| step.progress == Progress::Judging)
    }

    pub(crate) fn run_status(&self, run: &Run) -> RunStatus {
        match run.stage {
            Stage::Held => RunStatus::Held,
            Stage::Going | Stage::Stopping
                if !self.writing() && self.questions.any(Question::belongs_to_run) =>
            {
                RunStatus::Waiting
            }
            Stage::Going | Stage::Stopping | Stage::Closing { .. } => RunStatus::Running,
            Stage::Ended(Outcome::Completed) => RunStatus::Completed,
            Stage::Ended(Outcome::Failed) => RunStatus::Failed,
            Stage::Ended(Outcome::Stopped) => RunStatus::Stopped,
        }
    }

    pub(crate) fn may_start(&self, run: &Run) -> bool {
        run.stage == Stage::Going && !self.questions.any(Question::halts_run)
    }

    pub(crate) fn next_wave(&self) -> Vec<&Step> {
        self.run().filter(|run| self.may_start(run)).map(Run::wave).unwrap_or_default()
    }

    /// Files may be changing, or are about to, by this session's doing.
    pub(crate) fn writing(&self) -> bool {
        self.threads.iter().any(|thread| self.writes(thread))
            || self.run().is_some_and(|run| run.commands().next().is_some())
            || self.unjudged().next().is_some()
            || !self.next_wave().is_empty()
    }

    /// A call that began before a switch to plan mode goes on writing until it ends.
    pub(crate) fn writes(&self, thread: &Thread) -> bool {
        thread.began() == Some(Access::Write) || thread.moving() && self.access(thread.id) == Access::Write
    }

    /// Whose doing the writes from now on are. A person's command during a turn counts as part of it.
    pub(crate) fn origin(&self) -> Origin {
        let run = self.run().filter(|run| self.active_run().is_some() || run.commands().next().is_some());
        let mut threads = [ThreadId::Main, ThreadId::Shell].into_iter().filter_map(|id| self.thread(id));
        run.map(|run| Origin::Run(run.revision))
            .or_else(|| threads.find(|thread| self.writes(thread)).map(|thread| Origin::Turn(thread.turn)))
            .or(self.ledger.writer)
            .unwrap_or(Origin::Turn(self.seq))
    }
}
