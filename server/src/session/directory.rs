//! Every session of the server: a summary of each, and a task for those in use.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use countersign_store::session::Summary;
use countersign_store::{Actor, Refusal, SessionId, SessionName};
use tokio::sync::watch;

use super::LiveSession;
use crate::hub::Hub;
use crate::lock;

/// The index's, the task's and its scribe's.
const OWN_HANDLES: usize = 3;

pub struct Sessions {
    index: Mutex<Index>,
    /// Held while a session loads, so that none gets two tasks.
    pub(super) loading: tokio::sync::Mutex<()>,
    /// Marked whenever a summary changes.
    pub changed: watch::Sender<()>,
    /// The few in which something waits. Marked only when that changes, since every viewer listens.
    pub waiting: watch::Sender<HashMap<SessionId, Arc<Summary>>>,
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

    /// Sessions report in any order, so another may have taken its old name already.
    fn forget(&mut self, id: SessionId) {
        if let Some(old) = self.summaries.remove(&id)
            && self.names.get(&old.name) == Some(&id)
        {
            self.names.remove(&old.name);
        }
    }
}

impl Sessions {
    pub fn new(summaries: Vec<(SessionId, Summary)>) -> Self {
        let sessions = Self {
            index: Mutex::default(),
            loading: tokio::sync::Mutex::default(),
            changed: watch::Sender::default(),
            waiting: watch::Sender::default(),
        };
        summaries.into_iter().for_each(|(id, summary)| sessions.add(id, summary));
        sessions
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

    pub(super) fn matching(&self, which: impl Fn(&Summary) -> bool) -> Vec<(SessionId, Arc<Summary>)> {
        let index = lock(&self.index);
        index
            .summaries
            .iter()
            .filter(|(_, summary)| which(summary))
            .map(|(id, summary)| (*id, summary.clone()))
            .collect()
    }

    pub(super) fn add(&self, id: SessionId, summary: Summary) {
        lock(&self.index).put(id, summary);
        self.announce(id);
    }

    /// A session that was deleted meanwhile stays deleted.
    pub(super) fn update(&self, id: SessionId, summary: Summary) {
        let mut index = lock(&self.index);
        if index.summaries.contains_key(&id) {
            index.put(id, summary);
        }
        drop(index);
        self.announce(id);
    }

    pub(super) fn remove(&self, id: SessionId) {
        let mut index = lock(&self.index);
        index.forget(id);
        index.live.remove(&id);
        drop(index);
        self.announce(id);
    }

    fn announce(&self, id: SessionId) {
        self.changed.send_replace(());
        self.waiting.send_if_modified(|waiting| {
            match self.summary(id).filter(|now| !now.waiting.is_empty() && !now.archived) {
                Some(now) => waiting
                    .insert(id, now.clone())
                    .is_none_or(|old| (&old.name, &old.waiting) != (&now.name, &now.waiting)),
                None => waiting.remove(&id).is_some(),
            }
        });
    }

    pub(super) fn enlist(&self, live: Arc<LiveSession>) {
        lock(&self.index).live.insert(live.id, live);
    }

    /// Forgets a task's handle, unless anyone else holds it too. Handles are only given out under this lock.
    pub(super) fn retire(&self, live: &Arc<LiveSession>) -> bool {
        let mut index = lock(&self.index);
        Arc::strong_count(live) <= OWN_HANDLES && index.live.remove(&live.id).is_some()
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
}

#[cfg(test)]
mod tests {
    use countersign_store::session::{Mode, State};

    use super::*;

    fn called(name: &str) -> Summary {
        Summary {
            name: name.parse().unwrap(),
            workspace: "shop".to_owned(),
            path: "/shop".into(),
            mode: Mode::Plan,
            state: State::Idle,
            archived: false,
            title: String::new(),
            seq: Default::default(),
            updated: Default::default(),
            tokens: 0,
            spent_by: Vec::new(),
            waiting: Vec::new(),
            writes: false,
        }
    }

    #[test]
    fn a_late_report_neither_revives_a_session_nor_frees_anothers_name() {
        let [first, second] = [SessionId(1), SessionId(2)];
        let sessions = Sessions::new(vec![(first, called("demo")), (second, called("draft"))]);
        sessions.update(second, called("demo"));
        sessions.update(first, called("old"));
        assert!(sessions.is_taken(&called("demo").name));

        sessions.remove(first);
        sessions.update(first, called("old"));
        assert!(!sessions.is_taken(&called("old").name));
    }
}
