//! The folders that sessions work in. Each has its snapshots, and one writer at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use countersign_store::session::{Session, Worktree};
use countersign_store::{Refusal, SessionId};
use sha2::{Digest, Sha256};
use tokio::sync::OwnedMutexGuard;

use super::Hub;
use crate::lock;
use crate::sandbox::Place;
use crate::session::Lookout;
use crate::vcs::{self, Snapshots};

/// A session lets go of its folder just after it shows as idle; a command that follows at once waits that out.
const HANDOVER: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Folders(Mutex<HashMap<PathBuf, Arc<Folder>>>);

pub struct Folder {
    pub snapshots: Arc<Snapshots>,
    pub lookout: Mutex<Weak<Lookout>>,
    /// An older session's folder may hold today's workspace. Its pen then serves for both.
    outer: Option<Arc<Folder>>,
    /// Waiters get it in the order that they came.
    pen: Arc<tokio::sync::Mutex<()>>,
    writer: Mutex<Option<SessionId>>,
}

/// The right to change a folder.
pub struct Pen {
    _held: OwnedMutexGuard<()>,
}

impl Folder {
    fn outermost(&self) -> &Self {
        self.outer.as_deref().map_or(self, Self::outermost)
    }

    pub fn try_take(&self, writer: Option<SessionId>) -> Option<Pen> {
        self.outermost().pen.clone().try_lock_owned().ok().map(|held| self.hand_to(writer, held))
    }

    pub async fn take(self: Arc<Self>, writer: Option<SessionId>) -> Pen {
        self.hand_to(writer, self.outermost().pen.clone().lock_owned().await)
    }

    fn hand_to(&self, writer: Option<SessionId>, held: OwnedMutexGuard<()>) -> Pen {
        *lock(&self.outermost().writer) = writer;
        Pen { _held: held }
    }

    /// The name of the session that last took the pen, unless a command did.
    pub fn writer(&self, hub: &Hub) -> Option<String> {
        let id = (*lock(&self.outermost().writer))?;
        hub.sessions.summary(id).map(|summary| summary.name.to_string())
    }

    /// For a command that changes the folder, and must not wait behind a run.
    pub async fn borrow(self: &Arc<Self>, hub: &Hub) -> Result<Pen, Refusal> {
        tokio::time::timeout(HANDOVER, self.clone().take(None)).await.map_err(|_| {
            Refusal::conflict(match self.writer(hub) {
                Some(name) => format!(
                    "the session {name} has work under way in this folder; let it finish, or `session stop {name}`"
                ),
                None => "another command is changing this folder; try again in a moment".to_owned(),
            })
        })
    }
}

impl Hub {
    pub fn folder(&self, path: &Path) -> Arc<Folder> {
        let holders = self.workspaces(&self.settings()).into_iter();
        let outer = holders.filter(|other| path != other && path.starts_with(other)).min();
        let outer = outer.map(|outer| self.folder(&outer));
        let open = || {
            let snapshots = Arc::new(Snapshots::open(self.kept_for("snapshots", path), path.to_owned()));
            Arc::new(Folder {
                snapshots,
                lookout: Mutex::default(),
                outer,
                pen: Arc::default(),
                writer: Mutex::default(),
            })
        };
        lock(&self.folders.0).entry(path.to_owned()).or_insert_with(open).clone()
    }

    /// Where a session's tools and commands work, and what they must not see.
    pub fn place(&self, id: SessionId, session: &Session) -> Place {
        let (settings, own) = (self.settings(), &session.workspace.path);
        let mut others = self.workspaces(&settings);
        others.retain(|other| !own.starts_with(other) && !other.starts_with(own));
        Place {
            folder: session.folder().to_owned(),
            scratch: self.scratch(id),
            cache: self.kept_for("caches", own),
            also_read: session.worktree.iter().map(|_| own.join(".git")).collect(),
            hidden: [self.sources.data.clone(), self.sources.file.clone(), self.sources.target()]
                .into_iter()
                .chain(others)
                .collect(),
            secret_env: settings.secret_env.clone(),
            settings: settings.config.sandbox.clone(),
        }
    }

    pub fn scratch(&self, id: SessionId) -> PathBuf {
        self.sources.data.join("scratch").join(id.to_string())
    }

    /// A worktree moves with the data folder, as when a backup is restored somewhere else.
    pub fn relocated(&self, mut session: Session) -> Session {
        if let Some(Worktree { path, .. }) = &mut session.worktree {
            *path = self.sources.data.join("worktrees").join(path.file_name().unwrap_or_default());
        }
        session
    }

    /// Takes away something kept for a folder, unless it is a store of snapshots that somebody has open.
    pub(super) fn unless_in_use(&self, kept: &Path, take: impl FnOnce() -> bool) -> bool {
        let mut open = lock(&self.folders.0);
        let uses = |path: &Path| self.kept_for("snapshots", path) == kept;
        open.retain(|path, folder| Arc::strong_count(folder) > 1 || !uses(path));
        !open.keys().any(|path| uses(path)) && take()
    }

    pub(super) fn kept_for(&self, kind: &str, folder: &Path) -> PathBuf {
        let folder = folder.strip_prefix(&self.sources.data).unwrap_or(folder);
        let digest = Sha256::digest(folder.as_os_str().as_encoded_bytes());
        self.sources.data.join(kind).join(hex::encode(&digest[..8]))
    }
}

impl From<vcs::Error> for Refusal {
    fn from(error: vcs::Error) -> Self {
        if error.is_conflict() { Self::conflict(error) } else { Self::failed(error) }
    }
}
