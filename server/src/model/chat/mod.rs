//! Chat completions: OpenAI's older protocol, which nearly every other server speaks too.

mod request;
mod stream;

use super::protocol::Protocol;

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |_| "chat/completions".to_owned(),
    key_header: ("authorization", "Bearer "),
    headers: |_| &[],
    write: request::write,
    read: stream::read,
};

/// Each server takes thinking back only under its own name for it, so that name is kept as the signature.
const REASONING: &str = "reasoning";
const REASONING_CONTENT: &str = "reasoning_content";
