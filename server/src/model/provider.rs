//! The providers, and what goes without saying for each.

use std::fmt;

use serde::{Deserialize, Serialize};

/// Where people usually keep their keys, in the order in which they are tried.
pub const KEY_VARIABLES: [&str; 3] = ["ANTHROPIC_API_KEY", "OPENAI_API_KEY", "GEMINI_API_KEY"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Provider {
    Anthropic,
    Openai,
    Gemini,
    Ollama,
    OpenaiCompatible,
}

impl Provider {
    pub(super) const HOSTED: [Self; 3] = [Self::Anthropic, Self::Openai, Self::Gemini];

    pub fn name(self) -> &'static str {
        match self {
            Self::Anthropic => "anthropic",
            Self::Openai => "openai",
            Self::Gemini => "gemini",
            Self::Ollama => "ollama",
            Self::OpenaiCompatible => "openai-compatible",
        }
    }

    pub(super) fn key_variable(self) -> Option<&'static str> {
        Self::HOSTED.into_iter().zip(KEY_VARIABLES).find_map(|(each, name)| (each == self).then_some(name))
    }

    pub(super) fn base_url(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("https://api.anthropic.com/v1"),
            Self::Openai => Some("https://api.openai.com/v1"),
            Self::Gemini => Some("https://generativelanguage.googleapis.com/v1beta"),
            Self::Ollama => Some("http://127.0.0.1:11434/v1"),
            Self::OpenaiCompatible => None,
        }
    }

    pub(super) fn model(self) -> Option<&'static str> {
        match self {
            Self::Anthropic => Some("claude-sonnet-5-5"),
            Self::Openai => Some("gpt-6.1-sol"),
            Self::Gemini => Some("gemini-flash-latest"),
            Self::Ollama | Self::OpenaiCompatible => None,
        }
    }

    pub(super) fn context_tokens(self) -> u64 {
        match self {
            Self::Anthropic => 200_000,
            Self::Openai => 272_000,
            Self::Gemini => 1_000_000,
            Self::Ollama => 32_768,
            Self::OpenaiCompatible => 128_000,
        }
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}
