//! The agent's tools, behind one gate: mode, then path, then permission, then sandbox.

mod address;
mod bash;
mod command_line;
mod delete_file;
mod edit_file;
mod front_matter;
mod gate;
mod glob;
mod grep;
mod job;
mod list_dir;
pub mod mcp;
mod move_file;
mod page;
mod read_file;
mod read_skill;
mod read_url;
mod rewrite;
mod seen;
mod spec;
mod target;
mod text_file;
mod walk;
mod web_text;
mod write_file;

#[cfg(test)]
mod tests;

use std::sync::Arc;

use countersign_store::Refusal;
use countersign_store::chat::{Call, Output, TOOL_OUTPUT_LIMIT};
use countersign_store::permission::{Access, Petition};
use countersign_store::text::start_and_end;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

pub use self::front_matter::FrontMatter;
pub use self::gate::Terms;
use self::gate::{Stop, Tried};
pub use self::glob::list_files;
use self::job::Jobs;
pub use self::read_file::{show_file, show_start};
pub use self::read_skill::skills;
pub use self::read_url::WebSettings;
use self::seen::Seen;
use self::spec::Tool;
use crate::blocking;
use crate::model::ToolSpec;
use crate::sandbox::Sandbox;
use crate::vcs::Snapshots;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    Ended(Output),
    /// Nothing happened. Once a person allows it, call again with `Terms::permitted`.
    Asks(Petition),
}

/// The same in both modes, and in a stable order. Waits briefly for MCP servers that are still starting.
pub async fn specs(mcp: &mcp::Servers) -> Vec<ToolSpec> {
    Tool::ALL.into_iter().map(Tool::spec).chain(mcp.specs().await).collect()
}

pub fn is_built_in(name: &str) -> bool {
    Tool::named(name).is_some()
}

/// One session's tools, with what they have read and the jobs they have left running.
pub struct Toolbox {
    sandbox: Arc<Sandbox>,
    mcp: mcp::Servers,
    seen: Arc<Seen>,
    snapshots: Arc<Snapshots>,
    jobs: Jobs,
}

/// What a file tool works with, on its blocking thread.
struct Desk {
    terms: Terms,
    seen: Arc<Seen>,
    snapshots: Arc<Snapshots>,
    abandoned: CancellationToken,
}

impl Toolbox {
    pub fn new(sandbox: Arc<Sandbox>, mcp: mcp::Servers, snapshots: Arc<Snapshots>) -> Self {
        Self { sandbox, mcp, snapshots, seen: Arc::default(), jobs: Jobs::default() }
    }

    /// Dropping the future cancels the call.
    pub async fn call(&self, call: &Call, terms: &Terms, on_output: impl FnMut(&str) + Send) -> Outcome {
        let output = match self.dispatch(call, terms, on_output).await {
            Ok(output) => output,
            Err(Stop::Failed(text)) => Output::failed(text),
            Err(Stop::Refused(text)) => Output::refused(text),
            Err(Stop::Asks(petition)) => return Outcome::Asks(petition),
        };
        Outcome::Ended(Output { text: start_and_end(&output.text, TOOL_OUTPUT_LIMIT).into_owned(), ..output })
    }

    pub fn end_jobs(&self) {
        self.jobs.end_all();
    }

    pub fn has_jobs(&self) -> bool {
        self.jobs.any_running()
    }

    async fn dispatch(&self, call: &Call, terms: &Terms, on_output: impl FnMut(&str) + Send) -> Tried {
        let Some(tool) = Tool::named(&call.tool) else {
            return match terms.access {
                Access::Read => self.mcp.call(call, terms).await,
                Access::Write => self.snapshots.watch(self.mcp.call(call, terms)).await,
            };
        };
        match tool {
            Tool::ReadFile => self.at_desk(call, terms, read_file::run).await,
            Tool::ListDir => self.at_desk(call, terms, list_dir::run).await,
            Tool::Glob => self.at_desk(call, terms, glob::run).await,
            Tool::Grep => self.at_desk(call, terms, grep::run).await,
            Tool::WriteFile => self.at_desk(call, terms, write_file::run).await,
            Tool::EditFile => self.at_desk(call, terms, edit_file::run).await,
            Tool::MoveFile => self.at_desk(call, terms, move_file::run).await,
            Tool::DeleteFile => self.at_desk(call, terms, delete_file::run).await,
            Tool::ReadSkill => self.at_desk(call, terms, read_skill::run).await,
            Tool::Bash => bash::run(read_arguments(call)?, self, terms, on_output).await,
            Tool::Job => self.jobs.run(read_arguments(call)?).await,
            Tool::ReadUrl => read_url::run(read_arguments(call)?, terms).await,
        }
    }

    async fn at_desk<A>(&self, call: &Call, terms: &Terms, tool: fn(A, &Desk) -> Tried) -> Tried
    where
        A: DeserializeOwned + Send + 'static,
    {
        let arguments = read_arguments(call)?;
        let desk = Desk {
            terms: terms.clone(),
            seen: self.seen.clone(),
            snapshots: self.snapshots.clone(),
            abandoned: CancellationToken::new(),
        };
        let _abandon_on_drop = desk.abandoned.clone().drop_guard();
        blocking(move || Ok::<_, Refusal>(tool(arguments, &desk))).await?
    }
}

pub fn read_arguments<A: DeserializeOwned>(call: &Call) -> Result<A, Refusal> {
    let read = match &call.arguments {
        Value::Object(_) => A::deserialize(&call.arguments),
        Value::Null => A::deserialize(Value::Object(Map::new())),
        _ => Err(serde::de::Error::custom("they are not a JSON object")),
    };
    read.map_err(|error| {
        Refusal::failed(format!(
            "Bad arguments for {}: {error}. Follow its schema and call again.",
            call.tool
        ))
    })
}
