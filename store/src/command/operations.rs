//! `settings …` and `doctor`

use std::path::PathBuf;

use clap::{Args, Subcommand};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum SettingsCommand {
    /// Change one setting in the configuration file, and apply it
    Set {
        /// As `settings` lists it, such as review.approvals
        key: String,
        /// A number, true or false, a word, or a list such as [alice, bob]
        #[arg(allow_negative_numbers = true, value_parser = super::words::text)]
        value: String,
    },
    /// Take one setting out of the configuration file, so that its default applies
    Unset { key: String },
}

/// Where a server works and listens, if not where its configuration says.
#[derive(Clone, Debug, Default, PartialEq, Args)]
pub struct Placement {
    /// The project's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    pub workspace: Option<PathBuf>,
    /// Where to accept connections [default: 127.0.0.1:2222]
    #[arg(long, value_name = "ADDR")]
    pub listen: Option<String>,
}

impl Placement {
    /// Options count on either side of the command.
    pub fn or(self, other: Self) -> Self {
        Self { workspace: self.workspace.or(other.workspace), listen: self.listen.or(other.listen) }
    }
}
