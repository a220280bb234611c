//! A conversation put in the one shape that every provider accepts.

use std::borrow::Cow;
use std::sync::Arc;

use countersign_store::chat::{Block, Call, Message, Reply};
use serde::ser::{Error, Serialize, Serializer};
use serde_json::{Value, json};

/// Stands in where providers demand a word from the user.
const GO_ON: &str = "Continue.";

/// Turns alternate, and the first and the last are the user's. None is empty.
pub(super) enum Turn<'a> {
    /// One result for each call of the turn before, in call order, and then what people said.
    User { results: Vec<Answered<'a>>, texts: Vec<&'a str> },
    /// `signed` says that the reply's thinking and signatures still hold.
    Assistant { reply: &'a Reply, signed: bool },
}

pub(super) struct Answered<'a> {
    pub call: &'a Call,
    pub text: &'a str,
    pub failed: bool,
}

pub(super) fn turns<'a>(messages: &'a [Arc<Message>], prefix: Option<&str>) -> Vec<Turn<'a>> {
    let mut turns = Vec::with_capacity(messages.len() + 1);
    let (mut results, mut texts) = (Vec::<Answered>::new(), Vec::new());
    for message in messages {
        match &**message {
            Message::User(text) => texts.extend(said(text)),
            Message::Result { call, text, failed } => {
                if let Some(result) = results.iter_mut().find(|result| result.call.id == *call) {
                    (result.text, result.failed) = (said(text).unwrap_or("(no output)"), *failed);
                }
            }
            Message::Assistant(reply) if is_empty(reply) => {}
            Message::Assistant(reply) => {
                turns.push(user(results, texts));
                turns.push(Turn::Assistant { reply, signed: prefix == Some(&reply.prefix) });
                (results, texts) = (reply.calls().map(unanswered).collect(), Vec::new());
            }
        }
    }
    turns.push(user(results, texts));
    turns
}

fn user<'a>(results: Vec<Answered<'a>>, mut texts: Vec<&'a str>) -> Turn<'a> {
    if results.is_empty() && texts.is_empty() {
        texts.push(GO_ON);
    }
    Turn::User { results, texts }
}

fn unanswered(call: &Call) -> Answered<'_> {
    Answered { call, text: "Interrupted; it may have partly run.", failed: true }
}

fn is_empty(reply: &Reply) -> bool {
    reply.blocks.iter().all(|block| match block {
        Block::Text(text) => said(text).is_none(),
        Block::Thinking { .. } | Block::RedactedThinking(_) => true,
        Block::Call(_) => false,
    })
}

/// Providers refuse blank text.
pub(super) fn said(text: &str) -> Option<&str> {
    (!text.trim_start().is_empty()).then_some(text)
}

/// Providers take back only objects, so whatever else the model sent is wrapped in one.
pub(super) fn arguments(call: &Call) -> Cow<'_, Value> {
    match &call.arguments {
        object @ Value::Object(_) => Cow::Borrowed(object),
        other => Cow::Owned(json!({ "invalid_json": other })),
    }
}

/// The arguments as JSON inside a string, which is how OpenAI's protocols carry them.
pub(super) struct ArgumentsText<'a>(pub &'a Call);

impl Serialize for ArgumentsText<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&serde_json::to_string(&arguments(self.0)).map_err(S::Error::custom)?)
    }
}
