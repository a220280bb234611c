//! The body of a messages request.

use std::borrow::Cow;

use countersign_store::chat::{Block, CallId};
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::ToolSpec;
use crate::model::history::{self, Answered, Turn};
use crate::model::protocol::Prompt;

/// The protocol demands a limit, and every current model allows this one.
const OUTPUT_TOKENS: u64 = 32_000;
const SMALLEST_BUDGET: u64 = 1024;
/// From this version on, a model takes an effort and chooses how long to think.
const ADAPTIVE_SINCE: (u8, u8) = (4, 6);

pub(super) fn write(prompt: &Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let Prompt { settings, effort, .. } = prompt;
    let max_tokens = settings.max_output_tokens.unwrap_or(OUTPUT_TOKENS);
    let (thinking, output_config) = if settings.version_of("claude") >= Some(ADAPTIVE_SINCE) {
        let mut thinking = json!({ "type": "adaptive", "display": "summarized" });
        if super::binds_thinking(settings) {
            thinking["block_binding"] = json!({ "prefix_mismatch_behavior": "drop_block" });
        }
        (Some(thinking), effort.map(|effort| json!({ "effort": effort })))
    } else {
        let budget = effort.map(|effort| effort.budget().min(max_tokens / 4 * 3));
        let budget = budget.filter(|budget| *budget >= SMALLEST_BUDGET);
        (budget.map(|budget| json!({ "type": "enabled", "budget_tokens": budget })), None)
    };
    let mut system = Vec::from_iter(prompt.system.map(|text| Part::from(Content::Text { text })));
    let mut messages: Vec<_> = prompt.turns.iter().map(Message::new).collect();
    // The last mark writes this request to the cache. The one before finds the last request there, however
    // many blocks came since, and the system prompt's serves other sessions.
    let last_two_of_the_user =
        messages.iter_mut().rev().step_by(2).take(2).map(|message| &mut message.content);
    for part in last_two_of_the_user.chain([&mut system]).filter_map(|parts| parts.last_mut()) {
        part.cache_control = Some(Cache::Ephemeral);
    }
    let tools = prompt.tools.iter().map(Tool::new).collect();
    let model = &settings.name;
    serde_json::to_vec(&Body {
        model,
        stream: true,
        max_tokens,
        thinking,
        output_config,
        tools,
        system,
        messages,
    })
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    max_tokens: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    system: Vec<Part<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
}

impl<'a> Tool<'a> {
    fn new(tool: &'a ToolSpec) -> Self {
        Self { name: &tool.name, description: &tool.description, input_schema: &tool.parameters }
    }
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Part<'a>>,
}

impl<'a> Message<'a> {
    fn new(turn: &Turn<'a>) -> Self {
        match turn {
            Turn::User { results, texts } => {
                let texts = texts.iter().map(|text| Content::Text { text });
                let content = results.iter().map(Content::result).chain(texts);
                Self { role: "user", content: content.map(Part::from).collect() }
            }
            Turn::Assistant { reply, signed } => {
                let content = reply.blocks.iter().filter_map(|block| Content::replayed(block, *signed));
                Self { role: "assistant", content: content.map(Part::from).collect() }
            }
        }
    }
}

#[derive(Serialize)]
struct Part<'a> {
    #[serde(flatten)]
    content: Content<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<Cache>,
}

impl<'a> From<Content<'a>> for Part<'a> {
    fn from(content: Content<'a>) -> Self {
        Self { content, cache_control: None }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Cache {
    Ephemeral,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    Text { text: &'a str },
    Thinking { thinking: &'a str, signature: &'a str },
    RedactedThinking { data: &'a str },
    ToolUse { id: &'a CallId, name: &'a str, input: Cow<'a, Value> },
    ToolResult { tool_use_id: &'a CallId, content: &'a str, is_error: bool },
}

impl<'a> Content<'a> {
    fn result(result: &Answered<'a>) -> Self {
        Self::ToolResult { tool_use_id: &result.call.id, content: result.text, is_error: result.failed }
    }

    fn replayed(block: &'a Block, signed: bool) -> Option<Self> {
        match block {
            Block::Text(text) => Some(Self::Text { text: history::said(text)? }),
            Block::Thinking { text, signature } => {
                signed.then_some(Self::Thinking { thinking: text, signature: signature.as_deref()? })
            }
            Block::RedactedThinking(data) => signed.then_some(Self::RedactedThinking { data }),
            Block::Call(call) => {
                Some(Self::ToolUse { id: &call.id, name: &call.tool, input: history::arguments(call) })
            }
        }
    }
}
