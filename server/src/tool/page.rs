//! Lines for the model, which stop at a whole line before they outgrow a tool result.

use countersign_store::chat::{Output, TOOL_OUTPUT_LIMIT};

const NOTE_ROOM: usize = 512;

pub(super) struct Page {
    text: String,
    room: usize,
    overflowed: bool,
}

impl Page {
    pub(super) fn of(lines: usize) -> Self {
        Self { text: String::new(), room: lines, overflowed: false }
    }

    /// Tells whether the line fitted. After one that did not, none does.
    pub(super) fn add(&mut self, line: &str) -> bool {
        self.overflowed |= self.room == 0 || self.text.len() + line.len() > TOOL_OUTPUT_LIMIT - NOTE_ROOM;
        if !self.overflowed {
            self.text.extend([line, "\n"]);
            self.room -= 1;
        }
        !self.overflowed
    }

    /// Tells how many of the lines fitted.
    pub(super) fn fill(&mut self, lines: impl IntoIterator<Item = String>) -> usize {
        lines.into_iter().take_while(|line| self.add(line)).count()
    }

    pub(super) fn is_full(&self) -> bool {
        self.overflowed
    }

    /// A result is never blank, and never cut short without saying so.
    pub(super) fn finish(self, if_empty: &str, if_cut: &str) -> Output {
        Output::done(match (self.overflowed, self.text.is_empty()) {
            (true, _) => format!("{}[{if_cut}]", self.text),
            (false, true) => if_empty.to_owned(),
            (false, false) => self.text,
        })
    }
}

/// Keeps minified files from filling a page with one line.
pub(super) fn clip(line: &str, limit: usize) -> String {
    match line.split_at(line.floor_char_boundary(limit)) {
        (whole, "") => whole.to_owned(),
        (kept, rest) => format!("{kept}[… {} more bytes in this line]", rest.len()),
    }
}
