//! Where an editor's text wraps, worked out only as far as anyone has looked.

use std::borrow::Cow;
use std::ops::Range;

use countersign_store::text::harmless;

use crate::text::{TAB, graphemes, width};

pub(super) struct Layout {
    columns: usize,
    /// The byte at which each row starts. Never empty.
    starts: Vec<usize>,
}

impl Layout {
    pub fn new(columns: usize) -> Self {
        Self { columns, starts: vec![0] }
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    /// Forgets the rows that an edit at `byte` can change. A shortened word may move up, so that is a few more.
    pub fn edited_at(&mut self, byte: usize) {
        let row = self.starts.partition_point(|&start| start <= byte);
        self.starts.truncate(row.saturating_sub(3).max(1));
    }

    /// The bytes of a row without its line end, if the text has that many rows.
    pub fn row(&mut self, text: &str, row: usize) -> Option<Range<usize>> {
        while self.starts.len() <= row + 1 && self.extend(text) {}
        let start = *self.starts.get(row)?;
        let end = self.starts.get(row + 1).copied().unwrap_or(text.len());
        Some(start..start + text[start..end].trim_end_matches('\n').len())
    }

    /// The row and column of a byte.
    pub fn locate(&mut self, text: &str, byte: usize) -> (usize, usize) {
        while self.starts.last().is_some_and(|&start| start <= byte) && self.extend(text) {}
        let row = self.starts.partition_point(|&start| start <= byte) - 1;
        (row, graphemes(&text[self.starts[row]..byte]).map(|grapheme| width(&shown(grapheme))).sum())
    }

    /// The byte nearest to a column that is still on the row.
    pub fn byte_at(&mut self, text: &str, row: usize, column: usize) -> Option<usize> {
        let bytes = self.row(text, row)?;
        let (mut byte, mut used) = (bytes.start, 0);
        for grapheme in graphemes(&text[bytes]) {
            used += width(&shown(grapheme));
            if used > column || self.starts.get(row + 1) == Some(&(byte + grapheme.len())) {
                break;
            }
            byte += grapheme.len();
        }
        Some(byte)
    }

    /// Finds the start of one more row. The last column is left for the cursor, or for a space.
    fn extend(&mut self, text: &str) -> bool {
        let start = self.starts.last().copied().unwrap_or(0);
        let (mut byte, mut used, mut word) = (start, 0, None);
        for grapheme in graphemes(&text[start..]) {
            used += width(&shown(grapheme));
            let (after, full) = (byte + grapheme.len(), used >= self.columns);
            if grapheme == "\n" || full && (grapheme == " " || byte == start) {
                self.starts.push(after);
                return true;
            }
            if full {
                self.starts.push(word.unwrap_or(byte));
                return true;
            }
            if grapheme == " " {
                word = Some(after);
            }
            byte = after;
        }
        false
    }
}

pub(super) fn shown(grapheme: &str) -> Cow<'_, str> {
    if grapheme == "\t" { Cow::Borrowed(TAB) } else { harmless(grapheme) }
}
