//! What a command may touch: the one seam for "run this command in that workspace".

use std::path::PathBuf;
use std::time::Duration;

use countersign_store::permission::Access;
use serde::Deserialize;

/// The `[sandbox]` table: more for commands to read, write and inherit.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub env: Vec<String>,
}

/// Where a session's commands run.
#[derive(Clone, Debug, Default)]
pub struct Place {
    pub folder: PathBuf,
    pub scratch: PathBuf,
    pub cache: PathBuf,
    pub also_read: Vec<PathBuf>,
    pub hidden: Vec<PathBuf>,
    pub secret_env: Vec<String>,
    pub settings: Settings,
}

#[derive(Clone, Debug)]
pub struct Job {
    pub command: String,
    pub access: Access,
    pub timeout: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    TimedOut,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finished {
    pub exit: Exit,
    pub output: String,
}

impl Finished {
    pub fn succeeded(&self) -> bool {
        self.exit == Exit::Code(0)
    }

    pub fn report(&self) -> String {
        self.output.clone()
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SandboxError {
    #[error("plan mode has no shell here: {0}")]
    Unconfined(String),
}

/// One means of confinement, as `doctor` shows it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layer {
    pub name: &'static str,
    /// What is wrong and how to fix it, if the layer does not work in full.
    pub problem: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Sandbox {}

impl Sandbox {
    pub fn new() -> Self {
        Self {}
    }

    pub fn layers(&self) -> Vec<Layer> {
        Vec::new()
    }

    pub fn confines(&self) -> bool {
        false
    }

    pub async fn run(&self, _: &Place, _: Job, _: impl FnMut(&str) + Send) -> Result<Finished, SandboxError> {
        Err(SandboxError::Unconfined("no layer works".into()))
    }
}

/// `main` calls this before it starts any thread.
pub fn supervise_if_asked() {}
