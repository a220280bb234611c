//! A search through lines, from typing it to stepping through what it finds.

use std::ops::Range;

use countersign_store::text::fold_case;
use ratatui_core::text::{Line, Span};

use crate::text::{Flat, highlight};
use crate::theme;

/// In bytes. Nobody searches for more than a line.
const QUERY_LIMIT: usize = 200;

#[derive(Default)]
pub(super) struct Search {
    pub query: String,
    /// While the query is being typed, the line on which the search began.
    pub origin: Option<usize>,
    /// The row on which each match begins.
    found: Vec<usize>,
    /// Each row's share of each match, in order.
    marks: Vec<(usize, Range<usize>)>,
}

impl Search {
    pub fn from(origin: usize) -> Self {
        Self { origin: Some(origin), ..Self::default() }
    }

    pub fn extend(&mut self, text: &str) {
        self.query.push_str(text.lines().next().unwrap_or_default());
        self.query.truncate(self.query.floor_char_boundary(QUERY_LIMIT));
    }

    /// Reads the rows as running text, so that a phrase is found wherever it was wrapped.
    pub fn run(&mut self, lines: &[Line]) {
        (self.found, self.marks) = (Vec::new(), Vec::new());
        let query = fold_case(self.query.trim_start());
        if query.is_empty() {
            return;
        }
        let (mut text, mut rows) = (String::new(), Vec::new());
        for line in lines {
            let row = fold_case(&Flat::new(line).text);
            let (words, start) = (past_margin(&row), text.len());
            text.push_str(words.trim_end());
            rows.push((start..text.len(), row.len() - words.len()));
            text.push(' ');
        }
        for (start, found) in text.match_indices(&query) {
            let (first, end) = (rows.partition_point(|(row, _)| row.end <= start), start + found.len());
            let touched = rows.iter().enumerate().skip(first).take_while(|(_, (row, _))| row.start < end);
            self.marks.extend(touched.map(|(index, (row, margin))| {
                let within = |at: usize| at.clamp(row.start, row.end) - row.start + margin;
                (index, within(start)..within(end))
            }));
            self.found.push(first);
        }
    }

    pub fn marked(&self, index: usize, line: &Line) -> Line<'static> {
        let marks = self.marks.iter().skip(self.marks.partition_point(|(row, _)| *row < index));
        highlight(line, marks.take_while(|(row, _)| *row == index).map(|(_, bytes)| bytes.clone()))
    }

    /// The first match at or after `line`, going round.
    pub fn next(&self, line: usize) -> Option<usize> {
        self.found.iter().find(|&&found| found >= line).or(self.found.first()).copied()
    }

    /// The last match before `line`, going round.
    pub fn previous(&self, line: usize) -> Option<usize> {
        self.found.iter().rfind(|&&found| found < line).or(self.found.last()).copied()
    }

    /// Which match is the first to begin on `line`. It has the same number at any width.
    pub fn match_on(&self, line: usize) -> Option<usize> {
        self.found.iter().position(|&found| found == line)
    }

    pub fn line_of(&self, nth: usize) -> Option<usize> {
        self.found.get(nth).copied()
    }

    pub fn is_on(&self) -> bool {
        self.origin.is_some() || !self.query.is_empty()
    }

    pub fn status(&self, cursor: usize) -> Line<'static> {
        let rows = || self.found.chunk_by(usize::eq).filter_map(<[_]>::first);
        let tally = match rows().count() {
            _ if self.query.is_empty() => String::new(),
            0 => "  no match".to_owned(),
            all => format!("  {} of {all}", rows().filter(|&&row| row <= cursor).count().max(1)),
        };
        let (caret, keys) =
            if self.origin.is_some() { ("▏", "") } else { ("", " · n next · N back · esc clear") };
        Line::from_iter([
            Span::raw(format!("/{}{caret}", self.query)),
            Span::styled(tally + keys, theme::MUTED),
        ])
    }
}

/// A row without its indentation, and without a rail or a diff's gutter.
fn past_margin(row: &str) -> &str {
    let is_gutter = |left: &str| left.chars().all(|each| each.is_ascii_digit() || " +-".contains(each));
    let railed = row.split_once('│').filter(|(left, _)| is_gutter(left));
    railed.map_or(row, |(_, words)| words).trim_start_matches([' ', '↪'])
}
