//! Which of the changes between two snapshots are the agent's: those of its file tools, and whatever
//! happened while one of its commands ran. The rest is a person's, and stays out of the ledger.
//!
//! The trail is in memory. Where it is lost or broken, every change counts as the agent's, so that none of
//! those is beyond a rollback.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use countersign_store::change::{FileChange, SnapshotId, Version, joined};
use tokio::task::{JoinHandle, spawn_blocking};

use super::disk::{Content, Disk};
use super::notes::Notes;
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
    /// What was ignored or too large when a command ended.
    unseen: BTreeSet<String>,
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
            (Some(baseline), Some(trail)) if trail.start == *baseline => self.follow(state, trail, &id)?,
            (Some(baseline), _) => self.changes(baseline, &id, &promises)?,
        };
        let command = running.then(|| id.clone());
        let (deeds, held, unseen) = Default::default();
        state.trail = Some(Trail { start: id.clone(), promises, deeds, held, command, unseen });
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
        _ = self.mark(Self::begin_command).await;
        let outcome = command.await;
        drop(running);
        // Nothing waits for this look: until it is taken, the command counts as running.
        drop(self.mark(Self::end_command));
        outcome
    }

    /// A failure only breaks the trail. If it lasts, the next `record` reports it.
    fn mark(self: &Arc<Self>, mark: fn(&Self, &mut State) -> Result<()>) -> JoinHandle<Result<()>> {
        let snapshots = self.clone();
        spawn_blocking(move || mark(&snapshots, &mut *snapshots.lock()?))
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

    pub(super) fn end_command(&self, state: &mut State) -> Result<()> {
        if let Some(mut trail) = state.trail.take_if(|trail| trail.command.is_some() && !self.commands_run())
        {
            let now = self.capture(state, &trail.promises)?;
            self.close(state, &mut trail, &now)?;
            // A command that has come meanwhile is waiting for just such a look.
            trail.command = self.commands_run().then_some(now);
            state.trail = Some(trail);
        }
        Ok(())
    }

    fn close(&self, state: &State, trail: &mut Trail, now: &SnapshotId) -> Result<()> {
        if let Some(began) = trail.command.take() {
            trail.deeds.push(Deed::Command(self.changes(&began, now, &trail.promises)?));
            let notes = state.latest.iter().map(|(_, notes)| notes);
            trail.unseen.extend(notes.flat_map(|it| it.unseen.iter().chain(it.opaque.keys())).cloned());
        }
        Ok(())
    }

    fn follow(&self, state: &State, mut trail: Trail, now: &SnapshotId) -> Result<Vec<FileChange>> {
        self.close(state, &mut trail, now)?;
        let mut missed = self.revealed(state, &mut trail, now)?;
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
        // What was missed reaches up to a file's first known change.
        for change in changes.iter().rev() {
            missed.entry(change.path.clone()).and_modify(|missed| missed.after.clone_from(&change.before));
        }
        changes.splice(..0, missed.into_values());
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        Ok(changes.chunk_by(|one, other| one.path == other.path).flat_map(joined).collect())
    }

    /// The changes to files that a command may have written unseen, and that have come into sight since.
    fn revealed(
        &self,
        state: &State,
        trail: &mut Trail,
        now: &SnapshotId,
    ) -> Result<BTreeMap<String, FileChange>> {
        let in_sight = |path: &String| state.latest.iter().all(|(_, notes)| !notes.hide(path));
        let then = Notes { unseen: trail.unseen.extract_if(.., in_sight).collect(), ..Notes::default() };
        let changes = if then.unseen.is_empty() {
            Vec::new()
        } else {
            self.changes(&trail.start, now, &trail.promises)?
        };
        Ok(changes.into_iter().filter(|it| then.hide(&it.path)).map(|it| (it.path.clone(), it)).collect())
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
