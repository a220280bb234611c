//! The body of a chat completions request.

use std::borrow::Cow;

use countersign_store::chat::{Block, Call, CallId, Reply};
use serde::Serialize;
use serde_json::{Value, json};

use super::{REASONING, REASONING_CONTENT};
use crate::model::history::{ArgumentsText, Turn};
use crate::model::protocol::Prompt;
use crate::model::{Effort, Provider, ToolSpec};

pub(super) fn write(prompt: &Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let Prompt { settings, .. } = prompt;
    let is_openai = settings.provider == Provider::Openai;
    serde_json::to_vec(&Body {
        model: &settings.name,
        stream: true,
        stream_options: json!({ "include_usage": true }),
        max_tokens: settings.max_output_tokens.filter(|_| !is_openai),
        max_completion_tokens: settings.max_output_tokens.filter(|_| is_openai),
        reasoning_effort: prompt.effort.map(|effort| effort.min(Effort::High)),
        tools: prompt.tools.iter().map(|function| Tool { function }).collect(),
        messages: messages(prompt),
    })
}

fn messages<'a>(prompt: &'a Prompt<'_>) -> Vec<Message<'a>> {
    // Mistral, Devstral and their kin refuse a user's message straight after a result.
    let must_acknowledge = prompt.settings.name.to_lowercase().contains("stral");
    let mut messages = Vec::from_iter(prompt.system.map(|content| Message::System { content }));
    for turn in &prompt.turns {
        match turn {
            Turn::Assistant { reply, signed } => messages.push(Message::Assistant(Said::new(reply, *signed))),
            Turn::User { results, texts } => {
                let answers =
                    results.iter().map(|it| Message::Tool { tool_call_id: &it.call.id, content: it.text });
                messages.extend(answers);
                if must_acknowledge && !results.is_empty() && !texts.is_empty() {
                    messages
                        .push(Message::Assistant(Said { content: "Noted.".to_owned(), ..Said::default() }));
                }
                match texts.as_slice() {
                    [] => {}
                    [text] => messages.push(Message::User { content: Cow::Borrowed(text) }),
                    _ => messages.push(Message::User { content: texts.join("\n\n").into() }),
                }
            }
        }
    }
    messages
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<Effort>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    function: &'a ToolSpec,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "lowercase")]
enum Message<'a> {
    System { content: &'a str },
    User { content: Cow<'a, str> },
    Assistant(Said<'a>),
    Tool { tool_call_id: &'a CallId, content: &'a str },
}

#[derive(Default, Serialize)]
struct Said<'a> {
    content: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    reasoning: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    reasoning_content: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<ToolCall<'a>>,
}

impl<'a> Said<'a> {
    fn new(reply: &'a Reply, signed: bool) -> Self {
        let thinking = |field: &str| {
            let pieces = reply.blocks.iter().filter_map(|block| match block {
                Block::Thinking { text, signature: Some(name) } if signed && name == field => {
                    Some(text.as_str())
                }
                _ => None,
            });
            pieces.collect()
        };
        Self {
            content: reply.text(),
            reasoning: thinking(REASONING),
            reasoning_content: thinking(REASONING_CONTENT),
            tool_calls: reply.calls().map(ToolCall::new).collect(),
        }
    }
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct ToolCall<'a> {
    id: &'a CallId,
    function: Function<'a>,
}

impl<'a> ToolCall<'a> {
    fn new(call: &'a Call) -> Self {
        Self { id: &call.id, function: Function { name: &call.tool, arguments: ArgumentsText(call) } }
    }
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: ArgumentsText<'a>,
}
