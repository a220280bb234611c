//! Gemini's `streamGenerateContent` protocol.

mod request;
mod stream;

use super::protocol::Protocol;

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |settings| {
        format!("models/{}:streamGenerateContent?alt=sse", settings.name.trim_start_matches("models/"))
    },
    key_header: ("x-goog-api-key", ""),
    headers: |_| &[],
    write: request::write,
    read: stream::read,
};
