//! What a tool call may do, and what a person is shown when it must ask.

use serde::{Deserialize, Serialize};

/// Whether the workspace may change. No answer and no setting widens `Read`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Access {
    Read,
    Write,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PermissionMode {
    /// Every write and command asks.
    Ask,
    /// High-risk files and commands ask.
    #[default]
    Edits,
    /// Nothing asks.
    Full,
}

/// A call that waits for a person's leave.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Petition {
    /// One line: what is wanted, and why it asks.
    pub text: String,
    pub preview: Preview,
    /// The write is outside the files that the step promised.
    pub deviation: bool,
    /// What "always allow" would add to the session.
    pub grants: Vec<Allowance>,
}

/// Exactly what would happen.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preview {
    Command(String),
    Diff(String),
    Text(String),
}

/// Something that no longer asks in one session.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Allowance {
    /// Simple commands that start with these words.
    Prefix(Vec<String>),
    /// This very command line, for one that cannot be read as simple commands.
    Command(String),
    Read(String),
    Write(String),
    Delete(String),
    /// A file outside the promises of this one step of one run.
    Deviation {
        step: String,
        path: String,
    },
    Site(String),
    Tool(String),
}

impl std::fmt::Display for Allowance {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Prefix(words) => write!(f, "`{} …`", words.join(" ")),
            Self::Command(_) => f.write_str("this exact command"),
            Self::Read(path) => write!(f, "reading {path}"),
            Self::Write(path) => write!(f, "changing {path}"),
            Self::Delete(path) => write!(f, "deleting {path}"),
            Self::Deviation { path, .. } => write!(f, "{path} in this step"),
            Self::Site(host) => write!(f, "pages on {host}"),
            Self::Tool(name) => write!(f, "the tool {name}"),
        }
    }
}
