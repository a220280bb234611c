//! What changed between two revisions of a Markdown text.

use std::time::Instant;

use countersign_store::text::count;
use ratatui::text::{Line, Span};
use similar::{ChangeTag, DiffTag, TextDiff};

use super::{TIME_LIMIT, Words, beside, look, sign, whole, words};
use crate::markdown::Sourced;
use crate::text::truncate;
use crate::theme;

/// Unchanged lines kept on each side of a change.
const CONTEXT: usize = 2;

/// Shows the source, word by word, with unchanged stretches folded. Lines are tagged with their place in `new`.
pub fn revision(old: &str, new: &str, width: usize) -> Vec<Sourced> {
    let deadline = Instant::now() + TIME_LIMIT;
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut page = Page { width, last: new.len().max(1), lines: Vec::new() };
    for change in TextDiff::configure().deadline(deadline).diff_slices(&old, &new).ops() {
        let (tag, before, after) = change.as_tag_tuple();
        if tag == DiffTag::Equal {
            let head = if page.lines.is_empty() { 0 } else { CONTEXT };
            let tail = if (before.end, after.end) == (old.len(), new.len()) { 0 } else { CONTEXT };
            page.unchanged(after.start, &new[after], head, tail);
        } else {
            page.changed(after.start, &old[before], &new[after], deadline);
        }
    }
    page.lines
}

struct Page {
    width: usize,
    last: usize,
    lines: Vec<Sourced>,
}

impl Page {
    fn unchanged(&mut self, start: usize, lines: &[&str], head: usize, tail: usize) {
        let folded = head..lines.len().saturating_sub(tail);
        for (index, text) in lines.iter().enumerate() {
            if folded.len() < 2 || !folded.contains(&index) {
                self.push_whole(start + index, ChangeTag::Equal, text);
            } else if index == head {
                let note = Line::styled(format!("⋯ {}", count(folded.len(), "unchanged line")), theme::MUTED);
                self.lines.push(Sourced { source: start + index + 1, line: truncate(&note, self.width) });
            }
        }
    }

    /// Pairs each new line with the first of the next few old ones that is like it.
    fn changed(&mut self, start: usize, mut old: &[&str], new: &[&str], deadline: Instant) {
        const LOOKAHEAD: usize = 8;
        for (index, text) in (start..).zip(new) {
            let alike = |(skip, old): (usize, &&str)| Some((skip, words(old, text, deadline)?));
            if let Some((skip, words)) = old.iter().take(LOOKAHEAD).enumerate().find_map(alike) {
                self.removed(index, &old[..skip]);
                self.push(index, &Span::styled("~ ", theme::WARN), &merged(words));
                old = &old[skip + 1..];
            } else {
                let (gone, rest) = old.split_at(old.len().saturating_sub(start + new.len() - index - 1));
                self.removed(index, gone);
                self.push_whole(index, ChangeTag::Insert, text);
                old = rest;
            }
        }
        self.removed(start + new.len(), old);
    }

    fn removed(&mut self, index: usize, lines: &[&str]) {
        for text in lines {
            self.push_whole(index, ChangeTag::Delete, text);
        }
    }

    fn push_whole(&mut self, index: usize, tag: ChangeTag, text: &str) {
        self.push(index, &sign(tag), &whole(tag, text));
    }

    fn push(&mut self, index: usize, sign: &Span<'static>, text: &Line) {
        self.lines.extend(Sourced::all((index + 1).min(self.last), beside("", sign, text, self.width)));
    }
}

/// Removed words are bracketed as well as struck out, which not every terminal can show.
fn merged(words: Words) -> Line<'static> {
    let span = |(tag, text)| {
        Span::styled(if tag == ChangeTag::Delete { format!("[-{text}-]") } else { text }, look(tag).2)
    };
    words.into_iter().map(span).collect()
}
