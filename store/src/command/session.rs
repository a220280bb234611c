//! `session …`

use clap::Subcommand;

use crate::session::Mode;
use crate::{Role, SessionName};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum SessionCommand {
    /// Create a session
    New {
        name: SessionName,
        #[arg(long, default_value_t)]
        mode: Mode,
        /// Where it works, if not in the server's default workspace
        #[arg(long)]
        workspace: Option<String>,
        /// Give it a git worktree and a branch of its own
        #[arg(long)]
        worktree: bool,
        /// Approval starts nothing: the work runs elsewhere
        #[arg(long)]
        review_only: bool,
    },
    /// List sessions, the latest first
    List {
        /// Include the archived ones
        #[arg(long)]
        all: bool,
    },
    /// Show a session's mode, plan, runs and questions
    Show { session: SessionName },
    /// Show a session once it is no longer working
    Wait {
        session: SessionName,
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<f64>,
    },
    /// Print the transcript
    Log {
        session: SessionName,
        /// Go on printing what happens
        #[arg(long)]
        follow: bool,
    },
    /// Print the transcript, with every plan, as Markdown
    Export { session: SessionName },
    /// Switch between plan and build, from the next tool call
    Mode { session: SessionName, mode: Mode },
    /// Stop the turn or the run, and its processes
    Stop { session: SessionName },
    /// Give a session another name
    Rename { session: SessionName, name: SessionName },
    /// Take a session out of the lobby
    Archive {
        session: SessionName,
        /// Bring it back
        #[arg(long)]
        undo: bool,
    },
    /// Delete a session for good; its decisions stay in the audit trail
    Delete {
        session: SessionName,
        #[arg(long)]
        yes: bool,
    },
}

impl SessionCommand {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::List { .. } | Self::Show { .. } | Self::Wait { .. } | Self::Log { .. } => Role::Viewer,
            Self::Export { .. } => Role::Viewer,
            // A reviewer may stop a run, though not a turn.
            Self::Stop { .. } => Role::Reviewer,
            Self::New { .. } | Self::Mode { .. } | Self::Rename { .. } | Self::Archive { .. } => Role::Member,
            Self::Delete { .. } => Role::Admin,
        }
    }
}
