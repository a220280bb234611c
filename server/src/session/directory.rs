//! Every session of the server: a summary of each, and a task for those in use.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use countersign_store::db::AuditRecord;
use countersign_store::event::Entry;
use countersign_store::session::{Session, State, Summary, Waiting, Worktree};
use countersign_store::{Actor, Refusal, Seq, SessionId, SessionName};
use jiff::Timestamp;
use tokio::sync::watch;

use super::task::Task;
use super::{LiveSession, drift, gone};
use crate::hub::Hub;
use crate::{blocking, lock, vcs};

/// How many of the latest entries a room starts with.
const FIRST_PAGE: u32 = 200;
const EXPIRY_SWEEP: Duration = Duration::from_secs(5);

pub struct Sessions {
    index: Mutex<Index>,
    /// Held while a session loads, so that none gets two tasks.
    loading: tokio::sync::Mutex<()>,
    /// Marked whenever a summary changes.
    pub changed: watch::Sender<()>,
}

#[derive(Default)]
struct Index {
    summaries: HashMap<SessionId, Arc<Summary>>,
    names: HashMap<SessionName, SessionId>,
    workspaces: BTreeSet<PathBuf>,
    live: HashMap<SessionId, Arc<LiveSession>>,
}

impl Index {
    fn put(&mut self, id: SessionId, summary: Summary) {
        self.forget(id);
        self.names.insert(summary.name.clone(), id);
        if !self.workspaces.contains(&summary.path) {
            self.workspaces.insert(summary.path.clone());
        }
        self.summaries.insert(id, Arc::new(summary));
    }

    fn forget(&mut self, id: SessionId) {
        if let Some(old) = self.summaries.remove(&id) {
            self.names.remove(&old.name);
        }
    }
}

impl Sessions {
    pub fn new(summaries: Vec<(SessionId, Summary)>) -> Self {
        let mut index = Index::default();
        summaries.into_iter().for_each(|(id, summary)| index.put(id, summary));
        Self {
            index: Mutex::new(index),
            loading: tokio::sync::Mutex::default(),
            changed: watch::Sender::new(()),
        }
    }

    pub fn summary(&self, id: SessionId) -> Option<Arc<Summary>> {
        lock(&self.index).summaries.get(&id).cloned()
    }

    pub fn is_taken(&self, name: &SessionName) -> bool {
        lock(&self.index).names.contains_key(name)
    }

    /// The session's handle, if it is in use.
    pub fn live(&self, id: SessionId) -> Option<Arc<LiveSession>> {
        lock(&self.index).live.get(&id).cloned()
    }

    /// Every folder that a session has been bound to.
    pub fn workspaces(&self) -> Vec<PathBuf> {
        lock(&self.index).workspaces.iter().cloned().collect()
    }

    fn matching(&self, which: impl Fn(&Summary) -> bool) -> Vec<(SessionId, Arc<Summary>)> {
        let index = lock(&self.index);
        index
            .summaries
            .iter()
            .filter(|(_, summary)| which(summary))
            .map(|(id, summary)| (*id, summary.clone()))
            .collect()
    }

    pub(super) fn publish(&self, id: SessionId, summary: Summary) {
        lock(&self.index).put(id, summary);
        self.changed.send_replace(());
    }

    /// Forgets a task's handle, unless anyone else holds it too. Handles are only given out under this lock.
    pub(super) fn retire(&self, live: &Arc<LiveSession>) -> bool {
        let mut index = lock(&self.index);
        Arc::strong_count(live) <= 2 && index.live.remove(&live.id).is_some()
    }
}

impl Hub {
    /// The sessions that this person may see, the latest first.
    pub fn summaries(&self, actor: &Actor) -> Vec<(SessionId, Arc<Summary>)> {
        let settings = self.settings();
        let mut shown = self.sessions.matching(|summary| settings.shows(&summary.path, actor));
        shown.sort_unstable_by_key(|(id, summary)| std::cmp::Reverse((summary.updated, *id)));
        shown
    }

    /// A session that this person may not see is one that does not exist.
    pub async fn session(
        self: &Arc<Self>,
        name: &SessionName,
        actor: &Actor,
    ) -> Result<Arc<LiveSession>, Refusal> {
        let id = lock(&self.sessions.index).names.get(name).copied();
        let shown = |id: &SessionId| {
            self.sessions.summary(*id).is_some_and(|it| self.settings().shows(&it.path, actor))
        };
        let unknown = || {
            Refusal::failed(format!(
                "there is no session {name}; see `session list`, or `session new {name}`"
            ))
        };
        self.session_by_id(id.filter(shown).ok_or_else(unknown)?).await
    }

