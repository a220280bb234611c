//! The events of a responses stream. Text is read as it comes, calls and reasoning when they are done.

use countersign_store::chat::{Block, Usage};
use serde::Deserialize;
use serde_json::Value;

use crate::model::draft::{Draft, OpenCall, Stop};
use crate::model::failure::Failure;
use crate::model::protocol::Piece;

pub(super) fn read(data: &str, draft: &mut Draft<'_>) -> Result<(), Failure> {
    let Event { kind, delta, item, response } = serde_json::from_str(data)?;
    let text = |field: &str| item[field].as_str().unwrap_or_default().to_owned();
    match (&*kind, item["type"].as_str()) {
        ("response.output_text.delta" | "response.refusal.delta", _) => {
            draft.text(delta.as_deref().unwrap_or_default());
        }
        ("response.output_item.added", Some("message")) => draft.begin(Block::Text(String::new())),
        ("response.output_item.added", Some("function_call")) => {
            draft.call(OpenCall { id: Some(text("call_id")), tool: text("name"), ..OpenCall::default() });
        }
        ("response.output_item.done", Some("function_call")) => {
            let id = Some(text("call_id"));
            let call = draft.calls.iter_mut().rfind(|call| call.id == id).ok_or_else(Failure::cut)?;
            call.arguments = text("arguments");
        }
        ("response.output_item.done", Some("reasoning")) if item["encrypted_content"].is_string() => {
            draft.begin(Block::RedactedThinking(text("encrypted_content")));
        }
        ("response.completed" | "response.incomplete", _) => close(&response, draft)?,
        ("response.failed", _) => return Err(Failure::in_stream(&response["error"])),
        ("error", _) => {
            let event: Value = serde_json::from_str(data)?;
            return Err(Failure::in_stream(event.get("error").unwrap_or(&event)));
        }
        _ => {}
    }
    Ok(())
}

fn close(response: &Value, draft: &mut Draft<'_>) -> Result<(), Failure> {
    let count = |path: &str| response["usage"].pointer(path).and_then(Value::as_u64).unwrap_or(0);
    draft.usage = Usage {
        input: count("/input_tokens"),
        cached: count("/input_tokens_details/cached_tokens"),
        output: count("/output_tokens"),
    };
    draft.stop = Some(match response["incomplete_details"]["reason"].as_str() {
        None => Stop::Finished,
        Some("max_output_tokens" | "max_tokens") => Stop::OutputLimit,
        Some(reason @ "content_filter") => return Err(Failure::Declined(reason.to_owned())),
        Some(reason) => return Err(Failure::ended_with(reason)),
    });
    draft.closed = true;
    Ok(())
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: Piece<'a>,
    delta: Option<Piece<'a>>,
    #[serde(default)]
    item: Value,
    #[serde(default)]
    response: Value,
}
