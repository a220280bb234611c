//! Thinking, a tool call, its result and the answer, in each provider's own wire format.

use countersign_store::chat::Usage;
use serde_json::{Value, json};

use super::mock::{KEY, Mock, delta, finish, fragment, refusal, saying, stream};
use crate::model::Effort;

const USAGE: Usage = Usage { input: 100, cached: 60, output: 20 };

#[tokio::test]
async fn chat_completions_carry_a_tool_round_trip() {
    for (provider, field) in
        [("openai-compatible", "reasoning_content"), ("ollama", "reasoning"), ("openai", "reasoning")]
    {
        let usage = json!({ "prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": { "cached_tokens": 60 } });
        let calling = stream([
            delta(json!({ "role": "assistant", "content": null, field: "Hm." })),
            delta(json!({ "content": "Looking." })),
            fragment(json!({ "index": 0, "id": "call_1", "function": { "name": "read", "arguments": "" } })),
            fragment(json!({ "index": 0, "function": { "arguments": "{\"path\":" } })),
            fragment(json!({ "index": 0, "function": { "arguments": "\"a\"}" } })),
            finish("tool_calls"),
            json!({ "choices": [], "usage": usage }),
        ]);
        let mock = Mock::playing([calling, saying("Done.")]).await;
        let mut talk = mock.talk(provider, "small");
        let (reply, ids) = talk.ask_and_run().await;
        assert_eq!((reply.usage, talk.ask().await.unwrap().text()), (USAGE, "Done.".to_owned()));
        assert_eq!(talk.shown, ["(Hm.)", "Looking.", "read()", "Done."]);

        let heard = &mock.heard()[1];
        assert!(heard.head.starts_with("POST /v1/chat/completions "));
        assert!(heard.head.contains(&format!("authorization: Bearer {KEY}")));
        let function = json!({ "name": "read", "arguments": r#"{"path":"a"}"# });
        let tool = json!({ "name": "read", "description": "Reads.", "parameters": { "type": "object" } });
        let expected = json!({
            "model": "small", "stream": true, "stream_options": { "include_usage": true },
            "tools": [{ "type": "function", "function": tool }],
            "messages": [
                { "role": "system", "content": "Be brief." },
                { "role": "user", "content": "Read a." },
                { "role": "assistant", "content": "Looking.", field: "Hm.",
                  "tool_calls": [{ "type": "function", "id": ids[0], "function": function }] },
                { "role": "tool", "tool_call_id": ids[0], "content": "in a" },
            ],
        });
        assert_eq!(heard.body, expected);
    }
}

#[tokio::test]
async fn openai_responses_carry_a_tool_round_trip() {
    let item =
        |stage: &str, item: Value| json!({ "type": format!("response.output_item.{stage}"), "item": item });
    let call = |arguments| json!({ "type": "function_call", "call_id": "c", "name": "read", "arguments": arguments });
    let usage =
        json!({ "input_tokens": 100, "output_tokens": 20, "input_tokens_details": { "cached_tokens": 60 } });
    let completed =
        json!({ "type": "response.completed", "response": { "incomplete_details": null, "usage": usage } });
    let calling = stream([
        json!({ "type": "response.created", "response": { "usage": null } }),
        item(
            "done",
            json!({ "type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed" }),
        ),
        item("added", call("")),
        json!({ "type": "response.function_call_arguments.delta", "delta": r#"{"path":"a"}"# }),
        item("done", call(r#"{"path":"a"}"#)),
        completed.clone(),
    ]);
    let text = json!({ "type": "response.output_text.delta", "delta": "Done." });
    let mock =
        Mock::playing([calling, stream([item("added", json!({ "type": "message" })), text, completed])])
            .await;
    let mut talk = mock.talk("openai", "gpt-6.1-sol");
    talk.effort = Some(Effort::Max);
    let (reply, ids) = talk.ask_and_run().await;
    assert_eq!((reply.usage, talk.ask().await.unwrap().text()), (USAGE, "Done.".to_owned()));

    let heard = &mock.heard()[1];
    assert!(heard.head.starts_with("POST /v1/responses "));
    let expected = json!({
        "model": "gpt-6.1-sol", "stream": true, "store": false, "instructions": "Be brief.",
        "include": ["reasoning.encrypted_content"], "reasoning": { "effort": "max" },
        "tools": [{ "type": "function", "name": "read", "description": "Reads.",
                    "parameters": { "type": "object" }, "strict": false }],
        "input": [
            { "type": "message", "role": "user", "content": "Read a." },
            { "type": "reasoning", "encrypted_content": "sealed", "summary": [] },
            { "type": "function_call", "call_id": ids[0], "name": "read", "arguments": r#"{"path":"a"}"# },
            { "type": "function_call_output", "call_id": ids[0], "output": "in a" },
        ],
    });
    assert_eq!(heard.body, expected);
}

fn anthropic_calling() -> String {
    let start = |block: Value| json!({ "type": "content_block_start", "content_block": block });
    let delta = |delta: Value| json!({ "type": "content_block_delta", "delta": delta });
    let usage =
        json!({ "input_tokens": 10, "cache_creation_input_tokens": 30, "cache_read_input_tokens": 60 });
    stream([
        json!({ "type": "message_start", "message": { "content": [], "usage": usage } }),
        json!({ "type": "ping" }),
        start(json!({ "type": "thinking", "thinking": "", "signature": "" })),
        delta(json!({ "type": "thinking_delta", "thinking": "Hm." })),
        delta(json!({ "type": "signature_delta", "signature": "signed" })),
        start(json!({ "type": "redacted_thinking", "data": "sealed" })),
        start(json!({ "type": "text", "text": "" })),
        delta(json!({ "type": "text_delta", "text": "Looking." })),
        start(json!({ "type": "tool_use", "id": "toolu_1", "name": "read", "input": {} })),
        delta(json!({ "type": "input_json_delta", "partial_json": "{\"path\":" })),
        delta(json!({ "type": "input_json_delta", "partial_json": "\"a\"}" })),
        json!({ "type": "content_block_stop" }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "tool_use" }, "usage": { "output_tokens": 20 } }),
        json!({ "type": "message_stop" }),
    ])
}

#[tokio::test]
async fn anthropic_messages_carry_a_tool_round_trip() {
    let mock = Mock::playing([anthropic_calling(), anthropic_calling()]).await;
    let mut talk = mock.talk("anthropic", "claude-sonnet-5-5");
    talk.effort = Some(Effort::High);
    let (reply, ids) = talk.ask_and_run().await;
    assert_eq!(talk.shown, ["(Hm.)", "Looking.", "read()"]);
    assert_eq!((reply.usage, talk.ask().await.unwrap().text()), (USAGE, "Looking.".to_owned()));

    let heard = &mock.heard()[1];
    assert!(
        heard.head.starts_with("POST /v1/messages ") && heard.head.contains("anthropic-version: 2023-06-01")
    );
    assert!(heard.head.contains(&format!("x-api-key: {KEY}")));
    let cached = json!({ "type": "ephemeral" });
    let expected = json!({
        "model": "claude-sonnet-5-5", "stream": true, "max_tokens": 32000,
        "thinking": { "type": "adaptive", "display": "summarized" }, "output_config": { "effort": "high" },
        "tools": [{ "name": "read", "description": "Reads.", "input_schema": { "type": "object" } }],
        "system": [{ "type": "text", "text": "Be brief.", "cache_control": cached }],
        "messages": [
            { "role": "user", "content": [{ "type": "text", "text": "Read a.", "cache_control": cached }] },
            { "role": "assistant", "content": [
                { "type": "thinking", "thinking": "Hm.", "signature": "signed" },
                { "type": "redacted_thinking", "data": "sealed" },
                { "type": "text", "text": "Looking." },
                { "type": "tool_use", "id": ids[0], "name": "read", "input": { "path": "a" } },
            ] },
            { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": ids[0], "content": "in a",
                                            "is_error": false, "cache_control": cached }] },
        ],
    });
    assert_eq!(heard.body, expected);
}

#[tokio::test]
async fn thinking_is_left_out_under_another_prefix_or_once_it_is_refused() {
    let refused = refusal(400, json!({ "message": "Invalid `signature` in `thinking` block." }));
    let mock = Mock::playing([anthropic_calling(), refused, anthropic_calling(), anthropic_calling()]).await;
    let mut talk = mock.talk("anthropic", "claude-sonnet-5-5");
    talk.ask_and_run().await;
    talk.ask().await.unwrap();
    talk.system = "Be thorough.";
    talk.ask().await.unwrap();
    let heard = mock.heard();
    let replayed = heard[1..].iter().map(|heard| &heard.body["messages"][1]["content"][0]["type"]);
    assert_eq!(Vec::from_iter(replayed), ["thinking", "text", "text"]);
}

#[tokio::test]
async fn gemini_carries_a_round_trip_of_parallel_calls() {
    let parts = |parts: Value| json!({ "candidates": [{ "content": { "role": "model", "parts": parts } }] });
    let call = |path| json!({ "name": "read", "args": { "path": path } });
    let usage = json!({ "promptTokenCount": 100, "cachedContentTokenCount": 60,
                        "candidatesTokenCount": 15, "thoughtsTokenCount": 5 });
    let stop = json!({ "candidates": [{ "finishReason": "STOP" }], "usageMetadata": usage });
    let calling = stream([
        parts(json!([{ "text": "Hm.", "thought": true }])),
        parts(
            json!([{ "functionCall": call("a"), "thoughtSignature": "signed" }, { "functionCall": call("b") }]),
        ),
        stop.clone(),
    ]);
    let done = stream([parts(json!([{ "text": "Done." }])), stop]);
    let mock = Mock::playing([calling.replace("\n\n", "\r\n\r\n"), done.clone(), done]).await;
    let mut talk = mock.talk("gemini", "gemini-3.5-flash");
    talk.effort = Some(Effort::Low);
    let (reply, ids) = talk.ask_and_run().await;
    assert_eq!((reply.usage, talk.ask().await.unwrap().text()), (USAGE, "Done.".to_owned()));
    assert_eq!(talk.shown, ["(Hm.)", "read()", "read()", "Done."]);

    let heard = &mock.heard()[1];
    assert!(heard.head.starts_with("POST /v1/models/gemini-3.5-flash:streamGenerateContent?alt=sse "));
    assert!(heard.head.contains(&format!("x-goog-api-key: {KEY}")));
    let expected = json!({
        "generationConfig": { "thinkingConfig": { "includeThoughts": true, "thinkingLevel": "low" } },
        "systemInstruction": { "role": "user", "parts": [{ "text": "Be brief." }] },
        "tools": [{ "functionDeclarations": [
            { "name": "read", "description": "Reads.", "parametersJsonSchema": { "type": "object" } },
        ] }],
        "contents": [
            { "role": "user", "parts": [{ "text": "Read a." }] },
            { "role": "model", "parts": [
                { "functionCall": { "id": ids[0], "name": "read", "args": { "path": "a" } },
                  "thoughtSignature": "signed" },
                { "functionCall": { "id": ids[1], "name": "read", "args": { "path": "b" } } },
            ] },
            { "role": "user", "parts": [
                { "functionResponse": { "id": ids[0], "name": "read", "response": { "output": "in a" } } },
                { "functionResponse": { "id": ids[1], "name": "read", "response": { "output": "in b" } } },
            ] },
        ],
    });
    assert_eq!(heard.body, expected);

    talk.system = "Be thorough.";
    talk.ask().await.unwrap();
    let first_call = &mock.heard()[2].body["contents"][1]["parts"][0];
    assert_eq!(first_call["thoughtSignature"], "skip_thought_signature_validator");
}
