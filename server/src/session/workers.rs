//! The work that a session has under way, each piece in a task of its own.

use std::collections::HashMap;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::chat::Output;
use countersign_store::rules::Report;
use countersign_store::session::{Session, Work};
use countersign_tui::room::Live;
use futures_util::FutureExt;
use tokio::task::{AbortHandle, Id, JoinSet};

use super::LiveSession;
use crate::hub::Hub;
use crate::sandbox::Place;
use crate::{agent, run};

/// One piece of work, with the session as it was when the work began.
pub struct Worker {
    pub hub: Arc<Hub>,
    pub live: Arc<LiveSession>,
    pub session: Arc<Session>,
    pub work: Work,
}

impl Worker {
    pub fn place(&self) -> Place {
        self.hub.place(self.live.id, &self.session)
    }

    pub fn stream(&self, live: Live<'_>) {
        self.live.stream(&self.work, live);
    }

    /// Work always reports, even if it panics: the session would otherwise wait for it forever.
    async fn report(self) -> Report {
        let outcome = AssertUnwindSafe(self.perform()).catch_unwind().await;
        let broke = |_| Err(Refusal::failed("countersign broke down here; the server's log has the details"));
        outcome.unwrap_or_else(broke).unwrap_or_else(|refusal| self.failure(refusal.message))
    }

    async fn perform(&self) -> Result<Report, Refusal> {
        match &self.work {
            Work::Brief(thread) => agent::brief(self, *thread).await,
            Work::Think(thread) => agent::think(self, *thread).await,
            Work::Compact(thread) => agent::compact(self, *thread).await,
            Work::Call(thread, call) => agent::call(self, *thread, call).await,
            Work::Command(which) => run::command(self, *which).await,
            Work::Snapshot => run::snapshot(self).await,
            Work::FindChecks => run::find_checks(self).await,
            Work::Rollback { run, since } => run::roll_back_wave(self, *run, *since).await,
        }
    }

    fn failure(&self, reason: String) -> Report {
        match self.work.clone() {
            Work::Brief(thread) | Work::Think(thread) | Work::Compact(thread) => {
                Report::TurnFailed { thread, reason }
            }
            Work::Call(thread, call) => Report::CallEnded { thread, call, output: Output::failed(reason) },
            Work::Command(of) => Report::CommandEnded { of, output: Output::failed(reason) },
            Work::Snapshot => Report::SnapshotFailed { reason },
            Work::FindChecks => Report::FoundChecks { commands: Vec::new() },
            Work::Rollback { .. } => Report::RolledBack(Err(reason)),
        }
    }
}

#[derive(Default)]
pub(super) struct Workers {
    tasks: JoinSet<Report>,
    running: HashMap<Id, Running>,
}

struct Running {
    work: Work,
    task: AbortHandle,
    /// It began with the right to change files, and keeps it to its end.
    writes: bool,
    canceled: bool,
}

impl Workers {
    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    /// Does nothing if that work is already under way.
    pub(super) fn start(&mut self, worker: Worker) {
        if self.running.values().any(|running| running.work == worker.work && !running.canceled) {
            return;
        }
        let work = worker.work.clone();
        let writes =
            matches!(work, Work::Call(..) | Work::Command(_)) && worker.session.touches_folder(&work);
        let task = self.tasks.spawn(worker.report());
        self.running.insert(task.id(), Running { work, task, writes, canceled: false });
    }

    /// Dropping a worker kills its processes and hangs up on its model.
    pub(super) fn cancel_all_but(&mut self, wanted: &[Work]) -> Vec<Work> {
        let unwanted =
            self.running.values_mut().filter(|running| !running.canceled && !wanted.contains(&running.work));
        let cancel = |running: &mut Running| {
            running.task.abort();
            running.canceled = true;
            running.work.clone()
        };
        unwanted.map(cancel).collect()
    }

    pub(super) fn writing(&self) -> bool {
        self.running.values().any(|running| running.writes)
    }

    /// Something may still be writing that the session no longer counts: it was canceled, or began before
    /// a switch to plan mode. A snapshot taken now could miss its changes.
    pub(super) fn lingering(&self, session: &Session) -> bool {
        self.running.values().any(|it| it.writes && (it.canceled || !session.touches_folder(&it.work)))
    }

    /// Waits for a worker to end. A canceled one's report is void.
    pub(super) async fn next(&mut self) -> Option<(Work, Report)> {
        let (id, report) = match self.tasks.join_next_with_id().await {
            Some(Ok((id, report))) => (id, Some(report)),
            Some(Err(canceled)) => (canceled.id(), None),
            None => std::future::pending().await,
        };
        self.running.remove(&id).filter(|running| !running.canceled).map(|running| running.work).zip(report)
    }
}
