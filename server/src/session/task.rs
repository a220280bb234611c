//! The one task of a live session: it takes orders and results in turn, and runs the work that is due.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::event::Entry;
use countersign_store::rules::Report;
use countersign_store::session::{Session, Work};
use countersign_store::{Refusal, SessionId};
use countersign_tui::room::Room;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::{mpsc, watch};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::scribe::{Scribe, prepare_review, show_model, show_rules};
use super::workers::{Worker, Workers};
use super::{LiveSession, Matter, Order, Urgency};
use crate::hub::{Hub, Pen};
use crate::tool::Toolbox;

/// A session that nobody has used for this long leaves memory, and its background jobs end.
const IDLE: Duration = Duration::from_mins(15);
/// How soon a result that could not be saved is tried again.
const RETRY: Duration = Duration::from_secs(1);
const WAITING_ORDERS: usize = 64;
const NOT_SAVED: &str =
    "that cannot be saved yet; check the disk under the data folder, and it is saved once there is room";

pub(super) struct Task {
    hub: Arc<Hub>,
    live: Arc<LiveSession>,
    orders: mpsc::Receiver<Order>,
    scribe: Scribe,
    workers: Workers,
    claim: Claim,
    /// Results that wait for the disk. Their work counts as under way, so it is never done twice.
    unsaved: Vec<(Work, Report)>,
    waits_for_disk: bool,
}

