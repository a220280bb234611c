//! Changes to a workspace's files, as its snapshots show them.

use serde::{Deserialize, Serialize};

/// The workspace at one moment: the name of a tree in the server's own object store.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SnapshotId(pub String);

/// One version of one file.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Version {
    pub blob: String,
    /// As git has it: `0o100644`, `0o100755` or `0o120000`.
    pub mode: u32,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileChange {
    /// From the workspace's root, with `/`.
    pub path: String,
    pub before: Option<Version>,
    pub after: Option<Version>,
}

impl FileChange {
    pub fn kind(&self) -> ChangeKind {
        match (&self.before, &self.after) {
            (None, _) => ChangeKind::Created,
            (Some(_), Some(_)) => ChangeKind::Modified,
            (Some(_), None) => ChangeKind::Deleted,
        }
    }
}

/// Joins one file's changes wherever each begins where the last ended, and drops those that come to nothing.
pub fn joined<'a>(history: impl IntoIterator<Item = &'a FileChange>) -> Vec<FileChange> {
    let mut stretches: Vec<FileChange> = Vec::new();
    for change in history {
        match stretches.last_mut() {
            Some(last) if last.after == change.before => last.after.clone_from(&change.after),
            _ => stretches.push(change.clone()),
        }
    }
    stretches.retain(|stretch| stretch.before != stretch.after);
    stretches
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    Created,
    Modified,
    Deleted,
}

/// What became of a file that a step promised.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileVerdict {
    /// As the plan wrote it: a path, a glob or a placeholder.
    pub path: String,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Created,
    Modified,
    Deleted,
    Missing,
    /// There, and unchanged.
    Stale,
}

impl Verdict {
    pub fn passes(self) -> bool {
        matches!(self, Self::Created | Self::Modified | Self::Deleted)
    }
}
