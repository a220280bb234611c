//! Which failures are retried, and what people are told of the others.

use std::sync::Arc;
use std::time::Duration;

use serde_json::json;
use tokio::net::TcpSocket;

use super::mock::{KEY, Mock, Talk, finish, refusal, response, saying, settings_at, stream};
use crate::model::connection::Connection;
use crate::model::failure::{Failure, retry_after};
use crate::model::{Model, ModelError, Settings};

#[tokio::test]
async fn passing_failures_are_retried_a_bounded_number_of_times() {
    let busy = |status| refusal(status, json!({ "message": "Busy." }));
    let responses =
        [408, 429, 500, 529].map(busy).into_iter().chain([saying("Back.")]).chain([503; 7].map(busy));
    let mock = Mock::playing(responses).await;
    let mut talk = mock.chat();
    assert_eq!(talk.ask().await.unwrap().text(), "Back.");
    assert_eq!(talk.shown[3], "retry 4: the model's provider failed: 529 Busy");
    assert_eq!(talk.error().await, "the model's provider failed: 503 Busy; try again later");
    assert_eq!(mock.heard().len(), 12);
}

#[test]
fn the_wait_is_the_one_that_the_provider_asks_for() {
    let wait = |body: &str, header| Failure::in_response(429, body, retry_after(header)).patience(1);
    assert_eq!(wait("", "7"), Some(Duration::from_secs(7)));
    assert_eq!(
        wait(r#"[{"error":{"details":[{"retryDelay":"34s"}]}}]"#, "-1"),
        Some(Duration::from_secs(34))
    );
    assert_eq!(wait("", "3600"), None);
    assert_eq!(wait("", "Fri, 01 Jan 2100 00:00:00 GMT"), None);
    assert!(Failure::cut().patience(1) < Failure::cut().patience(3));
}

#[tokio::test]
async fn lasting_failures_give_cause_and_fix_at_once() {
    let cases = [
        (
            refusal(401, json!({ "message": "Wrong key sk-te***89" })),
            "refused the key; set OPENAI_API_KEY to",
        ),
        (refusal(400, json!({ "details": [{ "reason": "API_KEY_INVALID" }] })), "refused the key"),
        (refusal(404, json!({ "message": "No such model." })), "404 No such model; check name (small)"),
        (refusal(429, json!({ "message": "Pay.", "code": "insufficient_quota" })), "429 Pay; check"),
        (response(429, "retry-after: 3600", ""), "try again in 60 minutes"),
        (response(200, "content-type: text/html", "<html>"), "not a stream of events; check name"),
        (response(307, "location: /elsewhere", ""), "307 Temporary Redirect; check name"),
        (stream([finish("content_filter")]), "declined to answer"),
    ];
    for (response, expected) in cases {
        let mock = Mock::playing([response]).await;
        let mut talk = mock.talk("openai", "small");
        let error = talk.error().await;
        assert!(error.contains(expected) && talk.shown.is_empty(), "{error}");
    }
}

#[tokio::test]
async fn a_refused_connection_names_the_address() {
    let bound_but_deaf = TcpSocket::new_v4().unwrap();
    bound_but_deaf.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = format!("http://{}", bound_but_deaf.local_addr().unwrap());
    let mut talk = Talk::new(settings_at(&address, "ollama", "small"));
    let error = talk.error().await;
    assert!(error.contains("refused") && error.contains(&address), "{error}");
    assert_eq!(talk.shown.len(), 2);
}

#[test]
fn an_untrusted_certificate_is_not_retried_and_names_the_setting() {
    let settings = settings_at("https://gateway.example", "openai", "small");
    for cause in ["invalid peer certificate: UnknownIssuer", "No CA certificates were loaded from the system"]
    {
        let failure = Failure::in_connecting(cause.to_owned());
        assert!(failure.patience(1).is_none() && failure.fix(&settings).contains("SSL_CERT_FILE"), "{cause}");
    }
}

#[tokio::test]
async fn a_missing_key_is_named_before_anything_is_sent() {
    let mock = Mock::playing([saying("Hello.")]).await;
    let settings = settings_at(&mock.address, "ollama", "small");
    let settings = Settings { api_key_env: Some("MODEL_KEY".to_owned()), ..settings };
    let mut talk = Talk { model: Model(Arc::new(Connection::new(settings, None))), ..mock.chat() };
    assert!(talk.error().await.contains("set MODEL_KEY") && mock.heard().is_empty());
}

#[tokio::test]
async fn an_echoed_key_is_never_shown() {
    let echo = json!({ "message": format!("Bad header\n\x1b[2J Bearer {KEY} {}", "é".repeat(5000)) });
    let mock = Mock::playing([refusal(500, echo.clone()), refusal(403, echo)]).await;
    let mut talk = mock.chat();
    for text in [talk.error().await, talk.shown.concat()] {
        assert!(
            text.contains("Bearer [key]") && !text.contains(['\n', '\x1b']) && text.len() < 500,
            "{text}"
        );
    }
    assert!(!format!("{:?}", talk.model).contains(KEY));
}

#[tokio::test]
async fn each_providers_overflow_is_recognised() {
    let llama = json!({ "code": 400, "type": "exceed_context_size_error",
                        "message": "request (5029 tokens) exceeds the available context size (2048 tokens)" });
    let openai =
        json!({ "code": "context_length_exceeded", "message": "Your input exceeds the context window" });
    let gemini =
        json!({ "message": "The input token count (9) exceeds the maximum number of tokens allowed (8)" });
    let stop =
        json!({ "type": "message_delta", "delta": { "stop_reason": "model_context_window_exceeded" } });
    let cases = [
        (
            "anthropic",
            refusal(400, json!({ "message": "prompt is too long: 213462 tokens > 200000 maximum" })),
        ),
        ("anthropic", stream([stop])),
        ("openai", stream([json!({ "type": "response.failed", "response": { "error": openai } })])),
        ("gemini", refusal(400, gemini)),
        ("openai-compatible", refusal(400, llama.clone())),
        ("openai-compatible", stream([]) + &format!("error: {llama}\n\n")),
        ("openai-compatible", response(413, "content-type: text/html", "<html>")),
    ];
    for (provider, response) in cases {
        let mock = Mock::playing([response.clone()]).await;
        assert_eq!(mock.talk(provider, "gpt-6").ask().await, Err(ModelError::Overflow), "{response}");
    }
}
