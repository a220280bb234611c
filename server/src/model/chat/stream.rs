//! The chunks of a chat completions stream, as loosely as servers send them.

use countersign_store::chat::Usage;
use serde::Deserialize;
use serde_json::Value;

use super::{REASONING, REASONING_CONTENT};
use crate::model::draft::{Draft, OpenCall, Stop};
use crate::model::failure::Failure;
use crate::model::protocol::Piece;

pub(super) fn read(data: &str, draft: &mut Draft<'_>) -> Result<(), Failure> {
    if data == "[DONE]" {
        // Some servers give no finish reason, and some proxies end a broken stream like a whole one.
        draft.stop = draft.stop.or(draft.calls.iter().all(OpenCall::is_whole).then_some(Stop::Finished));
        draft.closed = true;
        return Ok(());
    }
    let chunk: Chunk = serde_json::from_str(data)?;
    if let Some(error) = chunk.error {
        return Err(Failure::in_stream(&error));
    }
    if let Some(counts) = chunk.usage {
        draft.usage = counts.into();
    }
    for choice in chunk.choices.into_iter().flatten() {
        if let Some(delta) = choice.delta {
            add(delta, draft);
        }
        match choice.finish_reason.as_deref() {
            None | Some("") => {}
            Some("length") => draft.stop = Some(Stop::OutputLimit),
            Some("model_length") => return Err(Failure::Overflow),
            Some(reason @ "content_filter") => return Err(Failure::Declined(reason.to_owned())),
            Some("error" | "abort" | "insufficient_system_resource") => return Err(Failure::cut()),
            Some(_) => draft.stop = Some(Stop::Finished),
        }
    }
    Ok(())
}

fn add(delta: Delta<'_>, draft: &mut Draft<'_>) {
    let thinking = [(REASONING_CONTENT, delta.reasoning_content), (REASONING, delta.reasoning)];
    let mut thinking = thinking.into_iter().filter_map(|(field, piece)| Some((field, piece?)));
    if let Some((field, piece)) = thinking.find(|(_, piece)| !piece.is_empty()) {
        draft.thinking(&piece);
        if let Some(signature) = draft.signature() {
            field.clone_into(signature);
        }
    }
    for piece in [delta.content, delta.refusal].iter().flatten() {
        draft.text(piece);
    }
    for fragment in delta.tool_calls.into_iter().flatten() {
        add_to_call(fragment, draft);
    }
}

/// Neither the index nor the id can be trusted alone: servers leave out, repeat and reuse both.
fn add_to_call(fragment: Fragment<'_>, draft: &mut Draft<'_>) {
    let Fragment { index, id, function } = fragment;
    let Function { name, arguments } = function.unwrap_or_default();
    let id = id.as_deref().filter(|id| !id.is_empty());
    let name = name.as_deref().unwrap_or_default();
    let arguments = match arguments {
        Value::String(text) => text,
        Value::Null => String::new(),
        other => other.to_string(),
    };
    let matches = |call: &&mut OpenCall| {
        (index.is_none() || call.index == index) && (id.is_none() || call.id.as_deref() == id)
    };
    let begins_again = |call: &OpenCall| !name.is_empty() && !arguments.is_empty() && call.is_whole();
    match draft.calls.iter_mut().rfind(matches).filter(|call| !begins_again(call)) {
        Some(call) => {
            call.arguments.push_str(&arguments);
            if call.tool.is_empty() {
                name.clone_into(&mut call.tool);
            }
        }
        None => {
            let (id, tool) = (id.map(str::to_owned), name.to_owned());
            draft.call(OpenCall { index, id, tool, arguments, ..OpenCall::default() });
        }
    }
}

#[derive(Deserialize)]
struct Chunk<'a> {
    #[serde(borrow)]
    choices: Option<Vec<Choice<'a>>>,
    usage: Option<Counts>,
    error: Option<Value>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Choice<'a> {
    delta: Option<Delta<'a>>,
    finish_reason: Option<Piece<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Delta<'a> {
    content: Option<Piece<'a>>,
    refusal: Option<Piece<'a>>,
    reasoning: Option<Piece<'a>>,
    reasoning_content: Option<Piece<'a>>,
    tool_calls: Option<Vec<Fragment<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Fragment<'a> {
    index: Option<u64>,
    id: Option<Piece<'a>>,
    function: Option<Function<'a>>,
}

#[derive(Default, Deserialize)]
struct Function<'a> {
    #[serde(borrow)]
    name: Option<Piece<'a>>,
    #[serde(default)]
    arguments: Value,
}

#[derive(Deserialize)]
struct Counts {
    prompt_tokens: Option<u64>,
    completion_tokens: Option<u64>,
    prompt_tokens_details: Option<Details>,
}

#[derive(Deserialize)]
struct Details {
    cached_tokens: Option<u64>,
}

impl From<Counts> for Usage {
    fn from(counts: Counts) -> Self {
        Self {
            input: counts.prompt_tokens.unwrap_or(0),
            cached: counts.prompt_tokens_details.and_then(|details| details.cached_tokens).unwrap_or(0),
            output: counts.completion_tokens.unwrap_or(0),
        }
    }
}
