//! Checkpoints of one working folder.
//!
//! A snapshot is a tree: the captured files under `files/`, its `notes`, and under `kept/` the old versions
//! that those name.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::SystemTime;
use std::{io, mem, path};

use countersign_store::change::SnapshotId;

use super::Result;
use super::disk::{Disk, Found};
use super::git::records;
use super::ignores::Ignores;
use super::import::Import;
use super::kept::Kept;
use super::notes::Notes;
use super::objects::Objects;
use super::repository::Location;
use super::scan::{Captured, Scan, Stamp, Walk, Wanted};
use super::trail::Trail;

/// A store must have only one of these at a time.
pub struct Snapshots {
    pub(super) folder: PathBuf,
    pub(super) objects: Objects,
    /// Each command that is running holds a clone.
    pub(super) commands: Arc<()>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    prepared: bool,
    pub latest: Option<(SnapshotId, Notes)>,
    pub captured: Captured,
    pub kept: Kept,
    pub trail: Option<Trail>,
    /// What the user's repository tracks, as of this state of its index.
    tracked: (Option<Stamp>, BTreeSet<String>),
}

impl Snapshots {
    /// Touches nothing until it is used.
    pub fn open(store: PathBuf, folder: PathBuf) -> Self {
        let objects = Objects { folder: path::absolute(&store).unwrap_or(store) };
        Self { folder, objects, commands: Arc::default(), state: Mutex::default() }
    }

    /// Held for every write to the store.
    pub(super) fn lock(&self) -> Result<MutexGuard<'_, State>> {
        let mut state = self.state.lock().unwrap_or_else(|poisoned| {
            self.state.clear_poison();
            let mut state = poisoned.into_inner();
            *state = State::default();
            state
        });
        if !state.prepared {
            self.objects.prepare()?;
            state.kept = Kept::load(&self.objects.folder)?;
            state.prepared = true;
        }
        Ok(state)
    }

    /// The first snapshot reads every file, and later ones only what has changed. This takes it ahead of need.
    pub fn warm_up(&self) -> Result<()> {
        let state = &mut *self.lock()?;
        if state.latest.is_none() { self.capture(state, &[]).map(drop) } else { Ok(()) }
    }

    /// Captures the folder, with the ignored files that match the promises in `also`.
    pub(super) fn capture(&self, state: &mut State, also: &[String]) -> Result<SnapshotId> {
        let (disk, started) = (Disk::open(&self.folder)?, SystemTime::now());
        let repository = Location::of(&self.folder);
        let position = repository.as_ref().map(Location::position).unwrap_or_default();
        let mut scan = self.scan(state, &disk, repository, also)?;
        let gone = state.gone(&scan);
        let unseen = mem::take(&mut scan.unseen).into_iter().collect();
        let mut notes = Notes { unseen, opaque: BTreeMap::new(), kept: state.kept.versions(), position };
        state.captured.folders = scan.folders.into_iter().collect();
        // Should the write fail, the store is mended and the next snapshot starts from nothing.
        state.prepared = false;
        let (latest, mut files) = (state.latest.take(), mem::take(&mut state.captured.files));
        let id = match latest {
            Some((id, old)) if gone.is_empty() && scan.changed.is_empty() && old == notes => id,
            latest => self.write_tree(latest.map(|(id, _)| id), |import| {
                for path in gone {
                    import.delete_file(&path)?;
                    files.remove(&path);
                }
                for (path, stamp) in scan.changed {
                    if put(import, &disk, &path, stamp, &mut notes)? {
                        files.insert(path, stamp.is_settled(started).then_some(stamp));
                    } else {
                        files.remove(&path);
                    }
                }
                notes
                    .kept
                    .values()
                    .flatten()
                    .try_for_each(|old| import.link(&format!("kept/{}", old.blob), &old.blob))?;
                import.put("notes", 0o100644, &serde_json::to_vec(&notes)?)
            })?,
        };
        (state.latest, state.captured.files) = (Some((id.clone(), notes)), files);
        state.prepared = true;
        Ok(id)
    }

    fn scan(
        &self,
        state: &mut State,
        disk: &Disk,
        repository: Option<Location>,
        also: &[String],
    ) -> Result<Scan> {
        let ignores = Ignores::above(repository.as_ref());
        let index = repository.as_ref().and_then(|at| at.git_folder.join("index").metadata().ok());
        let index = index.as_ref().map(Stamp::of);
        if index != state.tracked.0 {
            // A broken repository is no reason to go without checkpoints.
            state.tracked = (index, repository.and_then(|at| tracked(at).ok()).unwrap_or_default());
        }
        let walk = Walk {
            root: &self.folder,
            disk,
            captured: &state.captured,
            named: [&state.tracked.1, &state.kept.versions().into_keys().collect()],
            promises: also.iter().map(|pattern| Wanted::new(pattern)).collect(),
        };
        Ok(walk.run(ignores)?)
    }

    fn write_tree(
        &self,
        base: Option<SnapshotId>,
        edit: impl FnOnce(&mut Import) -> io::Result<()> + Send,
    ) -> Result<SnapshotId> {
        let names = self.objects.import(|import| {
            import.begin_tree(base.as_ref().map(|id| id.0.as_str()))?;
            edit(import)?;
            import.end_tree()
        })?;
        Ok(SnapshotId(names.concat()))
    }
}

impl State {
    fn gone(&self, scan: &Scan) -> Vec<String> {
        let files = &self.captured.files;
        let changed = scan.changed.iter().map(|(path, _)| path).filter(|path| files.contains_key(*path));
        if scan.unchanged.len() + changed.clone().count() == files.len() {
            return Vec::new();
        }
        let present: HashSet<&String> = scan.unchanged.iter().chain(changed).collect();
        files.keys().filter(|path| !present.contains(path)).cloned().collect()
    }
}

/// Puts a file in the tree, or else in the notes.
fn put(import: &mut Import, disk: &Disk, path: &str, stamp: Stamp, notes: &mut Notes) -> io::Result<bool> {
    match disk.read(path) {
        Found::File(content) => return import.put_file(path, &content).map(|()| true),
        // An editor that saves by renaming leaves such a gap, and the file is back a moment later.
        Found::Nothing => _ = notes.unseen.insert(path.to_owned()),
        Found::Opaque => _ = notes.opaque.insert(path.to_owned(), stamp.fingerprint()),
    }
    import.delete_file(path).map(|()| false)
}

fn tracked(location: Location) -> Result<BTreeSet<String>> {
    let repository = location.open()?;
    let listing = repository.git("ls-files -z").run()?;
    Ok(records(&listing)
        .filter_map(|path| path.strip_prefix(&repository.at.prefix))
        .map(Into::into)
        .collect())
}
