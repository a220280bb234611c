//! Everything done with the git program: checkpoints, proof, rollback, commits, worktrees and fetches.
//!
//! Checkpoints live in an object store of our own. Only a commit, a worktree and an update write to the
//! user's repository. Every function blocks, unless it is async.

mod commit;
mod compare;
mod diff;
mod discount;
mod disk;
mod error;
mod git;
mod ignores;
mod import;
mod journal;
mod kept;
mod notes;
mod objects;
mod position;
mod program;
mod prune;
mod remote;
mod repository;
mod rollback;
mod scan;
mod separate;
mod snapshots;
mod stage;
mod status;
#[cfg(test)]
mod tests;
mod trail;
pub mod worktree;

pub use commit::{Commit, Identity};
pub use error::{Error, Result};
pub use program::{choose_git, git};
pub use remote::{update, upload_pack};
pub use rollback::{Rollback, RollbackOptions};
pub use snapshots::Snapshots;
pub use status::describe;
