//! Markdown as wrapped lines, with nothing hidden from a reviewer.
//!
//! Blocks are read one source line at a time and never revisited. That keeps line numbers exact and makes
//! a stream cost the same per token however long it grows.

mod blocks;
mod code;
mod inline;
mod margin;
mod stream;
mod table;
#[cfg(test)]
mod tests;

use ratatui_core::text::Line;

pub use self::code::Highlighter;
pub use self::stream::Stream;
use crate::text::Flat;
use crate::theme;

/// A line of the screen, and the line of the text it comes from.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sourced {
    /// Counted from one.
    pub source: usize,
    pub line: Line<'static>,
}

impl Sourced {
    pub(crate) fn all(source: usize, lines: Vec<Line<'static>>) -> impl Iterator<Item = Self> {
        lines.into_iter().map(move |line| Self { source, line })
    }
}

pub fn render(text: &str, width: usize) -> Vec<Sourced> {
    let mut lines = Vec::new();
    let mut blocks = blocks::Blocks::new(width);
    let read = blocks.read(text, &mut lines);
    blocks.finish(&text[read..], &mut lines);
    lines
}

/// Whether a line opens an item of a list.
pub fn is_item(line: &str) -> bool {
    margin::Margin::read(line).0.is_item
}

/// A stretch of `source` that is known as `plain` text, with its code and emphasis if it can be found there.
pub fn restyled(plain: &str, source: &str) -> Line<'static> {
    let source = source.split_whitespace().collect::<Vec<_>>().join(" ");
    let flat = Flat::new(&inline::spans(&source, theme::PLAIN).into());
    match flat.text.rfind(plain) {
        Some(start) => flat.spans(start..start + plain.len()).collect(),
        None => Line::raw(plain.to_owned()),
    }
}
