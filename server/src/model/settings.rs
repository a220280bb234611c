//! One `[model]` table, checked and with its defaults filled in.

use std::num::NonZeroU64;

use reqwest::Url;
use serde::Deserialize;

use super::{Effort, Provider};

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Table")]
pub struct Settings {
    pub provider: Provider,
    pub name: String,
    /// Includes the version, and has no last slash.
    pub base_url: String,
    pub api_key_env: Option<String>,
    pub context_tokens: u64,
    pub effort: Option<Effort>,
    pub max_output_tokens: Option<u64>,
    /// How long the provider may send nothing before it is asked again.
    pub silence_seconds: u64,
}

impl Settings {
    /// The first provider whose usual key variable is set, with its default model.
    pub fn from_environment() -> Option<Self> {
        Self::first_with_key(|name| variable(name).is_some())
    }

    pub(super) fn first_with_key(is_set: impl Fn(&str) -> bool) -> Option<Self> {
        let provider = Provider::HOSTED.into_iter().find(|each| each.key_variable().is_some_and(&is_set))?;
        Some(Self::new(provider, provider.model()?, provider.base_url()?))
    }

    pub(super) fn new(provider: Provider, name: &str, base_url: &str) -> Self {
        Self {
            provider,
            name: name.to_owned(),
            base_url: base_url.to_owned(),
            api_key_env: None,
            context_tokens: provider.context_tokens(),
            effort: None,
            max_output_tokens: None,
            silence_seconds: 300,
        }
    }

    /// The environment variable that holds this model's key.
    pub fn key_variable(&self) -> Option<&str> {
        self.api_key_env.as_deref().or(self.provider.key_variable())
    }

    /// The environment variable that names a proxy for this model.
    pub(super) fn proxy_variable(&self) -> Option<&'static str> {
        let mut names = ["HTTPS_PROXY", "https_proxy", "ALL_PROXY", "all_proxy"].into_iter();
        names.find(|name| self.base_url.starts_with("https:") && variable(name).is_some())
    }

    /// Whether requests go where the provider usually is, and not to a gateway.
    pub(super) fn is_direct(&self) -> bool {
        self.provider.base_url() == Some(&self.base_url)
    }

    /// The version in a name such as `claude-opus-4-6` or `gemini-2.5-pro`. A date is not a version.
    pub(super) fn version_of(&self, family: &str) -> Option<(u8, u8)> {
        let (_, rest) = self.name.split_once(family)?;
        let digits = rest.trim_start_matches(|character: char| !character.is_ascii_digit());
        let mut numbers = digits.split(['-', '.', '@']).map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
    }
}

/// A variable's value, unless it is blank. Keys are often saved with a line end.
pub(super) fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Table {
    provider: Provider,
    name: Option<String>,
    base_url: Option<String>,
    api_key_env: Option<String>,
    context_tokens: Option<NonZeroU64>,
    effort: Option<Effort>,
    max_output_tokens: Option<NonZeroU64>,
    silence_seconds: Option<NonZeroU64>,
}

impl TryFrom<Table> for Settings {
    type Error = String;

    fn try_from(table: Table) -> Result<Self, String> {
        let provider = table.provider;
        let name = table.name.as_deref().map(str::trim).filter(|name| !name.is_empty()).or(provider.model());
        let name = name.ok_or_else(|| format!("provider {provider} needs name, the model to ask for"))?;
        let base_url = table.base_url.as_deref().or(provider.base_url());
        let base_url =
            base_url.ok_or_else(|| format!("provider {provider} needs base_url, {URL_EXAMPLE}"))?;
        if table.api_key_env.as_deref().is_some_and(|text| !is_variable_name(text)) {
            return Err("api_key_env takes the name of an environment variable, such as MODEL_KEY; \
                        put the key itself in that variable"
                .to_owned());
        }
        let usual = Self::new(provider, name, &checked_url(base_url)?);
        Ok(Self {
            api_key_env: table.api_key_env,
            context_tokens: table.context_tokens.map_or(usual.context_tokens, NonZeroU64::get),
            effort: table.effort,
            max_output_tokens: table.max_output_tokens.map(NonZeroU64::get),
            silence_seconds: table.silence_seconds.map_or(usual.silence_seconds, NonZeroU64::get),
            ..usual
        })
    }
}

const URL_EXAMPLE: &str = "such as http://127.0.0.1:8080/v1";

/// Errors show the URL, so it may hold nothing secret.
fn checked_url(text: &str) -> Result<String, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let url = url.ok_or_else(|| format!("base_url must be an http or https address, {URL_EXAMPLE}"))?;
    if url.authority().contains('@') || url.query().is_some() || url.fragment().is_some() {
        return Err("base_url takes no login, query or fragment; name a key with api_key_env".to_owned());
    }
    Ok(url.as_str().trim_end_matches('/').to_owned())
}

/// Many keys would be legal names, but they mix cases or run on for longer than any word.
fn is_variable_name(text: &str) -> bool {
    let is_word = |word: &str| word.len() <= 20 && word.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let mixes_cases = text.contains(char::is_lowercase) && text.contains(char::is_uppercase);
    text.starts_with(|first: char| !first.is_ascii_digit()) && text.split('_').all(is_word) && !mixes_cases
}
