//! What a command may touch: the one seam for "run this command in that workspace".
//!
//! The server works out a command's [`reach`] and [`environment`], and hands both to a
//! [`supervisor`] process, which confines the program and outlives everything that it starts.

mod bubblewrap;
mod environment;
mod finished;
mod git_controls;
mod home;
mod launch;
mod layers;
mod links;
mod output;
mod reach;
mod repository;
mod service;
mod supervisor;
mod toolchains;

#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "unconfined.rs")]
mod platform;

#[cfg(test)]
#[cfg(target_os = "linux")]
pub mod tests;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use countersign_store::permission::Access;
use serde::Deserialize;
use tokio_util::task::TaskTracker;

use self::environment::Environment;
pub use self::finished::{Exit, Finished};
use self::git_controls::Baselines;
use self::launch::Running;
pub use self::layers::Layer;
use self::layers::Layers;
pub use self::links::{Link, resolve, resolve_avoiding};
pub use self::output::LIVE_LIMIT;
pub use self::service::{Program, Service};
pub use self::supervisor::supervise_if_asked;

/// The kernel's limit on one argument, less its closing zero.
const COMMAND_LIMIT: usize = 128 * 1024 - 1;

/// The `[sandbox]` table: more for commands to read, write and inherit.
///
/// A path may start with `~/`; a relative one starts at the workspace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub read: Vec<PathBuf>,
    /// Only readable under [`Access::Read`].
    pub write: Vec<PathBuf>,
    pub env: Vec<String>,
}

/// Where a session's commands run.
#[derive(Clone, Debug, Default)]
pub struct Place {
    /// The workspace or the session's worktree, canonical.
    pub folder: PathBuf,
    /// The session's `TMPDIR`, made on first use.
    pub scratch: PathBuf,
    /// The workspace's own `HOME`, and so its package caches, made on first use.
    pub cache: PathBuf,
    /// A worktree's git folder.
    pub also_read: Vec<PathBuf>,
    /// What no setting exposes. The folders above may lie inside these.
    pub hidden: Vec<PathBuf>,
    /// Variables that no setting passes on.
    pub secret_env: Vec<String>,
    pub settings: Settings,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub command: String,
    pub access: Access,
    pub timeout: Duration,
}

/// Why a command has no result.
#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("there is no read-only shell on this server, so use the file tools: {0}")]
    Unconfined(String),
    #[error("the command is over the limit of 128 KiB; put it in a file and run that")]
    TooLong,
    #[error("the command has a NUL character; write it as an escape")]
    Nul,
    #[error("the workspace folder {0} is gone; put it back, or start a session in another")]
    NoFolder(PathBuf),
    #[error("there is no program {0} outside the workspaces; install it, or give its whole path")]
    NoProgram(String),
    #[error(
        "{0} is in a workspace or is the server's own; keep the program's files elsewhere, \
         and set `sandbox = false` if it is to work on a workspace's folder"
    )]
    Hidden(PathBuf),
    #[error("the sandbox could not run the command: {0}; `countersign doctor` checks the sandbox")]
    Failed(#[from] io::Error),
}

#[derive(Clone, Debug)]
pub struct Sandbox {
    layers: Arc<Layers>,
    inherited: Arc<Environment>,
    baselines: Arc<Baselines>,
    /// The commands that were stopped, and have not gone yet.
    dying: TaskTracker,
}

impl Sandbox {
    pub fn new() -> Self {
        Self::with(Layers::probe(), Environment::of_server())
    }

    fn with(layers: Layers, inherited: Environment) -> Self {
        Self {
            layers: Arc::new(layers),
            inherited: Arc::new(inherited),
            baselines: Arc::default(),
            dying: TaskTracker::new(),
        }
    }

    /// The first call may block for a few milliseconds, to try bubblewrap.
    pub fn layers(&self) -> Vec<Layer> {
        self.layers.describe()
    }

    /// Without confinement, [`Access::Read`] is refused and [`Access::Write`] has the server's rights.
    pub fn confines(&self) -> bool {
        self.layers.landlock.is_ok()
    }

    /// Runs the job in bash until the shell exits. Whatever it started ends with it, and also
    /// when this future is dropped. `on_output` sees the first mebibyte as it comes.
    pub async fn run(
        &self,
        place: &Place,
        job: Job,
        on_output: impl FnMut(&str) + Send,
    ) -> Result<Finished, SandboxError> {
        self.admit(&job)?;
        let (sandbox, place, timeout) = (self.clone(), place.clone(), job.timeout);
        let starting = tokio::task::spawn_blocking(move || Running::start(&sandbox, &place, job));
        let running = starting.await.map_err(io::Error::other)??;
        Ok(running.finish(timeout, on_output).await?)
    }

    fn admit(&self, job: &Job) -> Result<(), SandboxError> {
        match (&self.layers.landlock, job.access) {
            (Err(why), Access::Read) => Err(SandboxError::Unconfined(why.to_string())),
            _ if job.command.len() > COMMAND_LIMIT => Err(SandboxError::TooLong),
            _ if job.command.contains('\0') => Err(SandboxError::Nul),
            _ => Ok(()),
        }
    }
}
