//! Puts what a session decides on disk, and only then lets everyone see it.

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::event::{
    AgentEvent, Cause, Entry, Event, ReviewEvent, RunEvent, SessionEvent, TurnEvent,
};
use countersign_store::rules::{Decision, Situation};
use countersign_store::session::{Mode, Session, Summary, ThreadId, Work};
use countersign_tui::review;
use jiff::Timestamp;

use super::LiveSession;
use crate::agent;
use crate::hub::Hub;

pub(super) struct Scribe {
    hub: Arc<Hub>,
    live: Arc<LiveSession>,
    /// Changes that stand although the disk has yet to take them. They go ahead of any other.
    owed: Vec<Arc<Change>>,
    /// What the session needs done, with those counted in.
    work: Vec<Work>,
}

/// What one rule came to.
pub(super) struct Change {
    after: Arc<Session>,
    entries: Vec<Entry>,
    /// The key of the person who caused it.
    key: Option<String>,
}

impl Scribe {
    pub fn new(hub: Arc<Hub>, live: Arc<LiveSession>) -> Self {
        Self { work: live.session().work(), hub, live, owed: Vec::new() }
    }

    pub fn work(&self) -> &[Work] {
        &self.work
    }

    pub fn owed(&self) -> &[Arc<Change>] {
        &self.owed
    }

    /// Applies one rule, and commits what came of it.
    pub async fn decide(&mut self, rule: impl FnOnce(&mut Decision<'_>)) -> Result<(), Refusal> {
        let ((), change) = self.consider(None, rule);
        self.commit(change).await
    }

    /// What a rule would change.
    pub fn consider<T>(
        &self,
        key: Option<String>,
        rule: impl FnOnce(&mut Decision<'_>) -> T,
    ) -> (T, Option<Arc<Change>>) {
        let before = self.owed.last().map_or_else(|| self.live.session(), |change| change.after.clone());
        let (policy, roster) = (self.hub.settings().policy(&before.workspace.path), self.hub.roster());
        let mut decision =
            Decision::new(&before, Situation { policy, roster: &roster, now: Timestamp::now() });
        let outcome = rule(&mut decision);
        let (after, entries) = decision.finish();
        (outcome, (!entries.is_empty()).then(|| Arc::new(Change { after: Arc::new(after), entries, key })))
    }

    pub fn owe(&mut self, change: Arc<Change>) {
        self.work = change.after.work();
        self.owed.push(change);
    }

    /// Writes what is owed, and then the change, in one transaction.
    pub async fn commit(&mut self, change: Option<Arc<Change>>) -> Result<(), Refusal> {
        let (id, changes) = (self.live.id, self.owed.iter().cloned().chain(change).collect::<Vec<_>>());
        if changes.is_empty() {
            return Ok(());
        }
        let written = self.hub.store.write(move |db| {
            let append =
                |it: Arc<Change>| Ok((db.append(id, &it.after, &it.entries, it.key.as_deref())?, it));
            changes.into_iter().map(append).collect::<Result<Vec<_>, _>>()
        });
        for (summary, change) in written.await? {
            self.publish(&change, summary).await;
        }
        self.owed.clear();
        Ok(())
    }

    async fn publish(&mut self, change: &Change, summary: Summary) {
        let (Self { hub, live, .. }, Change { after, entries, .. }) = (&*self, change);
        if change.ends_jobs() {
            live.toolbox.end_jobs();
        }
        for entry in entries {
            if let Event::Review(ReviewEvent::PlanProposed(proposal)) = &entry.event {
                hub.write_plan_files(live.id, proposal.revision, proposal.plan.clone()).await;
                prepare_review(after);
            }
        }
        hub.announce(&live.session(), &summary, live.redraw.receiver_count() > 0);
        if change.may_change_model() {
            show_model(hub, live, after).await;
        }
        let work = after.work();
        live.room.commit(after.clone(), entries, work.clone(), &summary);
        hub.sessions.update(live.id, summary);
        live.state.send_replace(after.clone());
        self.work = work;
    }
}

impl Change {
    /// It ends work, at once or after the steps under way.
    pub fn stops(&self) -> bool {
        self.ends_jobs()
            || self.entries.iter().any(|it| matches!(it.event, Event::Run(RunEvent::RunStopping)))
    }

    /// Background jobs can write, so they end with the right to write.
    pub fn ends_jobs(&self) -> bool {
        self.entries.iter().any(|entry| {
            matches!(
                entry.event,
                Event::Session(SessionEvent::ModeChanged { mode: Mode::Plan })
                    | Event::Turn(TurnEvent::TurnEnded { cause: Cause::Stopped, .. })
                    | Event::Run(RunEvent::RunClosing { .. })
            )
        })
    }

    /// A prompt counts, since the agent's file may have been edited.
    fn may_change_model(&self) -> bool {
        self.entries.iter().any(|entry| {
            matches!(
                entry.event,
                Event::Session(SessionEvent::ModeChanged { .. })
                    | Event::Turn(TurnEvent::Prompted { .. })
                    | Event::Agent(AgentEvent::ModelChosen { .. } | AgentEvent::AgentChosen { .. })
            )
        })
    }
}

/// What screens count approvals by.
pub(super) fn show_rules(hub: &Hub, live: &LiveSession) {
    let (rules, roster) = (hub.settings().policy(&live.session().workspace.path).review, hub.roster());
    live.room.amend_facts(|facts| (facts.rules, facts.roster) = (rules, roster));
}

pub(super) async fn show_model(hub: &Hub, live: &LiveSession, session: &Session) {
    let cast = agent::cast(hub, live, session, ThreadId::Main).await;
    let model = cast.ok().map(|(_, model)| (model.name().to_owned(), model.context_tokens()));
    live.room.amend_facts(|facts| facts.model = model);
}

/// Lays out the plan that waits, before anyone opens it.
pub(super) fn prepare_review(session: &Session) {
    if let Some(plan) = session.review.pending().and(session.review.plan.clone()) {
        tokio::task::spawn_blocking(move || review::prepare(&plan));
    }
}