/// This session's place among those that would write to its folder.
enum Claim {
    None,
    Queued(BoxFuture<'static, Pen>),
    Held(#[expect(dead_code, reason = "held for its drop")] Pen),
}

impl Claim {
    async fn granted(&mut self) -> Pen {
        match self {
            Self::Queued(pen) => pen.await,
            Self::None | Self::Held(_) => std::future::pending().await,
        }
    }
}

impl Task {
    pub(super) fn new(
        hub: Arc<Hub>,
        id: SessionId,
        session: Session,
        latest: Vec<Entry>,
    ) -> (Arc<LiveSession>, Self) {
        let (session, (sender, orders)) = (Arc::new(session), mpsc::channel(WAITING_ORDERS));
        let folder = hub.folder(session.folder());
        let pen = session.needs_folder().then(|| folder.try_take(Some(id))).flatten();
        let live = Arc::new(LiveSession {
            id,
            room: Arc::new(Room::new(session.clone(), latest)),
            state: watch::Sender::new(session),
            redraw: watch::Sender::new(()),
            deleted: CancellationToken::new(),
            toolbox: Toolbox::new(hub.sandbox.clone(), hub.mcp.clone(), folder.snapshots.clone()),
            folder,
            orders: sender,
        });
        show_rules(&hub, &live);
        let task = Self {
            scribe: Scribe::new(hub.clone(), live.clone()),
            hub,
            live: live.clone(),
            orders,
            workers: Workers::default(),
            claim: pen.map_or(Claim::None, Claim::Held),
            unsaved: Vec::new(),
            waits_for_disk: false,
        };
        (live, task)
    }

    pub(super) async fn run(mut self) {
        let (mut settings, mut roster) = (self.hub.settings.subscribe(), self.hub.roster.subscribe());
        show_rules(&self.hub, &self.live);
        show_model(&self.hub, &self.live, &self.live.session()).await;
        prepare_review(&self.live.session());
        // What the last server left half done must be closed before any work starts.
        if let ((), Some(recovery)) = self.scribe.consider(None, |decision| decision.recover()) {
            self.scribe.owe(recovery);
        }
        while !self.live.deleted.is_cancelled() {
            self.save().await;
            self.act().await;
            tokio::select! {
                Some(order) = self.orders.recv() => self.obey(order).await,
                finished = self.workers.next() => self.unsaved.extend(finished),
                pen = self.claim.granted() => self.set_claim(Claim::Held(pen), None),
                Ok(()) = settings.changed() => {
                    show_model(&self.hub, &self.live, &self.live.session()).await;
                    self.recount().await;
                }
                Ok(()) = roster.changed() => self.recount().await,
                () = sleep(RETRY), if self.waits_for_disk => {}
                () = sleep(IDLE), if self.workers.is_empty() && matches!(self.claim, Claim::None) => {
                    if self.hub.sessions.retire(&self.live) {
                        return;
                    }
                }
            }
        }
        self.live.toolbox.end_jobs();
    }

    /// Every decision ends by applying the rules that need no person, such as that a held run has its approvals.
    async fn recount(&mut self) {
        show_rules(&self.hub, &self.live);
        _ = self.scribe.decide(|_| ()).await;
    }

    async fn obey(&mut self, order: Order) {
        match order {
            Order::Decide(matter) => self.decide(matter).await,
            Order::Pause(answer) => {
                let resumed = CancellationToken::new();
                _ = answer.send(resumed.clone().drop_guard());
                resumed.cancelled().await;
            }
        }
    }

    async fn decide(&mut self, Matter { key, urgency, rule }: Matter) {
        let (acknowledge, change) = self.scribe.consider(key, rule);
        let mut committed = self.scribe.commit(change.clone()).await;
        if committed.is_err() && urgency == Urgency::Stop {
            change.into_iter().filter(|change| change.stops()).for_each(|stop| self.scribe.owe(stop));
            committed = self.stop_unsaved().map_or(committed, Err);
        }
        acknowledge(committed);
    }

    /// Carries out the stops that the disk has yet to take, and says how far they go.
    fn stop_unsaved(&mut self) -> Option<Refusal> {
        let effect = if self.scribe.owed().iter().any(|change| change.ends_jobs()) {
            self.cancel_unwanted();
            self.live.toolbox.end_jobs();
            "the work and its processes have been ended"
        } else {
            self.scribe.owed().iter().find(|change| change.stops())?;
            "the run stops after the steps under way (stop again to cut them short)"
        };
        Some(Refusal::failed(format!("{effect}, but {NOT_SAVED}")))
    }

    /// Commits what waits for the disk, as far as the disk will take it.
    async fn save(&mut self) {
        let saved = async {
            self.scribe.commit(None).await?;
            while let Some((work, report)) = self.unsaved.first().cloned() {
                if self.scribe.work().contains(&work) {
                    self.scribe.decide(|decision| decision.report(report)).await?;
                }
                self.unsaved.remove(0);
                self.live.room.end(&work);
            }
            Ok::<_, Refusal>(())
        };
        let waits = saved.await.is_err();
        if std::mem::replace(&mut self.waits_for_disk, waits) != waits {
            self.live.room.amend_facts(|facts| facts.waits_for_disk = waits);
        }
    }

    /// Brings what is running into line with what the session needs, and wakes its viewers.
    async fn act(&mut self) {
        self.claim_folder().await;
        self.cancel_unwanted();
        self.live.redraw.send_replace(());
        if self.scribe.owed().is_empty() {
            self.start_wanted();
        }
    }

    fn cancel_unwanted(&mut self) {
        let wanted = self.scribe.work();
        self.unsaved.retain(|(work, _)| wanted.contains(work));
        self.workers.cancel_all_but(wanted).iter().for_each(|work| self.live.room.end(work));
    }

    fn start_wanted(&mut self) {
        let session = self.live.session();
        let may_write = matches!(self.claim, Claim::Held(_)) && !self.workers.lingering(&session);
        for work in self.scribe.work() {
            let is_done = self.unsaved.iter().any(|(unsaved, _)| unsaved == work);
            if !is_done && (may_write || !session.touches_folder(work)) {
                let (hub, live, session) = (self.hub.clone(), self.live.clone(), session.clone());
                self.workers.start(Worker { hub, live, session, work: work.clone() });
            }
        }
    }

    async fn claim_folder(&mut self) {
        let (session, folder, id) = (self.live.session(), self.live.folder.clone(), Some(self.live.id));
        match (&self.claim, session.needs_folder()) {
            (Claim::None, true) => {
                if let Some(pen) = folder.try_take(id) {
                    return self.set_claim(Claim::Held(pen), None);
                }
                let writer = folder.writer(&self.hub);
                self.set_claim(Claim::Queued(folder.take(id).boxed()), writer.clone());
                if let Some(writer) = writer {
                    let advice = "A session made with --worktree has a folder of its own, and need not wait.";
                    let text = format!("Queued behind {writer}, which is changing this folder. {advice}");
                    _ = self.scribe.decide(|decision| decision.notice(text)).await;
                }
            }
            (Claim::Queued(_) | Claim::Held(_), false) if !self.workers.writing() => {
                self.set_claim(Claim::None, None)
            }
            _ => {}
        }
    }

    fn set_claim(&mut self, claim: Claim, behind: Option<String>) {
        self.claim = claim;
        self.live.room.amend_facts(|facts| facts.queued_behind = behind);
    }
}
