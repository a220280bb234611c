//! The files that git itself rewrote, in a checkout, pull, rebase or reset. They are nobody's change.

use std::collections::HashSet;
use std::fs::File;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Result;
use super::git::records;
use super::repository::Location;

/// The most of the reflog that is read: some thousands of moves.
const READ_LIMIT: u64 = 1024 * 1024;

/// The length of HEAD's reflog at one moment.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(super) struct ReflogMark(u64);

impl Location {
    pub fn reflog_mark(&self) -> ReflogMark {
        ReflogMark(self.reflog().metadata().map_or(0, |about| about.len()))
    }

    /// The paths that HEAD's moves between two marks rewrote, and that are still as git left them.
    pub fn checked_out(self, from: ReflogMark, to: ReflogMark) -> Result<HashSet<String>> {
        let mut entries = vec![0; to.0.saturating_sub(from.0).min(READ_LIMIT) as usize];
        File::open(self.reflog())?.read_exact_at(&mut entries, from.0)?;
        let pairs: String = String::from_utf8_lossy(&entries).lines().filter_map(moved_files).collect();
        let repository = self.open()?;
        let diff = repository.git("diff-tree --stdin --no-commit-id -r -z --no-renames --name-only");
        let listing = diff.feed(pairs.as_bytes())?;
        let paths = records(&listing).filter_map(|path| path.strip_prefix(&repository.at.prefix));
        let mut paths: HashSet<String> = paths.map(Into::into).collect();
        for (path, _) in repository.uncommitted()? {
            paths.remove(&path);
        }
        Ok(paths)
    }

    fn reflog(&self) -> PathBuf {
        self.git_folder.join("logs/HEAD")
    }
}

/// Reads `OLD NEW WHO WHEN<tab>WHY` into a line for `diff-tree`. A commit moves HEAD, but no file.
fn moved_files(entry: &str) -> Option<String> {
    let (about, why) = entry.split_once('\t')?;
    let mut commits = about.split(' ').take_while(|name| name.bytes().all(|it| it.is_ascii_hexdigit()));
    let (old, new) = commits.next().zip(commits.next())?;
    (!why.starts_with("commit")).then(|| format!("{new} {old}\n"))
}
