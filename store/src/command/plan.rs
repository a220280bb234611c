//! `plan …`

use clap::{Subcommand, ValueEnum};

use super::{Text, words};
use crate::session::Lines;
use crate::{Autonomy, CommentId, RevisionNumber, Role, SessionName, UserName};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum PlanCommand {
    /// Make the plan on standard input the next revision
    #[command(arg = words::dash())]
    Submit {
        session: SessionName,
        /// Refuse unless this revision is still the latest
        #[arg(long, value_name = "N")]
        base: Option<RevisionNumber>,
        /// Exit 0 on approval; otherwise 5, printing the context and comments
        #[arg(long)]
        wait: bool,
    },
    /// Print a plan's Markdown; with --json, its manifest
    Show {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: Option<RevisionNumber>,
    },
    /// Agree to a revision; the approval that completes the count starts its one run
    Approve {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: RevisionNumber,
        #[arg(long)]
        autonomy: Option<Autonomy>,
        /// Run from the plan alone, without the conversation
        #[arg(long)]
        fresh: bool,
        /// Wait for `run start`
        #[arg(long)]
        hold: bool,
        /// Something for the agent to keep in mind
        #[arg(long, value_name = "TEXT", value_parser = words::text)]
        note: Option<String>,
    },
    /// Withdraw your approval, until the run starts
    Unapprove {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: RevisionNumber,
    },
    /// Send a revision back, with your words and the open comments
    #[command(mut_arg("words", |text| text.required(false)))]
    Context {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: RevisionNumber,
        #[command(flatten)]
        text: Text,
    },
    /// Close the review; nothing runs
    Skip {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: RevisionNumber,
    },
    /// Throw the plan away
    Discard {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: Option<RevisionNumber>,
    },
    /// Comment on a revision, or on lines of it
    Comment {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: RevisionNumber,
        #[arg(long, value_name = "L[-M]")]
        line: Option<Lines>,
        #[command(flatten)]
        text: Text,
    },
    /// List the comments on the plan
    Comments { session: SessionName },
    /// Reply to a comment
    Reply {
        session: SessionName,
        comment: CommentId,
        #[command(flatten)]
        text: Text,
    },
    /// Resolve a comment and its replies
    Resolve {
        session: SessionName,
        comment: CommentId,
        /// Open it again
        #[arg(long)]
        undo: bool,
    },
    /// Ask the agent about the plan; the review stays open
    Discuss {
        session: SessionName,
        #[command(flatten)]
        text: Text,
        /// Print the reply
        #[arg(long)]
        wait: bool,
    },
    /// Show what changed between two revisions, by default the last two
    Diff {
        session: SessionName,
        #[arg(long, value_name = "N")]
        from: Option<RevisionNumber>,
        #[arg(long, value_name = "N")]
        to: Option<RevisionNumber>,
    },
    /// Ask people by name to review the plan
    Request {
        session: SessionName,
        #[arg(required = true)]
        users: Vec<UserName>,
    },
    /// List each session's latest plan, or one session's revisions
    List { name: Option<SessionName> },
    /// Copy a saved plan into a session, as a pending revision
    Open {
        session: SessionName,
        /// The session that it comes from, if another
        from: Option<SessionName>,
        #[arg(long, value_name = "N")]
        rev: Option<RevisionNumber>,
    },
    /// Write a plan to standard output
    #[command(after_help = "With --json, Markdown and HTML come as {\"revision\", \"text\"}.")]
    Export {
        session: SessionName,
        #[arg(long, value_name = "N")]
        rev: Option<RevisionNumber>,
        #[arg(long, default_value = "md")]
        format: ExportFormat,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum ExportFormat {
    #[value(alias = "markdown")]
    Md,
    /// plan.md, plan.json and the diagrams' sources
    Zip,
    /// One page that needs nothing else, with the diagrams as SVG
    Html,
}

impl PlanCommand {
    pub(super) fn role(&self) -> Role {
        match self {
            Self::Show { .. }
            | Self::Diff { .. }
            | Self::Comments { .. }
            | Self::List { .. }
            | Self::Export { .. } => Role::Viewer,
            Self::Approve { .. } | Self::Unapprove { .. } | Self::Context { .. } | Self::Skip { .. } => {
                Role::Reviewer
            }
            Self::Comment { .. } | Self::Reply { .. } | Self::Resolve { .. } | Self::Discuss { .. } => {
                Role::Reviewer
            }
            Self::Discard { .. } | Self::Request { .. } => Role::Reviewer,
            Self::Submit { .. } | Self::Open { .. } => Role::Member,
        }
    }
}
