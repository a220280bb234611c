//! Chat completions: OpenAI's older protocol, which nearly every other server speaks too.

mod request;
mod stream;

use super::protocol::Protocol;

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |_| "chat/completions".to_owned(),
    key_header: ("authorization", "Bearer "),
    headers: &[],
    write: request::write,
    read: stream::read,
};

/// Servers name thinking in two ways, and some refuse the other. Its signature is the name that it came under.
const REASONING: &str = "reasoning";
const REASONING_CONTENT: &str = "reasoning_content";
