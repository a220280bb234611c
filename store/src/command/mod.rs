//! The one command tree. `ssh HOST COMMAND`, the local program, slash commands and keys all make these,
//! and help, completion and the reference come from here.

mod agent;
mod operations;
mod people;
mod plan;
mod run;
mod session;
mod slash;
#[cfg(test)]
mod tests;
mod words;

use std::path::PathBuf;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

pub use self::agent::{AgentCommand, GoalVerb, Shelf, ShelfVerb, TodoVerb};
pub use self::operations::{Placement, SettingsCommand};
pub use self::people::{AuditCommand, UserCommand};
pub use self::plan::{ExportFormat, PlanCommand};
pub use self::run::{FileCommand, RollbackOptions, RunCommand, WorkspaceCommand};
pub use self::session::SessionCommand;
pub use self::words::{Text, parse_words, split};
use crate::session::Action;
use crate::{QuestionId, Role, SessionName, UserName};

/// One coding agent for a whole team. With no command and a terminal, opens the lobby.
#[derive(Clone, Debug, PartialEq, Parser)]
#[command(name = "countersign", no_binary_name = true, disable_version_flag = true)]
pub struct Invocation {
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
    #[command(subcommand)]
    pub command: Option<Command>,
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum Command {
    /// Open a session on your terminal
    Attach { session: SessionName },
    /// Open a session's review on your terminal
    Review { session: SessionName },
    /// Open the admin console on your terminal
    Console,
    /// Show your name and role
    Whoami,
    /// List the reviews and questions that wait for you
    Inbox,
    /// Create, inspect and steer sessions
    #[command(subcommand)]
    Session(SessionCommand),
    /// Prompt the agent
    Ask {
        session: SessionName,
        #[command(flatten)]
        text: Text,
        /// Make the session first
        #[arg(long)]
        new: bool,
        /// Print the reply, the plan, or the question that waits
        #[arg(long)]
        wait: bool,
    },
    /// Chat with the people in a session; the agent never sees it
    Say {
        session: SessionName,
        #[command(flatten)]
        text: Text,
    },
    /// Run a shell command through the agent's gate, for everyone to see
    Shell {
        session: SessionName,
        #[command(flatten)]
        text: Text,
    },
    #[command(flatten)]
    Agent(AgentCommand),
    /// Submit, read and decide plans
    #[command(subcommand)]
    Plan(PlanCommand),
    /// Answer a question; the first answer wins
    #[command(mut_arg("words", |text| text.required(false)))]
    Answer {
        session: SessionName,
        id: QuestionId,
        action: Action,
        #[command(flatten)]
        text: Text,
    },
    /// Start, watch, stop and roll back a run
    #[command(subcommand)]
    Run(RunCommand),
    /// List the files that a session has changed
    Changes {
        session: SessionName,
        /// Show the diff of each
        #[arg(long)]
        diff: bool,
    },
    /// Mark changed files as reviewed; a commit needs that of the high-risk ones
    Reviewed {
        session: SessionName,
        #[arg(required = true)]
        paths: Vec<String>,
    },
    /// Say that files are a person's work, so that commit and rollback leave them alone
    Claim {
        session: SessionName,
        #[arg(required = true)]
        paths: Vec<String>,
    },
    /// Roll back the last build turn, run or rollback
    Undo {
        session: SessionName,
        #[command(flatten)]
        options: RollbackOptions,
    },
    /// Commit the changes that `changes` lists as the agent's
    Commit {
        session: SessionName,
        /// The message, in place of one made from the plan
        #[arg(short, long, value_name = "TEXT", value_parser = words::text)]
        message: Option<String>,
    },
    /// Read a workspace's files
    #[command(subcommand)]
    File(FileCommand),
    /// List and update workspaces
    #[command(subcommand)]
    Workspace(WorkspaceCommand),
    /// Manage people and their keys
    #[command(subcommand)]
    User(UserCommand),
    /// List who is connected
    Who,
    /// Close a person's connections
    Kick { user: UserName },
    /// Read and check the audit trail
    #[command(subcommand)]
    Audit(AuditCommand),
    /// Show how the server is doing
    Status,
    /// Find words in the prompts, replies, chat, plans and comments of every session, the latest first
    Search {
        #[command(flatten)]
        text: Text,
        /// The most matches to show
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u16).range(1..=1000))]
        limit: u16,
    },
    /// Show the settings in force, or change one
    Settings {
        #[command(subcommand)]
        change: Option<SettingsCommand>,
    },
    /// Remove old snapshots and what deleted sessions left, as the server does each day
    Prune,
    /// Save the server's state to a file, even while it runs; only on the server's machine
    Backup { file: PathBuf },
    /// Check the configuration, port, model, sandbox and git; only on the server's machine
    Doctor(Placement),
}

impl Invocation {
    /// Reads a command line. Help comes back as an error that [`clap::Error::use_stderr`] denies.
    pub fn read(words: impl IntoIterator<Item = String>) -> Result<Self, clap::Error> {
        Self::from_arg_matches(&parse_words(Self::command(), words)?)
    }
}

impl Command {
    /// The least role that may give it: the one role check. A rule may ask for more in a given state.
    pub fn role(&self) -> Role {
        match self {
            Self::Attach { .. } | Self::Review { .. } | Self::Whoami | Self::Inbox => Role::Viewer,
            Self::Changes { .. } | Self::Who | Self::Status => Role::Viewer,
            Self::Say { .. } | Self::Reviewed { .. } | Self::File(_) => Role::Reviewer,
            Self::Ask { .. } | Self::Shell { .. } => Role::Member,
            Self::Claim { .. } | Self::Undo { .. } | Self::Commit { .. } => Role::Member,
            Self::Console | Self::User(_) | Self::Kick { .. } | Self::Audit(_) => Role::Admin,
            Self::Search { .. } | Self::Settings { change: None } => Role::Viewer,
            Self::Settings { .. } | Self::Prune | Self::Backup { .. } | Self::Doctor(_) => Role::Admin,
            Self::Answer { action, .. } => action.role(),
            Self::Session(command) => command.role(),
            Self::Agent(command) => command.role(),
            Self::Plan(command) => command.role(),
            Self::Run(command) => command.role(),
            Self::Workspace(command) => command.role(),
        }
    }
}
