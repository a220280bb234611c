//! Where the user's repository stood at a snapshot, and which files git has handled since.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Result;
use super::disk::{Disk, Found};
use super::git::records;
use super::repository::{Location, Repository};

const REFLOG: &str = "logs/HEAD";

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Position {
    /// The length of HEAD's reflog.
    reflog: usize,
    stashes: BTreeSet<String>,
    /// The commits that a merge, rebase or cherry-pick has stopped at.
    merging: BTreeSet<String>,
}

/// One entry of a reflog.
pub(super) struct Move {
    pub old: String,
    pub new: String,
    /// A commit moves HEAD, but no file.
    pub is_commit: bool,
}

impl Location {
    /// Starts no process.
    pub fn position(&self) -> Position {
        let heads =
            ["MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD"].map(|file| read(&self.git_folder, file));
        let stashes = read(&self.main_git_folder(), "logs/refs/stash");
        Position {
            reflog: self.git_folder.join(REFLOG).metadata().map_or(0, |about| about.len() as usize),
            stashes: moves(&stashes).into_iter().map(|stash| stash.new).collect(),
            merging: String::from_utf8_lossy(&heads.concat()).lines().filter_map(commit_name).collect(),
        }
    }

    pub fn moves(&self, from: &Position, to: &Position) -> Vec<Move> {
        moves(read(&self.git_folder, REFLOG).get(from.reflog..to.reflog).unwrap_or_default())
    }
}

impl Repository {
    /// The files that differ across any of these moves.
    pub fn moved<'a>(&self, moves: impl Iterator<Item = &'a Move>) -> Result<HashSet<String>> {
        let pairs: String = moves.map(|Move { old, new, .. }| format!("{new} {old}\n")).collect();
        if pairs.is_empty() {
            return Ok(HashSet::new());
        }
        let diff = self.git("diff-tree --stdin --no-commit-id -r -z --no-renames --name-only");
        Ok(self.own_paths(&diff.feed(pairs.as_bytes())?))
    }

    /// The files of each stash and each unfinished merge that came or went.
    pub fn merged(&self, from: &Position, to: &Position) -> Result<HashSet<String>> {
        let stashes = (from.stashes.symmetric_difference(&to.stashes))
            .map(|stash| self.git("stash show -u -z --no-renames --no-relative --name-only").args([stash]));
        let merges = (from.merging.symmetric_difference(&to.merging)).map(|other| {
            self.git("diff-tree -r -z --no-renames --name-only --merge-base HEAD").args([other])
        });
        let listings = stashes.chain(merges).map(|git| git.run()).collect::<Result<Vec<_>>>()?;
        Ok(self.own_paths(&listings.concat()))
    }

    fn own_paths(&self, listing: &[u8]) -> HashSet<String> {
        records(listing).filter_map(|path| path.strip_prefix(&self.at.prefix)).map(Into::into).collect()
    }
}

fn read(folder: &Path, file: &str) -> Vec<u8> {
    match Disk::open(folder).map(|disk| disk.read(file)) {
        Ok(Found::File(content)) => content.bytes,
        _ => Vec::new(),
    }
}

/// Each line is `OLD NEW WHO WHEN<tab>WHY`.
fn moves(reflog: &[u8]) -> Vec<Move> {
    let entry = |line: &str| {
        let (about, why) = line.split_once('\t')?;
        let mut names = about.split(' ').map(commit_name);
        Some(Move { old: names.next()??, new: names.next()??, is_commit: why.starts_with("commit") })
    };
    String::from_utf8_lossy(reflog).lines().filter_map(entry).collect()
}

/// Nothing else from these files may reach git's command line.
fn commit_name(word: &str) -> Option<String> {
    (word.len() >= 40 && word.bytes().all(|digit| digit.is_ascii_hexdigit())).then(|| word.to_owned())
}
