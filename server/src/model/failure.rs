//! What can go wrong with a request: whether to ask again, and what to tell people when not.

use std::time::Duration;

use serde_json::Value;

use super::Settings;
use super::draft::{CALL_LIMIT, REPLY_LIMIT};
use super::events::STREAM_LIMIT;

const RETRIES: u32 = 6;
/// A server that is not there is rarely there a moment later.
const CONNECTION_RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(120);

/// Providers share no code for a full context, only these words.
const OVERFLOW_WORDS: [&str; 13] = [
    "context length",
    "context_length_exceeded",
    "context limit",
    "context size",
    "context window",
    "exceeded model token limit",
    "input is too long",
    "input token count",
    "maximum prompt length",
    "prompt is too long",
    "prompt too long",
    "reduce the length of the messages",
    "request_too_large",
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("the conversation does not fit the model's context; compact it, or use a larger model")]
    Overflow,
    /// One line, with the cause and the fix.
    #[error("{0}")]
    Failed(String),
}

/// One attempt's failure. The provider's words in it may hold the key.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("the model's context is full")]
    Overflow,
    #[error("the model has no key")]
    NoKey,
    /// Without the provider's words, which may quote a part of the key.
    #[error("the model's provider refused the key")]
    WrongKey,
    #[error("cannot reach the model: {0}")]
    Unreachable(String),
    #[error("cannot trust the model's server: {0}")]
    Untrusted(String),
    #[error("the model was not found: {0}")]
    NotFound(String),
    #[error("the model's provider failed: {message}")]
    Passing { message: String, after: Option<Duration> },
    #[error("the model's provider refused its earlier thinking: {0}")]
    Signature(String),
    #[error("the model's provider refused the request: {0}")]
    Refused(String),
    #[error("the model declined to answer ({0})")]
    Declined(String),
    #[error("the model reached its output limit before it finished a tool call or an answer")]
    OutputLimit,
    #[error("the model's reply is over the limit of {} MiB ({} MiB as streamed) or {CALL_LIMIT} calls", REPLY_LIMIT >> 20, STREAM_LIMIT >> 20)]
    Endless,
}

impl Failure {
    pub fn passing(message: impl Into<String>) -> Self {
        Self::Passing { message: message.into(), after: None }
    }

    /// The TLS library's errors arrive wrapped, and only their words tell them apart.
    pub fn in_connecting(cause: String) -> Self {
        if cause.contains("certificate") {
            Self::Untrusted(cause.trim_start_matches("unexpected error: ").to_owned())
        } else {
            Self::Unreachable(cause)
        }
    }

    pub fn cut() -> Self {
        Self::passing("the reply broke off")
    }

    pub fn ended_with(reason: &str) -> Self {
        Self::passing(format!("the reply ended with {reason}"))
    }

    /// An error inside a stream, where the status is in the error if anywhere.
    pub fn in_stream(error: &Value) -> Self {
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = match error["type"].as_str().or(error["code"].as_str()) {
            Some("invalid_request_error" | "invalid_prompt") => 400,
            Some("authentication_error") => 401,
            _ => 500,
        };
        Self::reported(code.filter(|code| (400..600).contains(code)).unwrap_or(status), error, None)
    }

    pub fn in_response(status: u16, body: &str, after: Option<Duration>) -> Self {
        let body = serde_json::from_str(body).unwrap_or_else(|_| Value::from(body));
        let body = body.get(0).unwrap_or(&body);
        Self::reported(status, body.get("error").unwrap_or(body), after)
    }

    fn reported(status: u16, error: &Value, after: Option<Duration>) -> Self {
        let whole = error.to_string();
        let words = error["message"].as_str().or(error.as_str()).unwrap_or(&whole);
        let message = format!("{status} {words}");
        let whole = whole.to_lowercase();
        match status {
            401 => Self::WrongKey,
            400 if whole.contains("api_key_invalid") => Self::WrongKey,
            413 => Self::Overflow,
            429 if whole.contains("insufficient_quota") => Self::Refused(message),
            408 | 429 => Self::Passing { message, after: after.or_else(|| retry_delay(error)) },
            _ if OVERFLOW_WORDS.iter().any(|words| whole.contains(words)) => Self::Overflow,
            400 if whole.contains("signature") || whole.contains("encrypted") => Self::Signature(message),
            ..400 | 404 | 405 => Self::NotFound(message),
            500.. => Self::Passing { message, after },
            _ => Self::Refused(message),
        }
    }

    /// How long to wait after this many failed attempts, if another is worth making.
    pub fn patience(&self, attempts: u32) -> Option<Duration> {
        let (retries, asked) = match self {
            Self::Unreachable(_) => (CONNECTION_RETRIES, None),
            Self::Passing { after, .. } => (RETRIES, *after),
            _ => return None,
        };
        // The jitter keeps sessions that failed together from coming back together.
        let back_off = FIRST_WAIT.mul_f64(f64::from(attempts - 1).exp2() * rand::random_range(0.8..1.2));
        Some(asked.unwrap_or(back_off)).filter(|wait| attempts <= retries && *wait <= LONGEST_WAIT)
    }

    pub fn fix(&self, settings: &Settings) -> String {
        let Settings { name, base_url, .. } = settings;
        match self {
            Self::NoKey | Self::WrongKey => match settings.key_variable() {
                Some(variable) => format!("set {variable} to a valid key and restart the server"),
                None => "set api_key_env to the name of a variable that holds one".to_owned(),
            },
            Self::Unreachable(_) => match settings.proxy_variable() {
                Some(proxy) => format!("check {proxy} and NO_PROXY, and that a server runs at {base_url}"),
                None => format!("check that a server runs at {base_url}, or change base_url"),
            },
            Self::Untrusted(_) => format!(
                "check base_url ({base_url}), or install its CA's certificate, or name that file in SSL_CERT_FILE, and restart the server"
            ),
            Self::NotFound(_) => format!("check name ({name}) and base_url ({base_url})"),
            Self::Passing { after: Some(after), .. } if *after > LONGEST_WAIT => {
                format!("try again in {} minutes, as it asks", after.as_secs().div_ceil(60))
            }
            Self::Passing { .. } => "try again later".to_owned(),
            Self::Signature(_) | Self::Refused(_) => "check the model's settings and the account".to_owned(),
            Self::Declined(_) => "reword the request, or use another model".to_owned(),
            Self::OutputLimit => "ask for smaller steps, or raise max_output_tokens".to_owned(),
            Self::Overflow | Self::Endless => "ask for smaller steps".to_owned(),
        }
    }
}

impl From<serde_json::Error> for Failure {
    fn from(error: serde_json::Error) -> Self {
        Self::passing(format!("it sent an event that cannot be read ({error})"))
    }
}

/// Gemini puts its `Retry-After` in the body.
fn retry_delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str())?;
    seconds(delay.strip_suffix('s')?)
}

/// A number of seconds, or a date.
pub(super) fn retry_after(header: &str) -> Option<Duration> {
    seconds(header).or_else(|| {
        let date = jiff::fmt::rfc2822::parse(header).ok()?.timestamp();
        jiff::Timestamp::now().duration_until(date).try_into().ok()
    })
}

fn seconds(text: &str) -> Option<Duration> {
    Duration::try_from_secs_f64(text.trim().parse().ok()?).ok()
}
