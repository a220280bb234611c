//! What files were before a file tool first touched them, for those that no snapshot had captured.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use countersign_store::change::Version;
use jiff::Timestamp;

use super::disk::Disk;
use super::snapshots::State;
use super::{Result, Snapshots, journal};

const FILE: &str = "kept";

#[derive(Default)]
pub(super) struct Kept(BTreeMap<String, (Timestamp, Option<Version>)>);

impl Kept {
    pub fn load(store: &Path) -> io::Result<Self> {
        Ok(Self(journal::read(&store.join(FILE))?.into_iter().collect()))
    }

    fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn versions(&self) -> BTreeMap<String, Option<Version>> {
        self.0.iter().map(|(path, (_, old))| (path.clone(), old.clone())).collect()
    }

    /// Waits for the disk only when there is content that could be lost.
    fn add(
        &mut self,
        store: &Path,
        files: impl Iterator<Item = (String, Option<Version>)>,
    ) -> io::Result<()> {
        let entries: Vec<_> = files.map(|(path, old)| (path, (Timestamp::now(), old))).collect();
        let file = journal::append(&store.join(FILE), &entries)?;
        if entries.iter().any(|(_, (_, old))| old.is_some()) {
            file.sync_data()?;
        }
        self.0.extend(entries);
        Ok(())
    }

    /// Snapshots taken meanwhile have their own copies.
    pub fn forget_before(&mut self, store: &Path, since: Timestamp) -> io::Result<()> {
        self.0.retain(|_, (at, _)| *at > since);
        journal::replace(&store.join(FILE), &self.0)
    }
}

impl Snapshots {
    /// Saves those of these files that no snapshot has. Even if one is ignored, its next change then shows
    /// against earlier snapshots, and can be rolled back.
    pub(super) fn keep(&self, state: &mut State, disk: &Disk, paths: &[String]) -> Result<()> {
        let is_new = |path: &&str| !state.captured.files.contains_key(*path) && !state.kept.has(path);
        let paths: Vec<&str> = paths.iter().map(String::as_str).filter(is_new).collect();
        if paths.is_empty() {
            return Ok(());
        }
        let found = paths.iter().zip(self.objects.save(disk, &paths)?);
        let known = found.filter_map(|(path, found)| Some((path.to_string(), found.known()?)));
        Ok(state.kept.add(&self.objects.folder, known)?)
    }
}
