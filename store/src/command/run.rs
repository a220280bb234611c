//! `run …`, and the commands for the files that runs work on.

use clap::Subcommand;

use crate::{Role, SessionName};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum RunCommand {
    /// Begin a plan that was approved with --hold
    Start { session: SessionName },
    /// Show the latest run's steps
    Status { session: SessionName },
    /// Run the plan's verification again, and print how it went
    Validate { session: SessionName },
    /// Have a model that saw none of the work review the diff
    Review { session: SessionName },
    /// Stop after the steps under way; a second stop does not wait
    Stop { session: SessionName },
    /// Restore what was there before the run, sparing files edited since
    Rollback {
        session: SessionName,
        #[command(flatten)]
        options: RollbackOptions,
    },
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::Args)]
pub struct RollbackOptions {
    /// Do it; without this, only list what would happen
    #[arg(long)]
    pub yes: bool,
    /// Also delete the files that were created
    #[arg(long)]
    pub delete_created: bool,
}

impl RunCommand {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::Status { .. } => Role::Viewer,
            Self::Start { .. } | Self::Stop { .. } | Self::Review { .. } => Role::Reviewer,
            Self::Validate { .. } | Self::Rollback { .. } => Role::Member,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum FileCommand {
    /// Print a file of a session's workspace
    Show { session: SessionName, path: String },
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum WorkspaceCommand {
    /// List the workspaces that you may use
    List,
    /// Fast-forward a workspace from its upstream
    Update { workspace: String },
}

impl WorkspaceCommand {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::List => Role::Viewer,
            Self::Update { .. } => Role::Member,
        }
    }
}
