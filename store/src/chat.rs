//! A conversation with a model, in a form that no provider owns.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// The most of one tool result that a model sees, in bytes.
pub const TOOL_OUTPUT_LIMIT: usize = 64 * 1024;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Message {
    /// What people and the server tell the model.
    User(String),
    Assistant(Reply),
    /// Results follow their reply directly, one for each call, in any order.
    Result {
        call: CallId,
        text: String,
        failed: bool,
    },
}

/// One whole answer from a model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reply {
    pub blocks: Vec<Block>,
    /// A digest of the model, system prompt and tools. Signatures hold only under the same one.
    pub prefix: String,
    pub usage: Usage,
}

impl Reply {
    /// What the text of a reply ends with, if the model did not get to finish it.
    pub const CUT_NOTE: &str = "[The reply was cut here, at the model's output limit.]";

    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text(text) => Some(text.as_str()),
            Block::Thinking { .. } | Block::RedactedThinking(_) | Block::Call(_) => None,
        });
        texts.collect::<Vec<_>>().join("\n\n")
    }

    pub fn calls(&self) -> impl Iterator<Item = &Call> {
        self.blocks.iter().filter_map(|block| match block {
            Block::Call(call) => Some(call),
            Block::Text(_) | Block::Thinking { .. } | Block::RedactedThinking(_) => None,
        })
    }
}

/// What can be shown while a reply is on its way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress<'a> {
    Text(&'a str),
    Thinking(&'a str),
    /// The model has begun a call to this tool.
    Calling(&'a str),
    /// Everything reported so far is void. The first retry is attempt 1.
    Retrying {
        attempt: u32,
        after: Duration,
        reason: &'a str,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Block {
    Text(String),
    Thinking { text: String, signature: Option<String> },
    RedactedThinking(String),
    Call(Call),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub id: CallId,
    pub tool: String,
    /// An object, or the raw text as a string when the model sent something that is not JSON.
    pub arguments: Value,
    /// Some providers sign the thinking that led to a call, and want it back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
}

impl Call {
    pub fn argument(&self, name: &str) -> Option<&str> {
        self.arguments.get(name)?.as_str()
    }
}

/// Made by the server: providers repeat their ids or send none.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct CallId(pub String);

impl fmt::Display for CallId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Tokens of one request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Everything sent, cached or not.
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

impl Usage {
    pub fn total(self) -> u64 {
        self.input.saturating_add(self.output)
    }
}

/// How a tool call ended.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Output {
    pub ending: Ending,
    /// What the model reads.
    pub text: String,
    /// A unified diff of what a file tool changed, for people.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
}

impl Output {
    pub fn done(text: impl Into<String>) -> Self {
        Self { ending: Ending::Done, text: text.into(), diff: None }
    }

    pub fn failed(text: impl Into<String>) -> Self {
        Self { ending: Ending::Failed, ..Self::done(text) }
    }

    pub fn refused(text: impl Into<String>) -> Self {
        Self { ending: Ending::Refused, ..Self::done(text) }
    }

    pub fn interrupted() -> Self {
        Self { ending: Ending::Interrupted, ..Self::done("Interrupted; it may have partly run.") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Done,
    Failed,
    /// The gate or a person said no, and nothing ran.
    Refused,
    Interrupted,
}
