//! Does a terminal's errands beside drawing: in order, and to the end even if the link drops.

use std::panic::AssertUnwindSafe;
use std::time::Duration;

use countersign_store::Refusal;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, join};
use tokio::sync::mpsc;

use super::errands::Done;
use crate::hub::Connection;

const MOST_WAITING: usize = 32;
/// How long someone who leaves waits for their last commands.
const PATIENCE: Duration = Duration::from_millis(500);

type Errand = BoxFuture<'static, Option<Done>>;

#[derive(Clone, Copy)]
pub(super) enum Lane {
    Ordinary,
    /// It waits behind nothing slow.
    Urgent,
}

pub(super) struct Runner {
    ordinary: mpsc::Sender<Errand>,
    urgent: mpsc::Sender<Errand>,
    done: mpsc::Receiver<Done>,
}

impl Runner {
    pub fn start(connection: &Connection) -> Self {
        let ((ordinary, slow), (urgent, quick)) = (mpsc::channel(MOST_WAITING), mpsc::channel(MOST_WAITING));
        let (report, done) = mpsc::channel(1);
        connection.tasks.spawn(join(work_through(slow, report.clone()), work_through(quick, report)));
        Self { ordinary, urgent, done }
    }

    pub fn queue(
        &self,
        lane: Lane,
        errand: impl Future<Output = Option<Done>> + Send + 'static,
    ) -> Result<(), Refusal> {
        let lane = match lane {
            Lane::Ordinary => &self.ordinary,
            Lane::Urgent => &self.urgent,
        };
        lane.try_send(errand.boxed()).map_err(|_| {
            Refusal::failed(format!("{MOST_WAITING} commands are waiting already; try again in a moment"))
        })
    }

    pub async fn next(&mut self) -> Option<Done> {
        self.done.recv().await
    }

    pub async fn finish(self) {
        let Self { ordinary, urgent, mut done } = self;
        drop((ordinary, urgent));
        _ = tokio::time::timeout(PATIENCE, async { while done.recv().await.is_some() {} }).await;
    }
}

async fn work_through(mut errands: mpsc::Receiver<Errand>, report: mpsc::Sender<Done>) {
    while let Some(errand) = errands.recv().await {
        let failed = |_| Some(Done::Refused(Refusal::failed("that failed inside the server; see its log")));
        if let Some(done) = AssertUnwindSafe(errand).catch_unwind().await.unwrap_or_else(failed) {
            _ = report.send(done).await;
        }
    }
}
