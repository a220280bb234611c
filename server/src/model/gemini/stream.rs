//! The chunks of a `streamGenerateContent` stream. Calls arrive whole, and the finish reason comes last.

use countersign_store::chat::Usage;
use serde::Deserialize;
use serde_json::Value;

use crate::model::draft::{Draft, OpenCall, Stop};
use crate::model::failure::Failure;
use crate::model::protocol::Piece;

pub(super) fn read(data: &str, draft: &mut Draft<'_>) -> Result<(), Failure> {
    let chunk: Chunk = serde_json::from_str(data)?;
    if let Some(error) = chunk.error {
        return Err(Failure::in_stream(&error));
    }
    if let Some(reason) = chunk.prompt_feedback["blockReason"].as_str() {
        return Err(Failure::Declined(reason.to_owned()));
    }
    if let Some(counts) = chunk.usage_metadata {
        draft.usage = counts.into();
    }
    for candidate in chunk.candidates {
        candidate.content.parts.into_iter().for_each(|part| add(part, draft));
        match candidate.finish_reason.as_deref() {
            None | Some("FINISH_REASON_UNSPECIFIED") => {}
            Some("STOP") => draft.stop = Some(Stop::Finished),
            Some("MAX_TOKENS") => draft.stop = Some(Stop::OutputLimit),
            Some(
                reason
                @ ("MALFORMED_FUNCTION_CALL" | "MALFORMED_RESPONSE" | "UNEXPECTED_TOOL_CALL" | "OTHER"),
            ) => {
                return Err(Failure::ended_with(reason));
            }
            Some(reason) => return Err(Failure::Declined(reason.to_owned())),
        }
    }
    Ok(())
}

fn add(part: Part<'_>, draft: &mut Draft<'_>) {
    match (part.function_call, part.text) {
        (Some(FunctionCall { name, args }), _) => draft.call(OpenCall {
            tool: name,
            arguments: args.to_string(),
            signature: part.thought_signature,
            ..OpenCall::default()
        }),
        (None, Some(text)) if part.thought => draft.thinking(&text),
        (None, Some(text)) => draft.text(&text),
        (None, None) => {}
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Chunk<'a> {
    #[serde(borrow)]
    candidates: Vec<Candidate<'a>>,
    prompt_feedback: Value,
    usage_metadata: Option<Counts>,
    error: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Candidate<'a> {
    content: Content<'a>,
    finish_reason: Option<Piece<'a>>,
}

#[derive(Default, Deserialize)]
struct Content<'a> {
    #[serde(default, borrow)]
    parts: Vec<Part<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part<'a> {
    #[serde(borrow)]
    text: Option<Piece<'a>>,
    thought: bool,
    thought_signature: Option<String>,
    function_call: Option<FunctionCall>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FunctionCall {
    name: String,
    args: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Counts {
    prompt_token_count: u64,
    cached_content_token_count: u64,
    candidates_token_count: u64,
    thoughts_token_count: u64,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        Self {
            input: counts.prompt_token_count,
            cached: counts.cached_content_token_count,
            output: counts.candidates_token_count.saturating_add(counts.thoughts_token_count),
        }
    }
}
