//! The one task of a live session: decide, commit, wake the viewers, then act.

use std::sync::Arc;
use std::time::Duration;

use countersign_store::event::{
    AgentEvent, Cause, Entry, Event, ReviewEvent, RunEvent, SessionEvent, TurnEvent,
};
use countersign_store::rules::{Decision, Report, Situation};
use countersign_store::session::{Mode, Session, ThreadId, Work};
use countersign_store::{Refusal, SessionId};
use countersign_tui::review;
use countersign_tui::room::Room;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::{mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::workers::{Worker, Workers};
use super::{LiveSession, Order};
use crate::agent;
use crate::hub::{Hub, Pen};
use crate::tool::Toolbox;

/// A session that nobody has used for this long leaves memory, and its background jobs end.
const IDLE: Duration = Duration::from_mins(15);
/// How soon a result that could not be saved is tried again.
const RETRY: Duration = Duration::from_secs(1);
const WAITING_ORDERS: usize = 64;

pub(super) struct Task {
    hub: Arc<Hub>,
    live: Arc<LiveSession>,
    orders: mpsc::Receiver<Order>,
    workers: Workers,
    claim: Claim,
    /// Results that wait for the disk. Their work counts as under way, so it is never done twice.
    unsaved: Vec<(Work, Report)>,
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
        let claim = pen.map_or(Claim::None, Claim::Held);
        let task =
            Self { hub, live: live.clone(), orders, workers: Workers::default(), claim, unsaved: Vec::new() };
        (live, task)
    }

    pub(super) async fn run(mut self) {
        let mut settings = self.hub.settings.subscribe();
        show_settings(&self.hub, &self.live, &self.live.session()).await;
        prepare_review(&self.live.session());
        self.recover().await;
        loop {
            self.act().await;
            tokio::select! {
                Some(Order { key, rule }) = self.orders.recv() => {
                    let (acknowledge, committed) = self.decide(key, rule).await;
                    acknowledge(committed);
                    // A stream of orders must not keep putting the retry off.
                    self.save_reports().await;
                }
                finished = self.workers.next() => {
                    self.unsaved.extend(finished);
                    self.save_reports().await;
                }
                pen = self.claim.granted() => self.set_claim(Claim::Held(pen), None),
                Ok(()) = settings.changed() => {
                    show_settings(&self.hub, &self.live, &self.live.session()).await;
                    _ = self.decide(None, |_| ()).await;
                }
                () = sleep(RETRY), if !self.unsaved.is_empty() => self.save_reports().await,
                () = sleep(IDLE), if self.workers.is_empty() && matches!(self.claim, Claim::None) => {
                    if self.hub.sessions.retire(&self.live) {
                        return;
                    }
                }
                () = self.live.deleted.cancelled() => return self.live.toolbox.end_jobs(),
            }
        }
    }

    /// No work may start until what the last server left half done has been closed. While the disk refuses
    /// that, an order shares the next attempt, and so is refused rather than kept waiting.
    async fn recover(&mut self) {
        while self.decide(None, |decision| decision.recover()).await.1.is_err() {
            if let Ok(Some(Order { key, rule })) = timeout(RETRY, self.orders.recv()).await {
                let both = self.decide(key, |decision| {
                    decision.recover();
                    rule(decision)
                });
                let (acknowledge, committed) = both.await;
                acknowledge(committed.clone());
                if committed.is_ok() {
                    return;
                }
            }
        }
    }

    /// Applies one rule, and commits what came of it.
    async fn decide<T>(
        &mut self,
        key: Option<String>,
        rule: impl FnOnce(&mut Decision<'_>) -> T,
    ) -> (T, Result<(), Refusal>) {
        let (before, roster) = (self.live.session(), self.hub.roster());
        let policy = self.hub.settings().policy(&before.workspace.path);
        let mut decision =
            Decision::new(&before, Situation { policy, roster: &roster, now: Timestamp::now() });
        let outcome = rule(&mut decision);
        let (session, entries) = decision.finish();
        (
            outcome,
            if entries.is_empty() { Ok(()) } else { self.commit(Arc::new(session), entries, key).await },
        )
    }

    async fn commit(
        &mut self,
        session: Arc<Session>,
        entries: Vec<Entry>,
        key: Option<String>,
    ) -> Result<(), Refusal> {
        let (id, saved) = (self.live.id, session.clone());
        let written =
            self.hub.store.write(move |db| db.append(id, &saved, &entries, key.as_deref()).map(|()| entries));
        let entries = written.await?;
        if entries.iter().any(ends_jobs) {
            self.live.toolbox.end_jobs();
        }
        for entry in &entries {
            if let Event::Review(ReviewEvent::PlanProposed(proposal)) = &entry.event {
                self.hub.write_plan_files(id, proposal.revision, proposal.plan.clone()).await;
                prepare_review(&session);
            }
        }
        self.hub.announce(&self.live.session(), &session, self.live.redraw.receiver_count() > 0);
        if entries.iter().any(may_change_model) {
            show_settings(&self.hub, &self.live, &session).await;
        }
        self.hub.sessions.publish(id, session.summary());
        self.live.room.commit(session.clone(), &entries);
        self.live.state.send_replace(session);
        Ok(())
    }

    async fn save_reports(&mut self) {
        while let Some((work, report)) = self.unsaved.first().cloned() {
            if self.live.session().work().contains(&work)
                && self.decide(None, |it| it.report(report)).await.1.is_err()
            {
                return;
            }
            self.unsaved.remove(0);
            self.live.room.end(&work);
        }
    }

    /// Brings what is running into line with what the session needs, and wakes its viewers.
    async fn act(&mut self) {
        self.claim_folder().await;
        let session = self.live.session();
        let wanted = session.work();
        self.unsaved.retain(|(work, _)| wanted.contains(work));
        self.workers.cancel_all_but(&wanted).iter().for_each(|work| self.live.room.end(work));
        self.live.redraw.send_replace(());
        let (held, lingering) = (matches!(self.claim, Claim::Held(_)), self.workers.lingering(&session));
        for work in wanted {
            let waits = session.touches_folder(&work) && (!held || lingering);
            if !waits && !self.unsaved.iter().any(|(unsaved, _)| *unsaved == work) {
                let (hub, live, session) = (self.hub.clone(), self.live.clone(), session.clone());
                self.workers.start(Worker { hub, live, session, work });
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
                    _ = self.decide(None, |decision| decision.notice(text)).await;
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

async fn show_settings(hub: &Hub, live: &LiveSession, session: &Session) {
    let rules = hub.settings().policy(&session.workspace.path).review;
    live.room.amend_facts(|facts| facts.rules = rules);
    let cast = agent::cast(hub, live, session, ThreadId::Main).await;
    let model = cast.ok().map(|(_, model)| (model.name().to_owned(), model.context_tokens()));
    live.room.amend_facts(|facts| facts.model = model);
}

fn prepare_review(session: &Session) {
    if let Some(plan) = session.review.pending().and(session.review.plan.clone()) {
        tokio::task::spawn_blocking(move || review::prepare(&plan));
    }
}

/// A prompt counts, since the agent's file may have been edited.
fn may_change_model(entry: &Entry) -> bool {
    matches!(
        entry.event,
        Event::Session(SessionEvent::ModeChanged { .. })
            | Event::Turn(TurnEvent::Prompted { .. })
            | Event::Agent(AgentEvent::ModelChosen { .. } | AgentEvent::AgentChosen { .. })
    )
}

/// Background jobs can write, so they end with the right to write.
fn ends_jobs(entry: &Entry) -> bool {
    matches!(
        entry.event,
        Event::Session(SessionEvent::ModeChanged { mode: Mode::Plan })
            | Event::Turn(TurnEvent::TurnEnded { cause: Cause::Stopped, .. })
            | Event::Run(RunEvent::RunClosing { .. })
    )
}
