//! A reply while it arrives, and the judgement of whether it arrived whole.

use countersign_store::chat::{Block, Call, CallId, Reply, Usage};
use rand::distr::{Alphanumeric, SampleString};
use serde_json::{Map, Value};

use super::Progress;
use super::failure::Failure;

const BYTES_PER_TOKEN: u64 = 4;
/// The most that one reply may hold, in bytes: about eight times what any model writes.
pub(super) const REPLY_LIMIT: usize = 4 * 1024 * 1024;
pub(super) const CALL_LIMIT: usize = 256;

pub(super) struct Draft<'a> {
    on: &'a mut (dyn FnMut(Progress<'_>) + Send),
    /// Text and thinking. The calls take their places among them at the end.
    blocks: Vec<Block>,
    /// The bytes of text and thinking so far.
    said: usize,
    pub calls: Vec<OpenCall>,
    pub usage: Usage,
    /// Why the model stopped. A stream that ends without saying was cut.
    pub stop: Option<Stop>,
    /// The protocol's last event has come.
    pub closed: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stop {
    Finished,
    OutputLimit,
}

#[derive(Default)]
pub(super) struct OpenCall {
    /// The provider's number and id serve only to tell which call a fragment belongs to.
    pub index: Option<u64>,
    pub id: Option<String>,
    pub tool: String,
    pub arguments: String,
    pub signature: Option<String>,
    /// How many other blocks came before it.
    pub place: usize,
}

impl OpenCall {
    pub fn is_whole(&self) -> bool {
        serde_json::from_str::<serde::de::IgnoredAny>(&self.arguments).is_ok()
    }

    fn close(self) -> Call {
        let arguments = match serde_json::from_str(&self.arguments) {
            Ok(object @ Value::Object(_)) => object,
            Ok(Value::Null) => Value::Object(Map::new()),
            _ if self.arguments.trim().is_empty() => Value::Object(Map::new()),
            _ => Value::String(self.arguments),
        };
        // Nine letters and digits is the one form that every provider takes.
        let id = CallId(Alphanumeric.sample_string(&mut rand::rng(), 9));
        let tool = if self.tool.is_empty() { "unnamed".to_owned() } else { self.tool };
        Call { id, tool, arguments, signature: self.signature }
    }
}

impl<'a> Draft<'a> {
    pub fn new(on: &'a mut (dyn FnMut(Progress<'_>) + Send)) -> Self {
        Self {
            on,
            blocks: Vec::new(),
            said: 0,
            calls: Vec::new(),
            usage: Usage::default(),
            stop: None,
            closed: false,
        }
    }

    pub fn begin(&mut self, block: Block) {
        self.blocks.push(block);
    }

    pub fn text(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        self.said += piece.len();
        (self.on)(Progress::Text(piece));
        match self.blocks.last_mut() {
            Some(Block::Text(text)) => text.push_str(piece),
            _ => self.begin(Block::Text(piece.to_owned())),
        }
    }

    pub fn thinking(&mut self, piece: &str) {
        if piece.is_empty() {
            return;
        }
        self.said += piece.len();
        (self.on)(Progress::Thinking(piece));
        match self.blocks.last_mut() {
            Some(Block::Thinking { text, .. }) => text.push_str(piece),
            _ => self.begin(Block::Thinking { text: piece.to_owned(), signature: None }),
        }
    }

    /// The signature of the thinking under way.
    pub fn signature(&mut self) -> Option<&mut String> {
        match self.blocks.last_mut()? {
            Block::Thinking { signature, .. } => Some(signature.get_or_insert_default()),
            Block::Text(_) | Block::RedactedThinking(_) | Block::Call(_) => None,
        }
    }

    pub fn call(&mut self, call: OpenCall) {
        if !call.tool.is_empty() {
            (self.on)(Progress::Calling(&call.tool));
        }
        self.calls.push(OpenCall { place: self.blocks.len(), ..call });
    }

    /// A model that is stuck in a loop is stopped early, and nothing of its reply is kept.
    pub fn within_limits(&self) -> Result<(), Failure> {
        if self.calls.len() > CALL_LIMIT || self.written() > REPLY_LIMIT {
            Err(Failure::Endless)
        } else {
            Ok(())
        }
    }

    fn written(&self) -> usize {
        self.said + self.calls.iter().map(|call| call.tool.len() + call.arguments.len()).sum::<usize>()
    }

    pub fn finish(mut self, request_bytes: usize, context_tokens: u64) -> Result<Reply, Failure> {
        self.within_limits()?;
        let usage = self.usage_or_estimate(request_bytes);
        match self.stop {
            Some(Stop::Finished) => {}
            Some(Stop::OutputLimit) if self.usage.total() >= context_tokens => return Err(Failure::Overflow),
            Some(Stop::OutputLimit) => self.keep_what_is_whole()?,
            None => return Err(Failure::cut()),
        }
        for call in self.calls.into_iter().rev() {
            self.blocks.insert(call.place, Block::Call(call.close()));
        }
        self.blocks.retain(|block| !matches!(block, Block::Text(text) if text.is_empty()));
        Ok(Reply { blocks: self.blocks, usage, prefix: String::new() })
    }

    /// A reply without calls ends a turn, so one that lost its only call must not pass for an answer.
    fn keep_what_is_whole(&mut self) -> Result<(), Failure> {
        let is_only_text = self.calls.is_empty() && matches!(self.blocks.last(), Some(Block::Text(_)));
        self.calls.retain(OpenCall::is_whole);
        if self.calls.is_empty() && !is_only_text {
            return Err(Failure::OutputLimit);
        }
        match self.blocks.last() {
            Some(Block::Text(_)) => self.text(&format!("\n\n{}", Reply::CUT_NOTE)),
            _ => self.text(Reply::CUT_NOTE),
        }
        Ok(())
    }

    fn usage_or_estimate(&self, request_bytes: usize) -> Usage {
        let or_estimate = |reported: u64, bytes: usize| match reported {
            0 => (bytes as u64).div_ceil(BYTES_PER_TOKEN),
            _ => reported,
        };
        Usage {
            input: or_estimate(self.usage.input, request_bytes),
            cached: self.usage.cached,
            output: or_estimate(self.usage.output, self.written()),
        }
    }
}
