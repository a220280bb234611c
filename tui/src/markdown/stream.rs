//! Markdown that is still arriving, laid out for one width.

use super::blocks::Blocks;
use crate::terminal::Row;

pub struct Stream {
    width: usize,
    margin: usize,
    blocks: Blocks,
    /// The end of the text, which may yet change its meaning.
    tail: String,
    rows: Vec<Row>,
    /// How many rows come from before the tail.
    settled: usize,
}

impl Stream {
    /// The first `margin` of the `width` columns stay blank.
    pub fn new(width: usize, margin: usize) -> Self {
        let blocks = Blocks::new(width.saturating_sub(margin));
        Self { width, margin, blocks, tail: String::new(), rows: Vec::new(), settled: 0 }
    }

    /// Adds text. A row that looks as it did stays the very same row.
    pub fn push(&mut self, text: &str) {
        self.tail.push_str(text);
        let mut lines = Vec::new();
        let read = self.blocks.read(&self.tail, &mut lines);
        self.tail.drain(..read);
        let mut earlier = self.rows.split_off(self.settled).into_iter();
        self.settled += lines.len();
        self.blocks.clone().finish(&self.tail, &mut lines);
        self.rows.extend(lines.into_iter().map(|mut sourced| {
            if sourced.line.iter().any(|span| !span.content.is_empty()) {
                sourced.line.spans.insert(0, " ".repeat(self.margin).into());
            }
            let row = Row::new(&sourced.line, self.width);
            earlier.next().filter(|old| *old == row).unwrap_or(row)
        }));
    }

    /// The same as [`super::render`] of all the text so far.
    pub fn rows(&self) -> &[Row] {
        &self.rows
    }
}
