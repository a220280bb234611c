//! What files were before a file tool first touched them, for those that no snapshot had captured.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use countersign_store::change::Version;
use jiff::Timestamp;

use super::journal;

const FILE: &str = "kept";

#[derive(Default)]
pub(super) struct Kept(BTreeMap<String, (Timestamp, Option<Version>)>);

impl Kept {
    pub fn load(store: &Path) -> io::Result<Self> {
        Ok(Self(journal::read(&store.join(FILE))?.into_iter().collect()))
    }

    pub fn has(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn versions(&self) -> BTreeMap<String, Option<Version>> {
        self.0.iter().map(|(path, (_, old))| (path.clone(), old.clone())).collect()
    }

    /// Waits for the disk only when there is content that could be lost.
    pub fn add(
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
