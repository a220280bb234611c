//! What the wire protocols have in common, and which one a model speaks.

use std::borrow::Cow;
use std::ops::Deref;

use serde::Deserialize;

use super::draft::Draft;
use super::failure::Failure;
use super::history::{self, Turn};
use super::{Effort, Provider, Request, Settings, ToolSpec, anthropic, chat, gemini, responses};

/// From this version on, OpenAI's models refuse to reason with tools in chat completions.
const RESPONSES_SINCE: (u8, u8) = (5, 4);

pub(super) struct Protocol {
    /// What follows the base URL.
    pub path: fn(&Settings) -> String,
    /// The header that carries the key, and what goes before the key in it.
    pub key_header: (&'static str, &'static str),
    pub headers: fn(&Settings) -> &'static [(&'static str, &'static str)],
    pub write: fn(&Prompt<'_>) -> serde_json::Result<Vec<u8>>,
    /// Adds the data of one event to the reply.
    pub read: fn(&str, &mut Draft<'_>) -> Result<(), Failure>,
}

impl Protocol {
    pub fn of(settings: &Settings) -> &'static Self {
        match settings.provider {
            Provider::Anthropic => &anthropic::PROTOCOL,
            Provider::Gemini => &gemini::PROTOCOL,
            Provider::Openai
                if settings.is_direct() || settings.version_of("gpt") >= Some(RESPONSES_SINCE) =>
            {
                &responses::PROTOCOL
            }
            Provider::Openai | Provider::Ollama | Provider::OpenaiCompatible => &chat::PROTOCOL,
        }
    }
}

/// A request, ready to be written in any protocol.
pub(super) struct Prompt<'a> {
    pub settings: &'a Settings,
    pub system: Option<&'a str>,
    pub tools: &'a [ToolSpec],
    pub turns: Vec<Turn<'a>>,
    pub effort: Option<Effort>,
}

impl<'a> Prompt<'a> {
    /// Only replies made under `prefix` keep their thinking.
    pub fn new(settings: &'a Settings, request: Request<'a>, prefix: Option<&str>) -> Self {
        Self {
            settings,
            system: history::said(request.system),
            tools: request.tools,
            turns: history::turns(request.messages, prefix),
            effort: request.effort.or(settings.effort),
        }
    }
}

/// A string in an event, borrowed unless it has escapes. Serde would copy an `Option<Cow>` every time.
#[derive(Deserialize)]
pub(super) struct Piece<'a>(#[serde(borrow)] Cow<'a, str>);

impl Deref for Piece<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}
