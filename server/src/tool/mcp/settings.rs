//! One `[mcp.NAME]` table.

use std::collections::BTreeMap;
use std::num::NonZeroU32;
use std::path::PathBuf;
use std::time::Duration;

use reqwest::Url;
use serde::Deserialize;

use crate::sandbox;

const USUAL_TIMEOUT_SECONDS: u32 = 60;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Table")]
pub struct Settings {
    pub(super) reach: Reach,
    pub(super) timeout: Duration,
    read_only: ReadOnly,
}

impl Settings {
    /// The server's own variables that hold this one's keys, which no command may inherit.
    pub fn secret_env(&self) -> &[String] {
        match &self.reach {
            Reach::Local(local) => &local.pass_env,
            Reach::Http { token_env, .. } => token_env.as_slice(),
        }
    }

    /// Only the configuration can say so. What a server claims of its own tools is not believed.
    pub(super) fn only_reads(&self, tool: &str) -> bool {
        match &self.read_only {
            ReadOnly::All(all) => *all,
            ReadOnly::Listed(tools) => tools.iter().any(|listed| listed == tool),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Reach {
    Local(Local),
    Http { url: Url, token_env: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Local {
    pub(super) program: sandbox::Program,
    pub(super) pass_env: Vec<String>,
    pub(super) opened: sandbox::Settings,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(untagged, expecting = "read_only is true, false or a list of tool names")]
enum ReadOnly {
    All(bool),
    Listed(Vec<String>),
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Table {
    command: Option<String>,
    args: Vec<String>,
    env: BTreeMap<String, String>,
    pass_env: Vec<String>,
    read: Vec<PathBuf>,
    write: Vec<PathBuf>,
    sandbox: Option<bool>,
    url: Option<String>,
    token_env: Option<String>,
    read_only: Option<ReadOnly>,
    timeout: Option<NonZeroU32>,
}

impl TryFrom<Table> for Settings {
    type Error = &'static str;

    fn try_from(table: Table) -> Result<Self, Self::Error> {
        let Table { command, args, env, pass_env, read, write, sandbox, url, token_env, read_only, timeout } =
            table;
        if read.iter().chain(&write).any(|path| !path.is_absolute() && !path.starts_with("~")) {
            return Err("a path in read or write must start with / or ~/");
        }
        let opened = sandbox::Settings { read, write, env: Vec::new() };
        let has_local_keys = !(args.is_empty() && env.is_empty() && pass_env.is_empty())
            || sandbox.is_some()
            || opened != sandbox::Settings::default();
        let reach = match (command, url) {
            (Some(command), None) if token_env.is_none() => {
                let program = sandbox::Program { command, args, env, confined: sandbox.unwrap_or(true) };
                Reach::Local(Local { program, pass_env, opened })
            }
            (None, Some(url)) if !has_local_keys => {
                let url = Url::parse(&url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
                Reach::Http { url: url.ok_or("url must be a whole http:// or https:// address")?, token_env }
            }
            _ => {
                return Err(
                    "give either command (with args, env, pass_env, read, write, sandbox) or url (with token_env)",
                );
            }
        };
        Ok(Self {
            reach,
            timeout: Duration::from_secs(timeout.map_or(USUAL_TIMEOUT_SECONDS, NonZeroU32::get).into()),
            read_only: read_only.unwrap_or(ReadOnly::All(false)),
        })
    }
}
