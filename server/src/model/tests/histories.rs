//! Untidy histories and model names, and the requests that come of them.

use std::sync::Arc;

use countersign_store::chat::{Block, Call, CallId, Message, Reply};
use serde_json::{Value, json};

use crate::model::protocol::{Prompt, Protocol};
use crate::model::{Effort, Request, Settings};

fn written(provider: &str, name: &str, messages: Vec<Message>, effort: Option<Effort>) -> Value {
    let settings: Settings = serde_json::from_value(json!({ "provider": provider, "name": name })).unwrap();
    let messages = &Vec::from_iter(messages.into_iter().map(Arc::new));
    let prompt = Prompt::new(&settings, Request { system: "", tools: &[], messages, effort }, None);
    serde_json::from_slice(&(Protocol::of(&settings).write)(&prompt).unwrap()).unwrap()
}

fn untidy() -> Vec<Message> {
    let user = |text: &str| Message::User(text.to_owned());
    let reply = |blocks| Message::Assistant(Reply { blocks, ..Reply::default() });
    let result =
        |id: &str| Message::Result { call: CallId(id.to_owned()), text: String::new(), failed: false };
    let call = |id: &str, arguments| {
        Block::Call(Call { id: CallId(id.to_owned()), tool: "read".to_owned(), arguments, signature: None })
    };
    vec![
        result("compacted"),
        user("One."),
        reply(vec![Block::Thinking { text: "Hm.".to_owned(), signature: None }, Block::Text(" ".to_owned())]),
        user("\n"),
        user("Two."),
        reply(vec![call("a", json!("{oops")), call("b", json!({}))]),
        result("b"),
        user("Three."),
        reply(vec![Block::Text("Done.".to_owned())]),
    ]
}

#[test]
fn an_untidy_history_is_sent_in_strict_turns() {
    let call = |id, arguments| json!({ "type": "function", "id": id, "function": { "name": "read", "arguments": arguments } });
    let expected = json!([
        { "role": "user", "content": "One.\n\nTwo." },
        { "role": "assistant", "content": "", "tool_calls": [call("a", r#"{"invalid_json":"{oops"}"#), call("b", "{}")] },
        { "role": "tool", "tool_call_id": "a", "content": "Interrupted; it may have partly run." },
        { "role": "tool", "tool_call_id": "b", "content": "(no output)" },
        { "role": "user", "content": "Three." },
        { "role": "assistant", "content": "Done." },
        { "role": "user", "content": "Continue." },
    ]);
    assert_eq!(written("ollama", "small", untidy(), None)["messages"], expected);
}

#[test]
fn words_after_results_go_where_each_provider_wants_them() {
    let each = |list: &Value, field: &str| {
        Vec::from_iter(list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap())).join(" ")
    };
    let anthropic = written("anthropic", "any", untidy(), None);
    assert_eq!(each(&anthropic["messages"][2]["content"], "type"), "tool_result tool_result text");
    let gemini = written("gemini", "any", untidy(), None);
    assert_eq!(each(&gemini["contents"], "role"), "user model user user model user");
    let mistral = written("ollama", "devstral", untidy(), None);
    assert_eq!(each(&mistral["messages"], "role"), "user assistant tool tool assistant user assistant user");
}

#[test]
fn openais_newer_models_hear_which_of_their_words_were_final() {
    let call =
        Call { id: CallId("a".to_owned()), tool: "read".to_owned(), arguments: json!({}), signature: None };
    let phases = |name| {
        let text = Block::Text("Well.".to_owned());
        let replies = [vec![text.clone(), Block::Call(call.clone())], vec![text]];
        let history = replies.map(|blocks| Message::Assistant(Reply { blocks, ..Reply::default() }));
        let body = written("openai", name, history.into(), None);
        body["input"]
            .as_array()
            .unwrap()
            .iter()
            .filter_map(|item| item.get("phase").cloned())
            .collect::<Vec<_>>()
    };
    assert_eq!(phases("gpt-6.1-sol"), ["commentary", "final_answer"]);
    assert!(phases("gpt-4o").is_empty());
}

#[test]
fn effort_is_put_as_each_model_takes_it() {
    let cases = [
        ("anthropic", "claude-opus-5-5", "/output_config/effort", json!("max")),
        (
            "anthropic",
            "claude-opus-5-5",
            "/thinking/block_binding/prefix_mismatch_behavior",
            json!("drop_block"),
        ),
        ("anthropic", "claude-sonnet-4-20250514", "/thinking/budget_tokens", json!(24_000)),
        ("gemini", "gemini-2.5-pro", "/generationConfig/thinkingConfig/thinkingBudget", json!(24_576)),
        ("gemini", "gemini-flash-latest", "/generationConfig/thinkingConfig/thinkingLevel", json!("high")),
        ("gemini", "gemma-3-27b-it", "/generationConfig/thinkingConfig", Value::Null),
        ("openai", "gpt-5", "/reasoning/effort", json!("high")),
        ("openai", "gpt-4o-2024-08-06", "/reasoning", Value::Null),
        ("ollama", "small", "/reasoning_effort", json!("high")),
    ];
    for (provider, name, path, expected) in cases {
        let body = written(provider, name, Vec::new(), Some(Effort::Max));
        assert_eq!(body.pointer(path).unwrap_or(&Value::Null), &expected, "{name}");
    }
}
