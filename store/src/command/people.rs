//! `user …` and `audit …`

use clap::Subcommand;

use super::words;
use crate::{Role, UserName};

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum UserCommand {
    /// Add a person, with the public keys on standard input
    #[command(arg = words::dash())]
    Add {
        name: UserName,
        #[arg(long)]
        role: Role,
        /// For the commits that credit them
        #[arg(long)]
        email: Option<String>,
        /// Read no keys: they log in with a certificate from a configured authority
        #[arg(long)]
        certificate: bool,
    },
    /// Make a login name that works once, and enrols whichever key comes with it
    Invite {
        name: UserName,
        #[arg(long)]
        role: Role,
        /// How long it stays valid
        #[arg(long, default_value_t = 72, value_parser = clap::value_parser!(u16).range(1..))]
        hours: u16,
    },
    /// List people, their roles and their keys
    List,
    /// Change a person's role, on their open connections too
    Role {
        name: UserName,
        /// Lets the role be written as `user add` takes it.
        #[arg(long = "role", hide = true)]
        as_option: bool,
        role: Role,
    },
    /// Set the address for the commits that credit a person
    Email { name: UserName, email: String },
    /// Add the public keys on standard input to a person, or remove one of theirs
    #[command(arg = words::dash())]
    Key {
        name: UserName,
        /// The fingerprint of the key to remove
        #[arg(long, value_name = "FINGERPRINT")]
        remove: Option<String>,
    },
    /// Remove a person, and close their connections
    Remove { name: UserName },
}

#[derive(Clone, Debug, PartialEq, Subcommand)]
pub enum AuditCommand {
    /// Print who connected, decided, answered, and changed people or settings
    Log {
        /// How many of the latest records
        #[arg(long, default_value_t = 1000)]
        limit: u32,
    },
    /// Check every hash chain, and name the first bad event
    Verify,
}
