//! A live session: one task decides, commits and starts work, and everyone else holds this handle.

mod directory;
mod drift;
mod lifecycle;
mod plan_files;
mod scribe;
mod sweep;
mod task;
mod workers;

use std::sync::Arc;

use countersign_store::event::LedgerEvent;
use countersign_store::rules::Decision;
use countersign_store::session::{Session, Work};
use countersign_store::{Actor, Refusal, SessionId};
use countersign_tui::room::{Live, Room};
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::directory::Sessions;
pub use self::drift::Lookout;
pub use self::workers::Worker;
use crate::hub::Folder;
use crate::tool::Toolbox;

pub struct LiveSession {
    pub id: SessionId,
    /// What has been committed.
    pub state: watch::Sender<Arc<Session>>,
    pub room: Arc<Room>,
    /// Marked whenever the room has changed. A viewer that is behind just sees the latest.
    pub redraw: watch::Sender<()>,
    pub deleted: CancellationToken,
    pub folder: Arc<Folder>,
    pub toolbox: Toolbox,
    orders: mpsc::Sender<Order>,
}

enum Order {
    Decide(Matter),
    /// The task does nothing more until the guard that it sends back is dropped.
    Pause(oneshot::Sender<DropGuard>),
}

/// A rule for the session's task to apply.
struct Matter {
    /// The key of the person who gave it.
    key: Option<String>,
    urgency: Urgency,
    rule: Box<dyn FnOnce(&mut Decision<'_>) -> Acknowledge + Send>,
}

/// What becomes of an order that the disk will not take.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Urgency {
    /// It is refused, and leaves no trace.
    Ordinary,
    /// It takes effect, and its record follows: what it ends may be what is filling the disk.
    Stop,
}

/// Answers an order, once the fate of its commit is known.
type Acknowledge = Box<dyn FnOnce(Result<(), Refusal>) + Send>;

impl LiveSession {
    pub fn session(&self) -> Arc<Session> {
        self.state.borrow().clone()
    }

    /// The only way to change a session. What it returns is on disk, and in [`LiveSession::session`].
    pub async fn decide<T: Send + 'static>(
        &self,
        actor: &Actor,
        rule: impl FnOnce(&mut Decision<'_>, &Actor) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        self.order(actor, Urgency::Ordinary, rule).await
    }

    /// Ends the turn or run, and every background job. Says whether there was any.
    pub async fn stop(&self, actor: &Actor) -> Result<bool, Refusal> {
        let stopped = self.order(actor, Urgency::Stop, |decision, by| decision.stop(by)).await?;
        let had_jobs = self.toolbox.has_jobs();
        self.toolbox.end_jobs();
        Ok(stopped || had_jobs)
    }

    /// The first stop lets the steps under way finish. A second does not wait.
    pub async fn stop_run(&self, actor: &Actor) -> Result<(), Refusal> {
        self.order(actor, Urgency::Stop, |decision, by| decision.stop_run(by)).await
    }

    async fn order<T: Send + 'static>(
        &self,
        actor: &Actor,
        urgency: Urgency,
        rule: impl FnOnce(&mut Decision<'_>, &Actor) -> Result<T, Refusal> + Send + 'static,
    ) -> Result<T, Refusal> {
        let (answer, answered) = oneshot::channel();
        let (key, actor) = (actor.key.clone(), actor.clone());
        let rule = Box::new(move |decision: &mut Decision<'_>| -> Acknowledge {
            let outcome = rule(decision, &actor);
            Box::new(move |committed| _ = answer.send(committed.and(outcome)))
        });
        self.orders.send(Order::Decide(Matter { key, urgency, rule })).await.map_err(|_| gone())?;
        answered.await.map_err(|_| gone())?
    }

    /// Nothing is decided or started for as long as the guard lives, so a check of the session stays true.
    pub async fn pause(&self) -> Result<DropGuard, Refusal> {
        let (answer, answered) = oneshot::channel();
        self.orders.send(Order::Pause(answer)).await.map_err(|_| gone())?;
        answered.await.map_err(|_| gone())
    }

    pub async fn record(&self, actor: &Actor, event: LedgerEvent) -> Result<(), Refusal> {
        self.decide(actor, |decision, by| {
            decision.record(by, event);
            Ok(())
        })
        .await
    }

    /// Shows what work is saying. Tokens bypass the task and the disk.
    pub fn stream(&self, work: &Work, live: Live<'_>) {
        self.room.stream(work, live);
        self.redraw.send_replace(());
    }
}

pub fn gone() -> Refusal {
    Refusal::failed("the session has been deleted, or is no longer open to you")
}
