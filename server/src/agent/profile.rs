//! The agents that a conversation can run as: plan, build, and those that a workspace defines in Markdown.
//!
//! A file is read for each request and each call, so an edit holds at once. It can only take rights away.

use std::collections::BTreeMap;

use countersign_store::Refusal;
use countersign_store::session::{Footprint, Mode, Session, Task, ThreadId};
use countersign_store::text::{among, list};
use serde::Serialize;

use crate::hub::Hub;
use crate::sandbox::Place;
use crate::session::LiveSession;
use crate::tool::FrontMatter;
use crate::{blocking, tool};

const FOLDER: &str = ".countersign/agents";
const AGENT_LIMIT: usize = 50;
const FILE_LIMIT: usize = 32 * 1024;
const KEYS: &str = "name description model tools";

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Profile {
    pub name: String,
    pub description: String,
    pub model: Option<String>,
    /// All of them, if there is no list. A name that ends in `*` is a prefix.
    pub tools: Option<Vec<String>>,
    #[serde(skip)]
    pub prompt: String,
}

impl Profile {
    pub fn built_in(mode: Mode) -> Self {
        let description = match mode {
            Mode::Plan => "Reads, answers and drafts plans; changes nothing",
            Mode::Build => "Edits files and runs commands",
        };
        Self { name: mode.to_string(), description: description.to_owned(), ..Self::default() }
    }

    pub fn allows(&self, tool: &str) -> bool {
        let covers =
            |name: &String| name.strip_suffix('*').map_or(name == tool, |start| tool.starts_with(start));
        self.tools.as_ref().is_none_or(|tools| tools.iter().any(covers))
    }

    /// Whatever is unclear is an error: a misspelt `tools` must not mean all of them.
    fn parse(name: &str, text: &str) -> Result<Self, String> {
        if text.len() > FILE_LIMIT {
            return Err(format!("it is over the limit of {} KiB", FILE_LIMIT >> 10));
        }
        let front = FrontMatter::read(text).ok_or("its front matter has no closing ---")?;
        if let Some(key) = front.keys().find(|key| !among(key, KEYS)) {
            return Err(format!("`{key}` is no setting; use description, model or tools"));
        }
        let tools = front.words("tools");
        if let Some(odd) = tools.iter().flatten().find(|word| !is_tool(word)) {
            return Err(format!("`{odd}` is no tool; list names such as read_file, grep"));
        }
        Ok(Self {
            name: name.to_owned(),
            description: front.text("description").unwrap_or_default(),
            model: front.words("model").and_then(|words| words.into_iter().next()),
            tools,
            prompt: front.body.trim().to_owned(),
        })
    }
}

fn is_tool(word: &str) -> bool {
    word.ends_with('*')
        || word.starts_with("mcp__")
        || tool::is_built_in(word)
        || super::session_tools::has(word)
}

/// The path of each agent's file, by the agent's name. No file can take the place of plan or build. Blocks.
pub fn agent_files(place: &Place) -> BTreeMap<String, String> {
    let entries = place.folder.join(FOLDER).read_dir().into_iter().flatten().flatten();
    let files: BTreeMap<String, String> = entries
        .filter_map(|entry| {
            let file = entry.file_name().into_string().ok()?;
            let name = file.to_lowercase().strip_suffix(".md")?.to_owned();
            (!name.starts_with('.') && Mode::named(&name).is_none())
                .then(|| (name, format!("{FOLDER}/{file}")))
        })
        .collect();
    files.into_iter().take(AGENT_LIMIT).collect()
}

/// Each of the workspace's agents by name, or why its file is of no use. Blocks.
pub fn profiles(place: &Place) -> Vec<(String, Result<Profile, Refusal>)> {
    let files = agent_files(place).into_iter();
    files.map(|(name, path)| (name.clone(), load(place, &name, &path, None))).collect()
}

/// With `signed`, only a file that is as it was when that plan was drafted. Blocks.
pub fn find_profile(place: &Place, name: &str, signed: Option<&Footprint>) -> Result<Profile, Refusal> {
    if let Some(mode) = Mode::named(name) {
        return Ok(Profile::built_in(mode));
    }
    let files = agent_files(place);
    let (name, path) = files.get_key_value(&name.to_lowercase()).ok_or_else(|| {
        let known = list(["plan", "build"].into_iter().chain(files.keys().map(String::as_str)));
        Refusal::failed(format!("there is no agent {name}, only {known}; define it in {FOLDER}/{name}.md"))
    })?;
    load(place, name, path, signed)
}

fn load(place: &Place, name: &str, path: &str, signed: Option<&Footprint>) -> Result<Profile, Refusal> {
    let text = tool::show_file(place, path).map_err(Refusal::failed)?;
    if signed.is_some_and(|signed| !signed.holds(path, &text)) {
        return Err(Refusal::conflict(format!(
            "{path} is not as it was when the plan was drafted; put it back and retry, or revise the plan"
        )));
    }
    Profile::parse(name, &text).map_err(|problem| Refusal::failed(format!("{path}: {problem}")))
}

/// A step runs as the agent that its plan names, whichever the session has chosen.
pub(super) async fn of(
    hub: &Hub,
    live: &LiveSession,
    session: &Session,
    id: ThreadId,
) -> Result<Profile, Refusal> {
    let (name, signed) = match id {
        ThreadId::Main => (session.setup.agent.clone(), None),
        ThreadId::Step(number) => match session.run().and_then(|run| run.step(number)).map(|step| &step.task)
        {
            Some(Task::Agent { agent, .. }) => (agent.clone(), Some(session.review.footprint.clone())),
            Some(Task::Command) | None => (None, None),
        },
        ThreadId::Shell | ThreadId::Audit => (None, None),
    };
    let Some(name) = name else { return Ok(Profile::default()) };
    let place = hub.place(live.id, session);
    blocking(move || find_profile(&place, &name, signed.as_ref())).await
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(front: &str) -> Result<Profile, String> {
        Profile::parse("writer", &format!("---\n{front}\n---\nWrite well.\n"))
    }

    #[test]
    fn tools_are_listed_in_any_of_yaml_s_ways() {
        for tools in [" grep, mcp__web__*", " [grep, 'mcp__web__*'] # bash", "\n- grep\n- mcp__web__*"] {
            let writer = read(&format!("tools:{tools}\nmodel: fast")).unwrap();
            assert!(writer.allows("grep") && writer.allows("mcp__web__search") && !writer.allows("bash"));
            assert_eq!((writer.model.as_deref(), writer.prompt.as_str()), (Some("fast"), "Write well."));
        }
    }

    #[test]
    fn an_unclear_list_never_means_every_tool() {
        assert!(!read("tools:").unwrap().allows("bash"));
        assert!(read("tool: grep").is_err() && read("tools:\n  bash: false").is_err());
        assert!(Profile::parse("writer", "---\ntools: grep\nWrite well.").is_err());
        assert!(Profile::parse("writer", "Write well.").unwrap().allows("bash"));
    }
}
