//! A search through lines, from typing it to stepping through what it finds.

use ratatui::text::{Line, Span};

use crate::text::highlight;
use crate::theme;

/// In bytes. Nobody searches for more than a line.
const QUERY_LIMIT: usize = 200;

#[derive(Default)]
pub(super) struct Search {
    pub query: String,
    /// While the query is being typed, the line on which the search began.
    pub origin: Option<usize>,
    found: Vec<usize>,
}

impl Search {
    pub fn from(origin: usize) -> Self {
        Self { origin: Some(origin), ..Self::default() }
    }

    pub fn extend(&mut self, text: &str) {
        self.query.push_str(text.lines().next().unwrap_or_default());
        self.query.truncate(self.query.floor_char_boundary(QUERY_LIMIT));
    }

    pub fn run(&mut self, lines: &[Line]) {
        self.found =
            (0..lines.len()).filter(|&index| highlight(&lines[index], &self.query).is_some()).collect();
    }

    /// The first match at or after `line`, going round.
    pub fn next(&self, line: usize) -> Option<usize> {
        self.found.iter().find(|&&found| found >= line).or(self.found.first()).copied()
    }

    /// The last match before `line`, going round.
    pub fn previous(&self, line: usize) -> Option<usize> {
        self.found.iter().rfind(|&&found| found < line).or(self.found.last()).copied()
    }

    pub fn is_on(&self) -> bool {
        self.origin.is_some() || !self.query.is_empty()
    }

    pub fn status(&self, cursor: usize) -> Line<'static> {
        let tally = match self.found.len() {
            _ if self.query.is_empty() => String::new(),
            0 => "  no match".to_owned(),
            all => format!("  {} of {all}", self.found.partition_point(|&found| found <= cursor).max(1)),
        };
        let (caret, keys) =
            if self.origin.is_some() { ("▏", "") } else { ("", " · n next · N back · esc clear") };
        Line::from_iter([
            Span::raw(format!("/{}{caret}", self.query)),
            Span::styled(tally + keys, theme::MUTED),
        ])
    }
}
