//! Why version control did not do what was asked.

use std::io;

use countersign_store::text;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// Somebody else's work is in the way. Nothing was changed.
    #[error("{0}")]
    Conflict(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("git is not installed on the server; install it and try again")]
    GitMissing,
    #[error("git {command} failed ({said}); fix that on the server and try again")]
    Git { command: &'static str, said: String },
    #[error("cannot write {path} ({source}); check its permissions and the free space, then try again")]
    Write { path: String, source: io::Error },
    #[error("cannot reach the workspace or its checkpoints ({0}); check permissions and free space")]
    Io(#[from] io::Error),
}

impl Error {
    pub fn is_conflict(&self) -> bool {
        matches!(self, Self::Conflict(_))
    }
}

/// The first few of some paths, on one line.
pub(super) fn some_paths(paths: &[impl AsRef<str>]) -> String {
    text::some_of(paths.iter().map(|path| path.as_ref().escape_debug()), 5)
}