    async fn session_by_id(self: &Arc<Self>, id: SessionId) -> Result<Arc<LiveSession>, Refusal> {
        if let Some(live) = self.sessions.live(id) {
            return Ok(live);
        }
        let _alone = self.sessions.loading.lock().await;
        match self.sessions.live(id) {
            Some(live) => Ok(live),
            None => self.load(id).await.map(|(session, latest)| self.launch(id, session, latest)),
        }
    }

    async fn load(&self, id: SessionId) -> Result<(Session, Vec<Entry>), Refusal> {
        let loaded = self.store.read(move |db| {
            let session = db.session(id)?;
            let latest = db.entries(id, Seq(session.seq.0.saturating_sub(FIRST_PAGE))..session.seq.next())?;
            Ok((session, latest))
        });
        let (session, latest) = loaded.await?;
        let session = self.relocated(session);
        if let Some(Worktree { path, branch }) = session.worktree.clone() {
            let repository = session.workspace.path.clone();
            if let Err(problem) = blocking(move || vcs::worktree::reattach(&repository, &path, &branch)).await
            {
                tracing::warn!(session = %session.name, "cannot attach the worktree to its repository: {problem}");
            }
        }
        Ok((session, latest))
    }

    fn launch(self: &Arc<Self>, id: SessionId, session: Session, latest: Vec<Entry>) -> Arc<LiveSession> {
        let (live, task) = Task::new(self.clone(), id, session, latest);
        lock(&self.sessions.index).live.insert(id, live.clone());
        tokio::spawn(task.run());
        tokio::spawn(drift::follow(self.clone(), Arc::downgrade(&live), live.state.subscribe()));
        live
    }

    pub async fn create_session(&self, actor: &Actor, first: Entry) -> Result<(), Refusal> {
        let session = Session::begin(&first).ok_or_else(gone)?;
        let (summary, key) = (session.summary(), actor.key.clone());
        let id = self.store.write(move |db| db.create_session(&session, &first, key.as_deref())).await?;
        self.sessions.publish(id, summary);
        Ok(())
    }

    pub async fn delete_session(&self, actor: &Actor, live: &LiveSession) -> Result<(), Refusal> {
        let (id, session) = (live.id, Some(live.session().name.clone()));
        let record = AuditRecord { session, ..AuditRecord::now(actor, "deleted the session") };
        self.store.write(move |db| db.delete_session(id).and_then(|()| db.audit(&record))).await?;
        live.deleted.cancel();
        let mut index = lock(&self.sessions.index);
        index.forget(id);
        index.live.remove(&id);
        self.sessions.changed.send_replace(());
        Ok(())
    }

    /// Picks up what was under way when the server last ended. Whoever had begun to write gets the folder back.
    pub async fn resume_sessions(self: &Arc<Self>) {
        let mut unfinished = Vec::new();
        for (id, summary) in
            self.sessions.matching(|summary| summary.writes || summary.state == State::Working)
        {
            match self.load(id).await {
                Ok((session, latest)) => unfinished.push((id, session, latest)),
                Err(error) => tracing::error!(session = %summary.name, "cannot resume: {error}"),
            }
        }
        unfinished.sort_by_key(|(_, session, _)| (!has_written(session), session.updated));
        unfinished.into_iter().for_each(|(id, session, latest)| _ = self.launch(id, session, latest));
    }

    /// Reviews that nobody has open must expire too. With no expiry configured, this sleeps.
    pub async fn expire_reviews(self: Arc<Self>) {
        let mut settings = self.settings.subscribe();
        let expiring = |settings: &Arc<crate::config::Settings>| {
            settings
                .sites
                .iter()
                .map(|site| site.review)
                .chain([settings.config.review])
                .any(|rules| rules.expire_minutes.is_some())
        };
        while let Ok(settings) = settings.wait_for(expiring).await.map(|settings| settings.clone()) {
            let overdue = self.sessions.matching(|summary| {
                let Some(Waiting::Review { since, .. }) = summary.waiting.last() else { return false };
                settings.policy(&summary.path).review.expiry(*since).is_some_and(|at| at <= Timestamp::now())
            });
            for (id, _) in overdue {
                if let Ok(live) = self.session_by_id(id).await {
                    _ = live.decide(&Actor::console(), |_, _| Ok(())).await;
                }
            }
            tokio::time::sleep(EXPIRY_SWEEP).await;
        }
    }
}

fn has_written(session: &Session) -> bool {
    let begun = session.active_run().is_some_and(|run| run.steps.iter().any(|step| step.start.is_some()));
    begun || session.ledger.baseline.is_some() || !session.questions.open.is_empty()
}
