//! OpenAI's responses protocol, the only one in which its current models both reason and call tools.

mod request;
mod stream;

use super::protocol::Protocol;

pub(super) static PROTOCOL: Protocol = Protocol {
    path: |_| "responses".to_owned(),
    key_header: ("authorization", "Bearer "),
    headers: |_| &[],
    write: request::write,
    read: stream::read,
};
