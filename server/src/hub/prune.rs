//! Gives back the disk that old snapshots, deleted sessions and removed MCP servers still take.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use countersign_store::change::SnapshotId;
use countersign_store::session::Session;
use countersign_store::{Refusal, SessionId};

use super::Hub;
use crate::blocking;

/// A server that has just started has better things to do.
const FIRST: Duration = Duration::from_mins(10);
const EVERY: Duration = Duration::from_hours(24);

/// What the sessions of one folder could still compare against or roll back to.
#[derive(Default)]
struct Needed {
    snapshots: Vec<SnapshotId>,
    versions: Vec<String>,
}

impl Needed {
    fn add(&mut self, session: &Session) {
        let steps = session.runs.iter().filter(|run| !run.finished()).flat_map(|run| &run.steps);
        self.snapshots.extend(steps.filter_map(|step| Some(step.start.as_ref()?.1.clone())));
        self.snapshots.extend(session.ledger.baseline.clone());
        let versions = session.ledger.changes().flat_map(|change| [&change.before, &change.after]).flatten();
        self.versions.extend(versions.map(|version| version.blob.clone()));
    }
}

impl Hub {
    pub async fn prune_daily(self: Arc<Self>) {
        tokio::time::sleep(FIRST).await;
        loop {
            if let Err(problem) = self.prune().await {
                tracing::warn!("cannot prune: {problem}");
            }
            tokio::time::sleep(EVERY).await;
        }
    }

    /// Says how many folders belonged to no session or MCP server. If any session cannot be read, nothing goes.
    pub async fn prune(self: &Arc<Self>) -> Result<usize, Refusal> {
        let hub = self.clone();
        // Listed before the sessions are, so that a session made meanwhile never looks deleted.
        let mut leftovers = blocking(move || Ok::<_, Refusal>(hub.kept_folders())).await?;
        let ids: Vec<SessionId> =
            self.store.read(|db| db.summaries()).await?.iter().map(|(id, _)| *id).collect();
        let mut needed: HashMap<PathBuf, Needed> = HashMap::new();
        for id in ids {
            let session = self.relocated(self.store.read(move |db| db.session(id)).await?);
            needed.entry(session.folder().to_owned()).or_default().add(&session);
            leftovers.remove(&self.scratch(id));
            leftovers.remove(&self.kept_for("caches", &session.workspace.path));
        }
        for site in &self.settings().sites {
            leftovers.remove(&self.kept_for("caches", &site.workspace.path));
        }
        self.mcp.folders().iter().for_each(|folder| _ = leftovers.remove(folder));
        let hub = self.clone();
        blocking(move || {
            for (folder, Needed { snapshots, versions }) in needed {
                if leftovers.remove(&hub.kept_for("snapshots", &folder)) {
                    hub.folder(&folder).snapshots.prune(&snapshots, &versions)?;
                }
            }
            let trash = tempfile::Builder::new().prefix("trash-").tempdir_in(&hub.sources.data);
            let trash = trash.map_err(Refusal::failed)?;
            let moved = |(number, path): &(usize, &PathBuf)| {
                hub.unless_in_use(path, || fs::rename(path, trash.path().join(number.to_string())).is_ok())
            };
            let removed = leftovers.iter().enumerate().filter(moved).count();
            make_removable(trash.path());
            trash.close().map(|()| removed).map_err(Refusal::failed)
        })
        .await
    }

    /// What is kept for sessions and MCP servers, and what a backup or a pruning that was cut short left a day ago.
    fn kept_folders(&self) -> HashSet<PathBuf> {
        let entries = |kind| self.sources.data.join(kind).read_dir().into_iter().flatten().flatten();
        let abandoned = entries("").filter(|entry| {
            let age =
                entry.metadata().and_then(|about| about.modified()).ok().and_then(|at| at.elapsed().ok());
            let name = entry.file_name();
            age > Some(EVERY)
                && ["backup-", "trash-"].iter().any(|start| name.to_string_lossy().starts_with(start))
        });
        let kept = ["scratch", "snapshots", "caches", "mcp"].into_iter().flat_map(entries);
        kept.chain(abandoned).map(|entry| entry.path()).collect()
    }
}

/// Some package caches, such as Go's, make their folders read-only.
fn make_removable(top: &Path) {
    let entries = ignore::WalkBuilder::new(top).standard_filters(false).build().flatten();
    for folder in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())) {
        _ = fs::set_permissions(folder.path(), PermissionsExt::from_mode(0o700));
    }
}
