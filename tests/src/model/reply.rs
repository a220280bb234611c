//! What the scripted model answers with.

use serde_json::{Value, json};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

/// The pieces of an HTTP response. It ends when their sender goes.
pub struct Reply(pub(super) UnboundedReceiver<String>);

/// A reply that is still being written. Dropping it cuts the connection.
pub struct Stream {
    pieces: UnboundedSender<String>,
    calls: usize,
}

impl Reply {
    pub fn text(text: &str) -> Self {
        let (reply, stream) = Self::held();
        stream.text(text);
        stream.finish();
        reply
    }

    pub fn call(tool: &str, arguments: Value) -> Self {
        let (reply, mut stream) = Self::held();
        stream.call(tool, arguments);
        stream.finish();
        reply
    }

    pub fn plan(plan: &str) -> Self {
        Self::call("exit_plan", json!({ "plan": plan }))
    }

    pub fn bash(command: &str) -> Self {
        Self::call("bash", json!({ "command": command }))
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::call("write_file", json!({ "path": path, "content": content }))
    }

    pub fn error(status: u16, message: &str) -> Self {
        let (reply, stream) = Self::with_head(status, "application/json");
        _ = stream.pieces.send(json!({ "error": { "message": message } }).to_string());
        reply
    }

    pub(super) fn held() -> (Self, Stream) {
        Self::with_head(200, "text/event-stream")
    }

    fn with_head(status: u16, kind: &str) -> (Self, Stream) {
        let (pieces, receiver) = unbounded_channel();
        _ = pieces
            .send(format!("HTTP/1.1 {status} Scripted\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n"));
        (Self(receiver), Stream { pieces, calls: 0 })
    }
}

impl Stream {
    pub fn text(&self, text: &str) {
        self.chunk(json!({ "delta": { "content": text } }));
    }

    /// Ids start again with each reply, as some providers' do.
    pub fn call(&mut self, tool: &str, arguments: Value) {
        let function = json!({ "name": tool, "arguments": arguments.to_string() });
        let call = json!({ "index": self.calls, "id": format!("call_{}", self.calls), "function": function });
        self.chunk(json!({ "delta": { "tool_calls": [call] } }));
        self.calls += 1;
    }

    pub fn finish(self) {
        self.chunk(
            json!({ "delta": {}, "finish_reason": if self.calls == 0 { "stop" } else { "tool_calls" } }),
        );
        _ = self.pieces.send("data: [DONE]\n\n".to_owned());
    }

    fn chunk(&self, choice: Value) {
        _ = self.pieces.send(format!("data: {}\n\n", json!({ "choices": [choice] })));
    }
}
