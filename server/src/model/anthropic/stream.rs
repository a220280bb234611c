//! The events of a messages stream. Blocks arrive one after another, and unknown events are to be skipped.

use countersign_store::chat::{Block, Usage};
use serde::Deserialize;
use serde_json::Value;

use crate::model::draft::{Draft, OpenCall, Stop};
use crate::model::failure::Failure;
use crate::model::protocol::Piece;

pub(super) fn read(data: &str, draft: &mut Draft<'_>) -> Result<(), Failure> {
    let event: Event = serde_json::from_str(data)?;
    if let Some(error) = event.error {
        return Err(Failure::in_stream(&error));
    }
    if let Some(counts) = event.usage.or(event.message.and_then(|message| message.usage)) {
        counts.update(&mut draft.usage);
    }
    if let Some(start) = &event.content_block {
        begin(start, draft);
    }
    for content in [event.content_block, event.delta].iter().flatten() {
        add(content, draft)?;
    }
    draft.closed |= event.kind.as_deref() == Some("message_stop");
    Ok(())
}

fn begin(start: &Content<'_>, draft: &mut Draft<'_>) {
    let owned = |piece: &Option<Piece<'_>>| piece.as_deref().unwrap_or_default().to_owned();
    match start.kind.as_deref() {
        Some("text") => draft.begin(Block::Text(String::new())),
        Some("thinking") => draft.begin(Block::Thinking { text: String::new(), signature: None }),
        Some("redacted_thinking") => draft.begin(Block::RedactedThinking(owned(&start.data))),
        Some("tool_use") => {
            // Gateways may send the arguments whole, where Anthropic sends an empty object.
            let whole =
                start.input.as_ref().filter(|input| input.as_object().is_some_and(|it| !it.is_empty()));
            let arguments = whole.map(Value::to_string).unwrap_or_default();
            draft.call(OpenCall { tool: owned(&start.name), arguments, ..OpenCall::default() });
        }
        _ => {}
    }
}

fn add(content: &Content<'_>, draft: &mut Draft<'_>) -> Result<(), Failure> {
    draft.text(content.text.as_deref().unwrap_or_default());
    draft.thinking(content.thinking.as_deref().unwrap_or_default());
    if let Some(piece) = content.signature.as_deref().filter(|piece| !piece.is_empty())
        && let Some(signature) = draft.signature()
    {
        signature.push_str(piece);
    }
    if let (Some(piece), Some(call)) = (&content.partial_json, draft.calls.last_mut()) {
        call.arguments.push_str(piece);
    }
    match content.stop_reason.as_deref() {
        None => {}
        Some("max_tokens") => draft.stop = Some(Stop::OutputLimit),
        Some("model_context_window_exceeded") => return Err(Failure::Overflow),
        Some(reason @ "refusal") => return Err(Failure::Declined(reason.to_owned())),
        Some(reason @ "schema_enforcement_failed") => return Err(Failure::ended_with(reason)),
        Some(_) => draft.stop = Some(Stop::Finished),
    }
    Ok(())
}

/// Flat, since serde would buffer a tagged enum before it reads it.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: Option<Piece<'a>>,
    message: Option<Start>,
    content_block: Option<Content<'a>>,
    delta: Option<Content<'a>>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Content<'a> {
    #[serde(rename = "type")]
    kind: Option<Piece<'a>>,
    text: Option<Piece<'a>>,
    thinking: Option<Piece<'a>>,
    signature: Option<Piece<'a>>,
    data: Option<Piece<'a>>,
    name: Option<Piece<'a>>,
    input: Option<Value>,
    partial_json: Option<Piece<'a>>,
    stop_reason: Option<Piece<'a>>,
}

#[derive(Deserialize)]
struct Counts {
    input_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    output_tokens: Option<u64>,
}

impl Counts {
    /// Counts are running totals, and a later event may leave some out.
    fn update(self, usage: &mut Usage) {
        let input = [self.input_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens];
        usage.input = usage.input.max(input.into_iter().flatten().fold(0, u64::saturating_add));
        usage.cached = usage.cached.max(self.cache_read_input_tokens.unwrap_or(0));
        usage.output = usage.output.max(self.output_tokens.unwrap_or(0));
    }
}
