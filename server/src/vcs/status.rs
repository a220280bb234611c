//! What the user's repository holds that is not committed, read without writing to it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use countersign_store::change::{ChangeKind, Version};
use countersign_store::session::Checkout;
use countersign_store::text;

use super::error::some_paths;
use super::git::records;
use super::ignores::is_in_cache;
use super::repository::{Location, Repository};
use super::{Result, Snapshots};

impl Snapshots {
    /// Empty, outside git.
    pub fn checkout(&self) -> Result<Checkout> {
        let Some(repository) = Location::of(&self.folder).map(Location::open).transpose()? else {
            return Ok(Checkout::default());
        };
        Ok(Checkout { head: repository.head()?, uncommitted: repository.uncommitted()? })
    }

    /// Outside git, this says how to get a repository.
    pub fn require_repository(&self) -> Result<()> {
        Repository::around(&self.folder).map(drop)
    }
}

impl Repository {
    /// The workspace's files as the last commit has them.
    fn head(&self) -> Result<HashMap<String, Version>> {
        let Some(head) = self.resolve("HEAD")? else { return Ok(HashMap::new()) };
        let listing = self.git("ls-tree -r -z --full-tree").args([head]).run()?;
        let files = records(&listing).filter_map(|record| {
            let (entry, path) = record.split_once('\t')?;
            let (mode, blob) = entry.split_once(" blob ")?;
            let version = Version { blob: blob.to_owned(), mode: u32::from_str_radix(mode, 8).ok()? };
            Some((path.strip_prefix(&self.at.prefix)?.to_owned(), version))
        });
        Ok(files.collect())
    }

    /// What differs from HEAD, staged or not, less untracked caches.
    pub fn uncommitted(&self) -> Result<BTreeMap<String, ChangeKind>> {
        // Looking into a submodule would run git under that repository's own configuration.
        let status = self.git("status --porcelain -z --no-renames -uall --ignore-submodules=dirty --");
        let listing = status.args([format!("./{}", self.at.prefix)]).run()?;
        let (folder, mut kinds) = (self.at.root.join(&self.at.prefix), BTreeMap::new());
        for (code, path) in records(&listing).filter_map(|record| record.split_at_checked(3)) {
            let Some(path) = path.strip_prefix(&self.at.prefix) else { continue };
            let kind = match code.as_bytes() {
                b"AD " => continue,
                b"?? " if is_in_cache(&folder, path) => continue,
                [b'?' | b'A', ..] | [_, b'A', _] => ChangeKind::Created,
                [b'D', ..] | [_, b'D', _] => ChangeKind::Deleted,
                _ => ChangeKind::Modified,
            };
            // A file taken out of the index but left on disk is listed twice.
            let path = path.trim_end_matches('/').to_owned();
            kinds.entry(path).and_modify(|kind| *kind = ChangeKind::Modified).or_insert(kind);
        }
        Ok(kinds)
    }
}

/// The branch, the last commits and the uncommitted files, in a few lines. None outside git.
pub fn describe(folder: &Path) -> Option<String> {
    let repository = Location::of(folder)?.open().ok()?;
    let branch = repository.branch().ok()?.unwrap_or_else(|| "none (detached HEAD)".into());
    let mut lines = vec![format!("Branch: {branch}")];
    let log = repository.git("log -5 --no-color").args(["--format=  %h %<(100,trunc)%s"]);
    if let Ok(log) = log.line() {
        lines.push("Last commits:".into());
        lines.extend(log.lines().map(|commit| commit.trim_end().to_owned()));
    }
    let dirty: Vec<String> = repository.uncommitted().ok()?.into_keys().collect();
    lines.push(format!(
        "Uncommitted: {}",
        if dirty.is_empty() { "nothing".into() } else { some_paths(&dirty) }
    ));
    Some(text::start_and_end(&text::harmless(&lines.join("\n")), 4096).into_owned())
}
