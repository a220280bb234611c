//! Streams as loose servers send them, and streams that end too soon.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::mock::{Mock, SILENCE, Talk, delta, finish, fragment, response, saying, settings_at, stream};
use crate::model::events::{Events, STREAM_LIMIT};
use crate::model::failure::Failure;
use crate::model::{ModelError, Settings};

fn call(index: Value, id: Value, arguments: Value) -> Value {
    fragment(json!({ "index": index, "id": id, "function": { "name": "read", "arguments": arguments } }))
}

fn numbered(index: u64, arguments: &str) -> Value {
    call(json!(index), json!(format!("call_{index}")), json!(arguments))
}

async fn arguments_in(events: impl IntoIterator<Item = Value>) -> Vec<Value> {
    let mock = Mock::playing([stream(events.into_iter().chain([finish("stop")]))]).await;
    let reply = mock.chat().ask().await.unwrap();
    let ids: HashSet<_> = reply.calls().map(|call| call.id.0.as_str()).collect();
    assert_eq!(ids.len(), reply.calls().count());
    assert!(ids.iter().all(|id| id.len() == 9 && id.chars().all(|each| each.is_ascii_alphanumeric())));
    reply.calls().map(|call| call.arguments.clone()).collect()
}

#[tokio::test]
async fn parallel_calls_stay_apart_however_they_are_labelled() {
    let labels = [
        json!([0, "x", 0, "y"]),
        json!([null, "x", null, "y"]),
        json!([0, "x", 1, "x"]),
        json!([0, "x", 0, "x"]),
        json!([0, "", 1, ""]),
        json!([null, null, null, null]),
    ];
    for label in labels {
        let first = call(label[0].clone(), label[1].clone(), json!(r#"{"n":1}"#));
        let second = call(label[2].clone(), label[3].clone(), json!(r#"{"n":2}"#));
        assert_eq!(arguments_in([first, second]).await, [json!({ "n": 1 }), json!({ "n": 2 })], "{label}");
    }
}

#[tokio::test]
async fn a_provider_that_gives_no_ids_is_sent_ours_with_each_call_and_its_result() {
    let calls = ["a", "b"].map(|path| call(Value::Null, Value::Null, json!({ "path": path })));
    let mock = Mock::playing([stream(calls.into_iter().chain([finish("stop")])), saying("Done.")]).await;
    let mut talk = mock.chat();
    let (_, ids) = talk.ask_and_run().await;
    talk.ask().await.unwrap();

    let messages = &mock.heard()[1].body["messages"];
    assert_ne!(ids[0], ids[1]);
    for (index, text) in ["in a", "in b"].into_iter().enumerate() {
        assert_eq!(messages[2]["tool_calls"][index]["id"], ids[index]);
        assert_eq!(
            messages[3 + index],
            json!({ "role": "tool", "tool_call_id": ids[index], "content": text })
        );
    }
}

#[tokio::test]
async fn interleaved_fragments_find_their_calls() {
    let rest = fragment(json!({ "index": 0, "function": { "arguments": "1}" } }));
    let events = [numbered(0, r#"{"n":"#), numbered(1, r#"{"n":"#), rest, numbered(1, "2}")];
    assert_eq!(arguments_in(events).await, [json!({ "n": 1 }), json!({ "n": 2 })]);
}

#[tokio::test]
async fn arguments_may_be_an_object_empty_null_or_not_json() {
    let sent = [json!({ "n": 1 }), json!(""), json!(null), json!("null"), json!("{oops")];
    let events = sent.into_iter().enumerate().map(|(index, sent)| call(json!(index), json!(null), sent));
    assert_eq!(
        arguments_in(events).await,
        [json!({ "n": 1 }), json!({}), json!({}), json!({}), json!("{oops")]
    );
}

#[tokio::test]
async fn comments_and_empty_choices_are_ordinary_and_missing_usage_is_estimated() {
    let text = delta(json!({ "content": "Twelve bytes", "tool_calls": null }));
    let body =
        format!(": waiting\n\ndata:\n\ndata: {{\"choices\":[]}}\n\nevent: x\ndata:{text}\n\ndata: [DONE]");
    let mock = Mock::playing([response(200, "content-type: text/event-stream", body)]).await;
    let reply = mock.chat().ask().await.unwrap();
    assert_eq!((reply.text().as_str(), reply.usage.output), ("Twelve bytes", 3));
    assert_eq!(reply.usage.input, mock.heard()[0].body.to_string().len().div_ceil(4) as u64);
}

#[test]
fn events_may_be_split_anywhere() {
    let (mut events, mut seen) = (Events::default(), Vec::new());
    for byte in "\u{feff}data: é\r\n\r\ndata: 語\r\r".bytes() {
        let keep = |data: &str| {
            seen.push(data.to_owned());
            Ok(())
        };
        events.feed(&[byte], keep).unwrap();
    }
    assert_eq!(seen, ["é", "語"]);
}

#[test]
fn an_endless_stream_is_refused() {
    let outcome = Events::default().feed(&vec![0; STREAM_LIMIT + 1], |_| Ok(()));
    assert!(matches!(outcome, Err(Failure::Endless)));
}

#[tokio::test]
async fn a_cut_stream_is_asked_for_again() {
    let half = || stream([delta(json!({ "content": "Half" })), numbered(0, r#"{"path": "a"#)]);
    let endings = ["", "data: {\"choi", "data: [DONE]\n\n", "data: {\"error\":\"overloaded\"}\n\n", SILENCE];
    let attempts = endings.map(|ending| async move {
        let mock = Mock::playing([half() + ending, saying("Whole.")]).await;
        let settings = settings_at(&mock.address, "ollama", "small");
        let mut talk =
            Talk::new(Settings { silence_seconds: if ending == SILENCE { 2 } else { 60 }, ..settings });
        let reply = talk.ask().await.unwrap();
        assert_eq!((reply.text().as_str(), reply.calls().count()), ("Whole.", 0));
        assert!(talk.shown[2].starts_with("retry 1: "), "{:?}", talk.shown);
    });
    futures_util::future::join_all(attempts).await;
}

#[tokio::test]
async fn in_every_protocol_a_call_counts_only_once_its_reply_has_ended_well() {
    let block = json!({ "type": "tool_use", "name": "read", "input": {} });
    let anthropic = vec![
        json!({ "type": "content_block_start", "content_block": block }),
        json!({ "type": "content_block_delta", "delta": { "partial_json": "{}" } }),
    ];
    let item = json!({ "type": "function_call", "call_id": "c", "name": "read", "arguments": "{}" });
    let openai = ["added", "done"]
        .map(|stage| json!({ "type": format!("response.output_item.{stage}"), "item": item }));
    let parts = json!([{ "functionCall": { "name": "read", "args": {} } }]);
    let gemini = vec![json!({ "candidates": [{ "content": { "parts": parts } }] })];
    let ends = |reason| json!({ "type": "response.incomplete", "response": { "incomplete_details": { "reason": reason } } });
    let stops = |reason| json!({ "delta": { "stop_reason": reason } });
    let finishes = |reason| json!({ "candidates": [{ "finishReason": reason }] });
    let cases = [
        ("anthropic", anthropic, stops("schema_enforcement_failed"), stops("tool_use")),
        (
            "openai",
            openai.into(),
            ends("reasoning_deadline_exceeded"),
            json!({ "type": "response.completed" }),
        ),
        ("gemini", gemini, finishes("MALFORMED_FUNCTION_CALL"), finishes("STOP")),
        ("ollama", vec![numbered(0, "{}")], finish("error"), finish("stop")),
    ];
    let attempts = cases.map(|(provider, call, badly, well)| async move {
        let endings = [None, Some(badly), Some(well)];
        let mock = Mock::playing(endings.map(|end| stream(call.iter().cloned().chain(end)))).await;
        let reply = mock.talk(provider, "gpt-6").ask().await.unwrap();
        assert_eq!((reply.calls().count(), mock.heard().len()), (1, 3), "{provider}");
    });
    futures_util::future::join_all(attempts).await;
}

#[tokio::test]
async fn the_output_limit_never_yields_a_cut_call() {
    let (whole, cut) = (numbered(0, r#"{"path":"a"}"#), numbered(1, r#"{"path":"#));
    let text = delta(json!({ "content": "First" }));
    let full = json!({ "usage": { "prompt_tokens": 127_000, "completion_tokens": 1000 } });
    let mock = Mock::playing([
        stream([whole, cut.clone(), finish("length")]),
        stream([text.clone(), finish("length")]),
        stream([text.clone(), numbered(0, ""), finish("length")]),
        stream([text, cut, finish("length"), full]),
    ])
    .await;
    let mut talk = mock.chat();
    let reply = talk.ask().await.unwrap();
    assert_eq!(Vec::from_iter(reply.calls().map(|call| call.argument("path"))), [Some("a")]);
    assert!(reply.text().contains("output limit"));
    assert!(talk.ask().await.unwrap().text().starts_with("First\n\n[The reply was cut"));
    assert!(talk.error().await.contains("raise max_output_tokens"));
    assert_eq!(talk.ask().await, Err(ModelError::Overflow));
}
