//! `job`: the commands that a session has left running in the background.

use std::collections::BTreeMap;
use std::mem;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_store::chat::{Ending, Output, TOOL_OUTPUT_LIMIT};
use countersign_store::text::list;
use serde::Deserialize;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::bash::report;
use super::gate::{Stop, Tried};
use crate::lock;
use crate::sandbox::{Job, LIVE_LIMIT, Place, Sandbox};
use crate::vcs::Snapshots;

const RUNNING_LIMIT: usize = 16;
const WAIT_LIMIT: Duration = Duration::from_secs(600);
const UNREAD_LIMIT: usize = TOOL_OUTPUT_LIMIT - 4096;

#[derive(Deserialize)]
pub(super) struct Arguments {
    id: u64,
    wait_seconds: Option<u64>,
    stop: Option<bool>,
}

#[derive(Default)]
pub(super) struct Jobs {
    started: AtomicU64,
    kept: Mutex<BTreeMap<u64, Background>>,
}

struct Background {
    progress: watch::Sender<Progress>,
    _task: AbortOnDropHandle<()>,
}

impl Background {
    fn is_running(&self) -> bool {
        self.progress.borrow().ending.is_none()
    }
}

#[derive(Default)]
struct Progress {
    unread: String,
    dropped: usize,
    heard: usize,
    ending: Option<Output>,
}

impl Progress {
    /// The newest output matters most, so the oldest makes room.
    fn add(&mut self, output: &str) {
        self.unread.push_str(output);
        self.heard += output.len();
        if self.heard >= LIVE_LIMIT {
            self.unread
                .push_str("\n[Past 1 MiB, output shows only when the job ends. Send a long log to a file.]");
        }
        let excess = self.unread.ceil_char_boundary(self.unread.len().saturating_sub(UNREAD_LIMIT));
        self.unread.drain(..excess);
        self.dropped += excess;
    }

    fn take_unread(&mut self) -> String {
        match (mem::take(&mut self.dropped), mem::take(&mut self.unread)) {
            (0, unread) if unread.is_empty() => "No new output.".into(),
            (0, unread) => unread,
            (dropped, unread) => format!("[… {dropped} bytes left out …]\n{unread}"),
        }
    }
}

impl Jobs {
    pub(super) fn start(
        &self,
        sandbox: Arc<Sandbox>,
        snapshots: Arc<Snapshots>,
        place: Place,
        job: Job,
    ) -> Tried {
        let mut kept = lock(&self.kept);
        if kept.values().filter(|job| job.is_running()).count() >= RUNNING_LIMIT {
            return Err(Stop::Failed(format!(
                "{RUNNING_LIMIT} background jobs is the limit; stop one first."
            )));
        }
        let progress = watch::Sender::new(Progress::default());
        let shared = progress.clone();
        let task = tokio::spawn(async move {
            let running = sandbox.run(&place, job, |output| shared.send_modify(|now| now.add(output)));
            let finished = snapshots.watch(running).await;
            shared.send_modify(|now| now.ending = Some(report(finished)));
        });
        let id = self.started.fetch_add(1, Ordering::Relaxed) + 1;
        kept.insert(id, Background { progress, _task: AbortOnDropHandle::new(task) });
        Ok(Output::done(format!("Started job {id}. The job tool reads its output or stops it.")))
    }

    pub(super) async fn run(&self, Arguments { id, wait_seconds, stop }: Arguments) -> Tried {
        let progress = self.progress(id)?;
        let patience = Duration::from_secs(wait_seconds.unwrap_or(0)).min(WAIT_LIMIT);
        _ = tokio::time::timeout(patience, progress.subscribe().wait_for(|now| now.ending.is_some())).await;

        let (mut unread, mut ending) = Default::default();
        progress.send_modify(|now| (unread, ending) = (now.take_unread(), now.ending.clone()));
        let state = match ending {
            Some(ending) => {
                let how = if ending.ending == Ending::Done { "succeeded" } else { "ended" };
                Output { text: format!("Job {id} has {how}. In all:\n{}", ending.text), ..ending }
            }
            None if stop == Some(true) => Output::done(format!("Stopped job {id}.\n{unread}")),
            None => return Ok(Output::done(format!("Job {id} is running.\n{unread}"))),
        };
        lock(&self.kept).remove(&id);
        Ok(state)
    }

    pub(super) fn any_running(&self) -> bool {
        lock(&self.kept).values().any(Background::is_running)
    }

    pub(super) fn end_all(&self) {
        for job in mem::take(&mut *lock(&self.kept)).into_values() {
            job.progress.send_modify(|now| _ = now.ending.get_or_insert_with(Output::interrupted));
        }
    }

    fn progress(&self, id: u64) -> Tried<watch::Sender<Progress>> {
        let kept = lock(&self.kept);
        kept.get(&id).map(|job| job.progress.clone()).ok_or_else(|| {
            let others = if kept.is_empty() { "none".into() } else { list(kept.keys()) };
            Stop::Failed(format!("There is no job {id}; it may have been ended. Jobs now: {others}."))
        })
    }
}
