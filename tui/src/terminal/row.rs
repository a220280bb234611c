//! One finished line of a screen, shared by everyone who sees it.

use std::sync::Arc;

use ratatui_core::text::{Line, Span};
use unicode_segmentation::GraphemeCursor;

use super::pen::Pen;
use crate::text::Flat;

/// Only rows are painted, and a row holds only harmless text. The default is blank.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Row(Option<Arc<Content>>);

/// Being `Eq` lets `Arc` settle a comparison by pointer.
#[derive(Debug, PartialEq, Eq)]
struct Content {
    width: usize,
    text: Box<str>,
    /// Each pen, with the byte at which it ends.
    runs: Box<[(u32, Pen)]>,
}

impl Row {
    /// Freezes a line, clipped to `width`. Its alignment is ignored.
    pub fn new(line: &Line, width: usize) -> Self {
        let flat = Flat::new(line);
        let (end, width) = flat.fit(0, width);
        if width == 0 {
            return Self::default();
        }
        let mut runs: Vec<(u32, Pen)> = Vec::new();
        for &(run_end, style) in &flat.runs {
            let pen = Pen::new(style);
            runs.pop_if(|last| last.1 == pen);
            runs.push((run_end.min(end) as u32, pen));
            if run_end >= end {
                break;
            }
        }
        Self(Some(Arc::new(Content { width, text: flat.text[..end].into(), runs: runs.into() })))
    }

    /// The same, one column in from the edge.
    pub(crate) fn inset(mut line: Line, width: usize) -> Self {
        line.spans.insert(0, Span::raw(" "));
        Self::new(&line, width)
    }

    pub fn text(&self) -> &str {
        self.0.as_ref().map_or("", |content| &content.text)
    }

    pub fn width(&self) -> usize {
        self.0.as_ref().map_or(0, |content| content.width)
    }

    /// Thaws the row, to cut it to a narrower screen.
    pub(crate) fn to_line(&self) -> Line<'_> {
        let mut start = 0;
        let span = |&(end, pen): &(u32, Pen)| {
            let start = std::mem::replace(&mut start, end as usize);
            Span::styled(&self.text()[start..end as usize], pen.style())
        };
        self.runs().iter().map(span).collect()
    }

    /// Whether both are the very same row, not merely alike.
    #[cfg(test)]
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }

    pub(super) fn pen_at(&self, byte: usize) -> Pen {
        let run = self.runs().partition_point(|&(end, _)| end as usize <= byte);
        self.runs().get(run).map_or_else(Pen::default, |&(_, pen)| pen)
    }

    /// How many bytes, in whole graphemes, look the same at the start of both rows.
    pub(super) fn shared_start(&self, other: &Self) -> usize {
        let mut shared = self.text().bytes().zip(other.text().bytes()).take_while(|(a, b)| a == b).count();
        let mut start = 0;
        for (ours, theirs) in self.runs().iter().zip(other.runs()) {
            if ours.1 == theirs.1 {
                start = ours.0.min(theirs.0) as usize;
            }
            if ours != theirs {
                break;
            }
        }
        shared = shared.min(start);
        (0..=shared).rfind(|&byte| self.breaks_at(byte) && other.breaks_at(byte)).unwrap_or(0)
    }

    fn breaks_at(&self, byte: usize) -> bool {
        let text = self.text();
        text.is_char_boundary(byte)
            && GraphemeCursor::new(byte, text.len(), true).is_boundary(text, 0) == Ok(true)
    }

    fn runs(&self) -> &[(u32, Pen)] {
        self.0.as_ref().map_or(&[], |content| &content.runs)
    }
}
