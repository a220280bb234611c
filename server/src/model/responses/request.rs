//! The body of a responses request. OpenAI stores nothing, so reasoning travels with the history, encrypted.

use countersign_store::chat::{Block, CallId};
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::history::{self, ArgumentsText, Turn};
use crate::model::protocol::Prompt;
use crate::model::{Effort, ToolSpec};

const PHASES_SINCE: (u8, u8) = (5, 4);
const MAX_EFFORT_SINCE: (u8, u8) = (5, 6);

pub(super) fn write(prompt: &Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let Prompt { settings, .. } = prompt;
    let reasons = !settings.name.contains("gpt-3") && !settings.name.contains("gpt-4");
    let highest =
        if settings.version_of("gpt") >= Some(MAX_EFFORT_SINCE) { Effort::Max } else { Effort::High };
    let effort = prompt.effort.filter(|_| reasons).map(|effort| effort.min(highest));
    serde_json::to_vec(&Body {
        model: &settings.name,
        stream: true,
        store: false,
        include: if reasons { &["reasoning.encrypted_content"] } else { &[] },
        reasoning: effort.map(|effort| json!({ "effort": effort })),
        max_output_tokens: settings.max_output_tokens,
        instructions: prompt.system,
        tools: prompt.tools.iter().map(|spec| Tool { spec, strict: false }).collect(),
        input: items(&prompt.turns, settings.version_of("gpt") >= Some(PHASES_SINCE)),
    })
}

fn items<'a>(turns: &[Turn<'a>], has_phases: bool) -> Vec<Item<'a>> {
    let mut items = Vec::new();
    for turn in turns {
        match turn {
            Turn::Assistant { reply, signed } => {
                let phase = if reply.calls().next().is_some() { "commentary" } else { "final_answer" };
                let phase = has_phases.then_some(phase);
                items.extend(reply.blocks.iter().filter_map(|block| Item::replayed(block, *signed, phase)));
            }
            Turn::User { results, texts } => {
                let results = results.iter();
                items.extend(
                    results.map(|it| Item::FunctionCallOutput { call_id: &it.call.id, output: it.text }),
                );
                items.extend(texts.iter().map(|content| Item::Message {
                    role: "user",
                    content,
                    phase: None,
                }));
            }
        }
    }
    items
}

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    include: &'a [&'a str],
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    tools: Vec<Tool<'a>>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    #[serde(flatten)]
    spec: &'a ToolSpec,
    /// On by default, where it makes every optional argument required.
    strict: bool,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: &'a str,
        /// Without it, a model may take its remarks between calls for final answers, and stop early.
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'static str>,
    },
    /// With its id, it would be looked for among stored items.
    Reasoning {
        encrypted_content: &'a str,
        summary: [(); 0],
    },
    FunctionCall {
        call_id: &'a CallId,
        name: &'a str,
        arguments: ArgumentsText<'a>,
    },
    FunctionCallOutput {
        call_id: &'a CallId,
        output: &'a str,
    },
}

impl<'a> Item<'a> {
    fn replayed(block: &'a Block, signed: bool, phase: Option<&'static str>) -> Option<Self> {
        match block {
            Block::Text(text) => {
                Some(Self::Message { role: "assistant", content: history::said(text)?, phase })
            }
            Block::Thinking { .. } => None,
            Block::RedactedThinking(data) => {
                signed.then_some(Self::Reasoning { encrypted_content: data, summary: [] })
            }
            Block::Call(call) => Some(Self::FunctionCall {
                call_id: &call.id,
                name: &call.tool,
                arguments: ArgumentsText(call),
            }),
        }
    }
}
