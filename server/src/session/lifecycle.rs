//! A session's life: it is created, loaded when somebody needs it, resumed after a restart, and deleted.

use std::sync::Arc;

use countersign_store::db::AuditRecord;
use countersign_store::event::Entry;
use countersign_store::session::{Session, State, Worktree};
use countersign_store::{Actor, Refusal, Seq, SessionId};
use tokio_util::sync::DropGuard;

use super::task::Task;
use super::{LiveSession, drift, gone};
use crate::hub::Hub;
use crate::{blocking, vcs};

/// How many of the latest entries a room starts with.
const FIRST_PAGE: u32 = 200;

impl Hub {
    pub(super) async fn session_by_id(self: &Arc<Self>, id: SessionId) -> Result<Arc<LiveSession>, Refusal> {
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
        self.sessions.enlist(live.clone());
        tokio::spawn(task.run());
        tokio::spawn(drift::follow(self.clone(), Arc::downgrade(&live), live.state.subscribe()));
        live
    }

    pub async fn create_session(&self, actor: &Actor, first: Entry) -> Result<(), Refusal> {
        let session = Session::begin(&first).ok_or_else(gone)?;
        let (summary, key) = (session.summary(), actor.key.clone());
        let id = self.store.write(move |db| db.create_session(&session, &first, key.as_deref())).await?;
        self.sessions.add(id, summary);
        Ok(())
    }

    /// The session's task ends as it comes out of its pause.
    pub async fn delete_session(
        &self,
        actor: &Actor,
        live: &LiveSession,
        _paused: DropGuard,
    ) -> Result<(), Refusal> {
        let (id, session) = (live.id, Some(live.session().name.clone()));
        let record = AuditRecord { session, ..AuditRecord::now(actor, "deleted the session") };
        self.store.write(move |db| db.delete_session(id).and_then(|()| db.audit(&record))).await?;
        live.deleted.cancel();
        self.sessions.remove(id);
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
}

fn has_written(session: &Session) -> bool {
    let begun = session.active_run().is_some_and(|run| run.steps.iter().any(|step| step.start.is_some()));
    begun || session.ledger.baseline.is_some() || !session.questions.open.is_empty()
}
