//! Anthropic's messages protocol.

mod request;
mod stream;

use super::protocol::Protocol;

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |_| "messages".to_owned(),
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
    write: request::write,
    read: stream::read,
};
