//! Anthropic's messages protocol.

mod request;
mod stream;

use super::Settings;
use super::protocol::Protocol;

const VERSION: (&str, &str) = ("anthropic-version", "2023-06-01");
const BINDING_CONTROLS: (&str, &str) = ("anthropic-beta", "thinking-binding-controls-2026-08-01");

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |_| "messages".to_owned(),
    key_header: ("x-api-key", ""),
    headers: |settings| if binds_thinking(settings) { &[VERSION, BINDING_CONTROLS] } else { &[VERSION] },
    write: request::write,
    read: stream::read,
};

/// Newer models sign thinking over every earlier message, and can be told to drop what compaction has voided.
/// A gateway may not pass that on.
fn binds_thinking(settings: &Settings) -> bool {
    settings.is_direct() && settings.version_of("claude") >= Some((5, 1))
}
