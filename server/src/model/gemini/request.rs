//! The body of a `streamGenerateContent` request.

use std::borrow::Cow;

use countersign_store::chat::{Block, CallId, Reply};
use serde::Serialize;
use serde_json::{Value, json};

use crate::model::history::{self, Answered, Turn};
use crate::model::protocol::Prompt;
use crate::model::{Effort, ToolSpec};

/// A reply's first call must be signed. This is the documented stand-in for a call from elsewhere.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub(super) fn write(prompt: &Prompt<'_>) -> serde_json::Result<Vec<u8>> {
    let mut contents = Vec::new();
    for turn in &prompt.turns {
        match turn {
            Turn::Assistant { reply, signed } => contents.push(Content::replayed(reply, *signed)),
            // The turn after calls must hold their results and nothing else.
            Turn::User { results, texts } => contents.extend([
                Content::of_user(results.iter().map(Data::result)),
                Content::of_user(texts.iter().copied().map(Data::Text)),
            ]),
        }
    }
    contents.retain(|content| !content.parts.is_empty());
    let function_declarations: Vec<_> = prompt.tools.iter().map(Declaration::new).collect();
    serde_json::to_vec(&Body {
        generation_config: generation_config(prompt),
        system_instruction: prompt.system.map(|text| Content::of_user([Data::Text(text)])),
        tools: (!prompt.tools.is_empty()).then_some([Tools { function_declarations }]),
        contents,
    })
}

fn generation_config(prompt: &Prompt<'_>) -> Value {
    let Prompt { settings, effort, .. } = prompt;
    let mut config = json!({});
    if let Some(limit) = settings.max_output_tokens {
        config["maxOutputTokens"] = limit.into();
    }
    // An alias such as `gemini-flash-latest` has no version, and is a recent model.
    let version = settings.version_of("gemini").or(settings.name.contains("gemini").then_some((3, 0)));
    if version >= Some((2, 5)) {
        config["thinkingConfig"] = match *effort {
            None => json!({}),
            Some(effort) if version < Some((3, 0)) => json!({ "thinkingBudget": effort.budget() }),
            Some(effort) => json!({ "thinkingLevel": effort.min(Effort::High) }),
        };
        config["thinkingConfig"]["includeThoughts"] = true.into();
    }
    config
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Body<'a> {
    generation_config: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_instruction: Option<Content<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tools: Option<[Tools<'a>; 1]>,
    contents: Vec<Content<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Tools<'a> {
    function_declarations: Vec<Declaration<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Declaration<'a> {
    name: &'a str,
    description: &'a str,
    /// Plain `parameters` takes only a subset of JSON Schema.
    parameters_json_schema: &'a Value,
}

impl<'a> Declaration<'a> {
    fn new(tool: &'a ToolSpec) -> Self {
        Self { name: &tool.name, description: &tool.description, parameters_json_schema: &tool.parameters }
    }
}

#[derive(Serialize)]
struct Content<'a> {
    role: &'static str,
    parts: Vec<Part<'a>>,
}

impl<'a> Content<'a> {
    fn of_user(data: impl IntoIterator<Item = Data<'a>>) -> Self {
        let parts = data.into_iter().map(|data| Part { data, thought_signature: None });
        Self { role: "user", parts: parts.collect() }
    }

    fn replayed(reply: &'a Reply, signed: bool) -> Self {
        let mut stand_in = Some(UNSIGNED);
        let parts = reply.blocks.iter().filter_map(|block| match block {
            Block::Text(text) => {
                Some(Part { data: Data::Text(history::said(text)?), thought_signature: None })
            }
            Block::Thinking { .. } | Block::RedactedThinking(_) => None,
            Block::Call(call) => Some(Part {
                data: Data::FunctionCall { id: &call.id, name: &call.tool, args: history::arguments(call) },
                thought_signature: call.signature.as_deref().filter(|_| signed).or(stand_in.take()),
            }),
        });
        Self { role: "model", parts: parts.collect() }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Part<'a> {
    #[serde(flatten)]
    data: Data<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thought_signature: Option<&'a str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Data<'a> {
    Text(&'a str),
    FunctionCall { id: &'a CallId, name: &'a str, args: Cow<'a, Value> },
    FunctionResponse { id: &'a CallId, name: &'a str, response: Outcome<'a> },
}

impl<'a> Data<'a> {
    fn result(&Answered { call, text, failed }: &Answered<'a>) -> Self {
        let response = if failed { Outcome::Error(text) } else { Outcome::Output(text) };
        Self::FunctionResponse { id: &call.id, name: &call.tool, response }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Outcome<'a> {
    Output(&'a str),
    Error(&'a str),
}
