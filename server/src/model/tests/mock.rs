//! A server that plays back responses and keeps the requests, and a conversation to hold with it.

use std::sync::{Arc, Mutex};

use countersign_store::chat::{Message, Reply};
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

use crate::model::connection::Connection;
use crate::model::{Effort, Model, ModelError, Progress, Request, Settings, ToolSpec};

pub const KEY: &str = "sk-test-0123456789";
/// Ends a response after which the server keeps the connection open and says nothing.
pub const SILENCE: &str = "<silence>";

#[derive(Clone)]
pub struct Heard {
    pub head: String,
    pub body: Value,
}

pub struct Mock {
    pub address: String,
    heard: Arc<Mutex<Vec<Heard>>>,
}

impl Mock {
    pub async fn playing(responses: impl IntoIterator<Item = String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let mock =
            Self { address: format!("http://{}", listener.local_addr().unwrap()), heard: Arc::default() };
        let (heard, responses) = (Arc::clone(&mock.heard), Vec::from_iter(responses));
        tokio::spawn(async move {
            let mut silent = Vec::new();
            for response in responses {
                let mut socket = BufReader::new(listener.accept().await.unwrap().0);
                let request = hear(&mut socket).await;
                heard.lock().unwrap().push(request);
                _ = socket.write_all(response.trim_end_matches(SILENCE).as_bytes()).await;
                silent.extend(response.ends_with(SILENCE).then_some(socket));
            }
            std::future::pending::<()>().await;
        });
        mock
    }

    pub fn heard(&self) -> Vec<Heard> {
        self.heard.lock().unwrap().clone()
    }

    pub fn talk(&self, provider: &str, name: &str) -> Talk {
        Talk::new(settings_at(&self.address, provider, name))
    }

    pub fn chat(&self) -> Talk {
        self.talk("openai-compatible", "small")
    }
}

async fn hear(socket: &mut BufReader<TcpStream>) -> Heard {
    let mut head = String::new();
    while socket.read_line(&mut head).await.unwrap() > 2 {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    socket.read_exact(&mut body).await.unwrap();
    Heard { head, body: serde_json::from_slice(&body).unwrap_or_default() }
}

pub fn settings_at(address: &str, provider: &str, name: &str) -> Settings {
    let table = json!({ "provider": provider, "name": name, "base_url": format!("{address}/v1/") });
    serde_json::from_value(table).unwrap()
}

pub fn response(status: u16, header: &str, body: impl std::fmt::Display) -> String {
    format!("HTTP/1.1 {status} \r\nconnection: close\r\n{header}\r\n\r\n{body}")
}

pub fn refusal(status: u16, error: Value) -> String {
    response(status, "retry-after: 0", json!({ "error": error }))
}

pub fn stream(events: impl IntoIterator<Item = Value>) -> String {
    let lines: String = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
    response(200, "content-type: text/event-stream", lines)
}

pub fn delta(delta: Value) -> Value {
    json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": null }] })
}

pub fn fragment(call: Value) -> Value {
    delta(json!({ "tool_calls": [call] }))
}

pub fn finish(reason: &str) -> Value {
    json!({ "choices": [{ "index": 0, "delta": {}, "finish_reason": reason }] })
}

/// A whole chat completion.
pub fn saying(text: &str) -> String {
    stream([delta(json!({ "content": text })), finish("stop")]) + "data: [DONE]\n\n"
}

pub struct Talk {
    pub model: Model,
    pub system: &'static str,
    pub effort: Option<Effort>,
    pub messages: Vec<Arc<Message>>,
    pub shown: Vec<String>,
}

impl Talk {
    pub fn new(settings: Settings) -> Self {
        Self {
            model: Model(Arc::new(Connection::new(settings, Some(KEY.to_owned())))),
            system: "Be brief.",
            effort: None,
            messages: vec![Arc::new(Message::User("Read a.".to_owned()))],
            shown: Vec::new(),
        }
    }

    pub async fn ask(&mut self) -> Result<Reply, ModelError> {
        let Self { model, system, effort, messages, shown } = self;
        let parameters = json!({ "type": "object" });
        let tools = &[ToolSpec { name: "read".to_owned(), description: "Reads.".to_owned(), parameters }];
        let show = |progress: Progress<'_>| {
            shown.push(match progress {
                Progress::Text(text) => text.to_owned(),
                Progress::Thinking(text) => format!("({text})"),
                Progress::Calling(tool) => format!("{tool}()"),
                Progress::Retrying { attempt, reason, .. } => format!("retry {attempt}: {reason}"),
            });
        };
        model.answer(Request { system, tools, messages, effort: *effort }, show).await
    }

    /// Asks, and answers each call with its path, last call first. Returns the reply and its calls' ids.
    pub async fn ask_and_run(&mut self) -> (Reply, Vec<String>) {
        let reply = self.ask().await.unwrap();
        self.messages.push(Arc::new(Message::Assistant(reply.clone())));
        for call in Vec::from_iter(reply.calls()).into_iter().rev() {
            let text = format!("in {}", call.argument("path").unwrap());
            self.messages.push(Arc::new(Message::Result { call: call.id.clone(), text, failed: false }));
        }
        let ids = reply.calls().map(|call| call.id.to_string()).collect();
        (reply, ids)
    }

    pub async fn error(&mut self) -> String {
        self.ask().await.unwrap_err().to_string()
    }
}
