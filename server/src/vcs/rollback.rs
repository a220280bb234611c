//! Putting files back as they were, without overwriting anyone's later work.

use std::collections::HashSet;

use countersign_store::change::FileChange;

use super::disk::{Content, Disk};
use super::{Error, Result, Snapshots};

#[derive(Clone, Copy, Debug)]
pub struct RollbackOptions {
    /// Without this, a rollback only says what it would do.
    pub apply: bool,
    pub delete_created: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Rollback {
    /// From the version that was there to the old one. Rolling these back undoes the rollback.
    pub restored: Vec<FileChange>,
    pub kept_created: Vec<String>,
    /// Edited since, or with another file now in the way.
    pub spared: Vec<String>,
    pub already: Vec<String>,
    /// Those that go back only as far as a person's edit, and keep the agent's changes from before it.
    pub partly: Vec<String>,
}

impl Snapshots {
    /// Takes back the last of each path's changes, which lie side by side. It is safe to repeat.
    pub fn rollback(&self, changes: &[FileChange], options: RollbackOptions) -> Result<Rollback> {
        let _writing = self.lock()?;
        let disk = Disk::open(&self.folder)?;
        let histories = || changes.chunk_by(|one, other| one.path == other.path);
        let changes: Vec<&FileChange> = histories().filter_map(<[_]>::last).collect();
        let paths: Vec<&str> = changes.iter().map(|change| change.path.as_str()).collect();
        let mut rollback = Rollback::default();
        for (change, found) in changes.into_iter().zip(self.objects.save(&disk, &paths)?) {
            let FileChange { path, before, after } = change.clone();
            match found.known() {
                Some(now) if now == before => rollback.already.push(path),
                now if now.as_ref() != Some(&after) => rollback.spared.push(path),
                _ if before.is_none() && !options.delete_created => rollback.kept_created.push(path),
                _ => rollback.restored.push(FileChange { path, before: after, after: before }),
            }
        }
        rollback.spare_blocked(&disk);
        let broken = histories().filter_map(|history| Some(history.get(1)?.path.clone()));
        rollback.partly = broken.filter(|path| !rollback.spared.contains(path)).collect();
        if options.apply && !rollback.restored.is_empty() {
            self.restore(&disk, &rollback.restored)?;
        }
        Ok(rollback)
    }

    /// Deletes first, since a created file may stand where an old folder was.
    fn restore(&self, disk: &Disk, changes: &[FileChange]) -> Result<()> {
        let failed = |path: &str, source| Error::Write { path: path.escape_debug().to_string(), source };
        for FileChange { path, .. } in changes.iter().filter(|change| change.after.is_none()) {
            disk.remove(path).map_err(|error| failed(path, error))?;
        }
        let writes: Vec<_> =
            changes.iter().filter_map(|change| Some((&change.path, change.after.as_ref()?))).collect();
        let names: Vec<&str> = writes.iter().map(|(_, version)| version.blob.as_str()).collect();
        let private = self.objects.private_paths()?;
        self.objects.read(&names, |blobs| {
            Ok(writes.iter().try_for_each(|(path, version)| {
                let denied = private.get(*path).copied().unwrap_or_default();
                let content = Content { bytes: blobs.next()?, mode: version.mode, denied };
                disk.write(path, &content, true).map_err(|error| failed(path, error))
            }))
        })?
    }
}

impl Rollback {
    fn spare_blocked(&mut self, disk: &Disk) {
        let deletions = self.restored.iter().filter(|change| change.after.is_none());
        let deleted: HashSet<String> = deletions.map(|change| change.path.clone()).collect();
        let is_clear = |path: &str| match disk.obstacle(path) {
            Some(obstacle) => deleted.contains(obstacle),
            None => disk.files_below(path).is_ok_and(|files| files.iter().all(|file| deleted.contains(file))),
        };
        self.spared
            .extend(self.restored.extract_if(.., |change| !is_clear(&change.path)).map(|change| change.path));
    }
}
