//! Server-sent events, from bytes that arrive in any pieces.

use super::failure::Failure;

/// The most of one reply's stream, in bytes. The longest replies that models can give take about half.
pub(super) const STREAM_LIMIT: usize = 64 * 1024 * 1024;

/// Every protocol names an event inside its data, and puts that on one line, so the other lines are skipped.
#[derive(Default)]
pub(super) struct Events {
    unfinished_line: Vec<u8>,
    received: usize,
}

impl Events {
    pub fn feed(
        &mut self,
        bytes: &[u8],
        mut on_data: impl FnMut(&str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.received += bytes.len();
        if self.received > STREAM_LIMIT {
            return Err(Failure::Endless);
        }
        for piece in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            self.unfinished_line.extend_from_slice(piece);
            if matches!(piece.last(), Some(b'\n' | b'\r')) {
                match String::from_utf8_lossy(&self.unfinished_line)
                    .trim_start_matches('\u{feff}')
                    .trim_end()
                    .split_once(':')
                {
                    Some(("data", data)) if !data.is_empty() => on_data(data.trim_start())?,
                    // Older llama.cpp servers report errors in a field of their own.
                    Some(("error", error)) => return Err(Failure::in_stream(&serde_json::from_str(error)?)),
                    _ => {}
                }
                self.unfinished_line.clear();
            }
        }
        Ok(())
    }
}
