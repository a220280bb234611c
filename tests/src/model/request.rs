//! What the server asked the scripted model.

use std::collections::HashSet;
use std::ops::Range;
use std::time::Instant;

use serde_json::Value;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::net::TcpStream;

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers.
    pub head: String,
    pub body: Value,
    /// From its last byte until the model was ready to answer.
    pub read: Range<Instant>,
}

impl Request {
    pub(super) async fn read(socket: &mut TcpStream) -> Option<Self> {
        let (mut socket, mut head) = (BufReader::new(socket), String::new());
        while !head.ends_with("\r\n\r\n") {
            socket.read_line(&mut head).await.ok().filter(|&bytes| bytes > 0)?;
        }
        let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok())?;
        let mut body = vec![0; length];
        socket.read_exact(&mut body).await.ok()?;
        let (arrived, body) = (Instant::now(), serde_json::from_slice(&body).ok()?);
        Some(Self { head, body, read: arrived..Instant::now() })
    }

    /// The whole conversation, without the system prompt.
    pub fn text(&self) -> String {
        text_of(self.messages())
    }

    /// What has been added since the model last spoke: prompts and the results of its calls.
    pub fn news(&self) -> String {
        text_of(self.messages().rsplit(|message| message["role"] == "assistant").next().unwrap_or_default())
    }

    fn messages(&self) -> &[Value] {
        self.body["messages"].as_array().map_or(&[], Vec::as_slice)
    }

    /// Why a real provider would refuse this history, if it would.
    pub(super) fn fault(&self) -> Option<String> {
        let (mut seen, mut open) = (HashSet::new(), HashSet::new());
        for message in self.messages() {
            if message["role"] == "tool" {
                if !open.remove(&message["tool_call_id"]) {
                    return Some(format!("a result without a call: {message}"));
                }
            } else if !open.is_empty() {
                break;
            }
            for call in message["tool_calls"].as_array().into_iter().flatten() {
                if !(seen.insert(&call["id"]) && open.insert(&call["id"])) {
                    return Some(format!("a call's id is used twice: {call}"));
                }
            }
        }
        (!open.is_empty()).then(|| format!("calls without a result: {open:?}"))
    }
}

fn text_of(messages: &[Value]) -> String {
    let said = messages.iter().filter(|message| message["role"] != "system");
    said.filter_map(|message| message["content"].as_str()).collect::<Vec<_>>().join("\n")
}
