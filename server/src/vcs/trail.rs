//! Which of the changes between two snapshots are the agent's: those of its file tools, and whatever
//! happened while one of its commands ran. The rest is a person's, and stays out of the ledger.
//!
//! The trail is in memory. Where it is lost or broken, every change counts as the agent's, so that none of
//! those is beyond a rollback.

use std::sync::Arc;

use countersign_store::change::{FileChange, SnapshotId, Version, joined};
use tokio::task::spawn_blocking;

use super::disk::{Content, Disk};
use super::snapshots::State;
use super::{Result, Snapshots};

/// Once the trail holds this many bytes of files, further edits are followed as a command is.
const HELD_LIMIT: usize = 8 * 1024 * 1024;

/// What the agent has done since one snapshot.
pub(super) struct Trail {
    start: SnapshotId,
    promises: Vec<String>,
    deeds: Vec<Deed>,
    held: usize,
    /// Everything since this snapshot is a command's doing.
    command: Option<SnapshotId>,
}

enum Deed {
    Command(Vec<FileChange>),
    /// Stored with the next snapshot, so that a file tool need not wait for git.
    Edit {
        path: String,
        before: Option<Content>,
        after: Option<Content>,
    },
}

impl Snapshots {
    /// Takes a snapshot, and gives the agent's changes since `baseline`, by path. A path comes more than once
    /// if a person edited it in between.
    pub fn record(
        &self,
        baseline: Option<&SnapshotId>,
        promises: Vec<String>,
    ) -> Result<(SnapshotId, Vec<FileChange>)> {
        let state = &mut *self.lock()?;
        let (trail, running) = (state.trail.take(), self.commands_run());
        let id = self.capture(state, &promises)?;
        let changes = match (baseline, trail) {
            (None, _) => Vec::new(),
            (Some(baseline), Some(trail)) if trail.start == *baseline => self.follow(trail, &id)?,
            (Some(baseline), _) => self.changes(baseline, &id)?,
        };
        let command = running.then(|| id.clone());
        state.trail = Some(Trail { start: id.clone(), promises, deeds: Vec::new(), held: 0, command });
        Ok((id, changes))
    }

    /// Runs a file tool's `write`, which changes these files alone. Their symlinks are resolved.
    pub fn edit<T>(&self, paths: &[String], write: impl FnOnce() -> T) -> Result<T> {
        let state = &mut *self.lock()?;
        let disk = Disk::open(&self.folder)?;
        self.keep(state, &disk, paths)?;
        if state.trail.as_ref().is_some_and(|trail| trail.held > HELD_LIMIT) {
            self.begin_command(state)?;
        }
        let Some(trail) = state.trail.as_mut().filter(|trail| trail.command.is_none()) else {
            return Ok(write());
        };
        let before: Vec<_> = paths.iter().map(|path| disk.find(path).known()).collect();
        let outcome = write();
        for (path, before) in paths.iter().zip(before) {
            if let Some((before, after)) = before.zip(disk.find(path).known()) {
                trail.held += before.iter().chain(&after).map(|content| content.bytes.len()).sum::<usize>();
                trail.deeds.push(Deed::Edit { path: path.clone(), before, after });
            }
        }
        Ok(outcome)
    }

    /// Runs a command, which may change any file. One that is dropped takes a moment to die, so it counts as
    /// running until the next snapshot.
    pub async fn watch<T>(self: &Arc<Self>, command: impl Future<Output = T>) -> T {
        let running = self.commands.clone();
        self.mark(Self::begin_command).await;
        let outcome = command.await;
        drop(running);
        self.mark(Self::end_command).await;
        outcome
    }

    /// A failure only breaks the trail. If it lasts, the next `record` reports it.
    async fn mark(self: &Arc<Self>, mark: fn(&Self, &mut State) -> Result<()>) {
        let snapshots = self.clone();
        _ = spawn_blocking(move || mark(&snapshots, &mut *snapshots.lock()?)).await;
    }

    fn commands_run(&self) -> bool {
        Arc::strong_count(&self.commands) > 1
    }

    fn begin_command(&self, state: &mut State) -> Result<()> {
        if let Some(mut trail) = state.trail.take_if(|trail| trail.command.is_none()) {
            trail.command = Some(self.capture(state, &trail.promises)?);
            state.trail = Some(trail);
        }
        Ok(())
    }

    fn end_command(&self, state: &mut State) -> Result<()> {
        if let Some(mut trail) = state.trail.take_if(|_| !self.commands_run()) {
            let now = self.capture(state, &trail.promises)?;
            self.close(&mut trail, &now)?;
            state.trail = Some(trail);
        }
        Ok(())
    }

    fn close(&self, trail: &mut Trail, now: &SnapshotId) -> Result<()> {
        if let Some(began) = trail.command.take() {
            trail.deeds.push(Deed::Command(self.changes(&began, now)?));
        }
        Ok(())
    }

    fn follow(&self, mut trail: Trail, now: &SnapshotId) -> Result<Vec<FileChange>> {
        self.close(&mut trail, now)?;
        let mut blobs = self.store_edits(&trail.deeds)?.into_iter();
        let mut version =
            |content: Option<Content>| Some(Version { mode: content?.mode, blob: blobs.next()? });
        let mut changes = Vec::new();
        for deed in trail.deeds {
            match deed {
                Deed::Command(made) => changes.extend(made),
                Deed::Edit { path, before, after } => {
                    changes.push(FileChange { path, before: version(before), after: version(after) });
                }
            }
        }
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(changes.chunk_by(|one, other| one.path == other.path).flat_map(joined).collect())
    }

    /// Names each edit's old content and then its new, where it has them.
    fn store_edits(&self, deeds: &[Deed]) -> Result<Vec<String>> {
        let mut contents = Vec::new();
        for deed in deeds {
            if let Deed::Edit { path, before, after } = deed {
                contents.extend(before.iter().chain(after).map(|content| (path, content)));
            }
        }
        if contents.is_empty() {
            return Ok(Vec::new());
        }
        self.objects
            .import(|import| contents.iter().try_for_each(|(path, content)| import.blob(path, content)))
    }
}
