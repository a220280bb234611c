//! What changed between two revisions of a Markdown text.

use std::ops::Range;
use std::time::Instant;

use countersign_store::text::count;
use ratatui_core::text::{Line, Span};
use similar::{ChangeTag, DiffTag, TextDiff};

use super::{TIME_LIMIT, beside, one_side, sign, whole, words};
use crate::markdown::Sourced;
use crate::theme;

/// Unchanged lines kept on each side of a change.
const CONTEXT: usize = 2;
/// With fewer columns, the old text's line numbers are left out.
const ROOMY: usize = 56;

/// Shows the source, each old line above its new one, with unchanged stretches folded.
/// Rows are tagged with their place in `new`.
pub fn revision(old: &str, new: &str, width: usize) -> Vec<Sourced> {
    let deadline = Instant::now() + TIME_LIMIT;
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut page = Page { old: &old, new: &new, next: (0, 0), width, deadline, rows: Vec::new() };
    for change in TextDiff::configure().deadline(deadline).diff_slices(&old, &new).ops() {
        match change.as_tag_tuple() {
            (DiffTag::Equal, _, after) => page.unchanged(after.len()),
            (_, before, after) => {
                page.changed(page.next.0 + before.len(), page.next.1..page.next.1 + after.len())
            }
        }
    }
    page.rows
}

struct Page<'a> {
    old: &'a [&'a str],
    new: &'a [&'a str],
    /// The first line of each text that has no row yet.
    next: (usize, usize),
    width: usize,
    deadline: Instant,
    rows: Vec<Sourced>,
}

impl Page<'_> {
    fn unchanged(&mut self, length: usize) {
        let is_last = (self.next.0 + length, self.next.1 + length) == (self.old.len(), self.new.len());
        let head = if self.rows.is_empty() { 0 } else { CONTEXT };
        let tail = if is_last { 0 } else { CONTEXT };
        let folded = length.saturating_sub(head + tail);
        if folded < 2 {
            return self.whole_lines(ChangeTag::Equal, length);
        }
        self.whole_lines(ChangeTag::Equal, head);
        let note = Line::styled(format!("⋯ {}", count(folded, "unchanged line")), theme::MUTED);
        self.lay_out((None, None), ChangeTag::Equal, &note);
        self.next = (self.next.0 + folded, self.next.1 + folded);
        self.whole_lines(ChangeTag::Equal, tail);
    }

    /// Pairs each new line with the first of the next few old ones that is like it.
    fn changed(&mut self, old_end: usize, added: Range<usize>) {
        const LOOKAHEAD: usize = 8;
        for index in added.clone() {
            let left = &self.old[self.next.0..old_end];
            let alike =
                |(skip, old): (usize, &&str)| Some((skip, words(old, self.new[index], self.deadline)?));
            if let Some((skip, words)) = left.iter().take(LOOKAHEAD).enumerate().find_map(alike) {
                self.whole_lines(ChangeTag::Delete, skip);
                self.line(ChangeTag::Delete, &one_side(&words, ChangeTag::Delete));
                self.line(ChangeTag::Insert, &one_side(&words, ChangeTag::Insert));
            } else {
                self.whole_lines(ChangeTag::Delete, left.len().saturating_sub(added.end - index - 1));
                self.whole_lines(ChangeTag::Insert, 1);
            }
        }
        self.whole_lines(ChangeTag::Delete, old_end - self.next.0);
    }

    fn whole_lines(&mut self, tag: ChangeTag, how_many: usize) {
        for _ in 0..how_many {
            let text = if tag == ChangeTag::Delete { self.old[self.next.0] } else { self.new[self.next.1] };
            self.line(tag, &whole(tag, text));
        }
    }

    /// Gives the next line of one text, or of both, its rows.
    fn line(&mut self, tag: ChangeTag, text: &Line) {
        let old = (tag != ChangeTag::Insert).then_some(self.next.0 + 1);
        let new = (tag != ChangeTag::Delete).then_some(self.next.1 + 1);
        self.lay_out((old, new), tag, text);
        self.next = (old.unwrap_or(self.next.0), new.unwrap_or(self.next.1));
    }

    /// A bar keeps the sign apart from the text, where a list has dashes of its own.
    fn lay_out(&mut self, (old, new): (Option<usize>, Option<usize>), tag: ChangeTag, text: &Line) {
        let digits = self.old.len().max(self.new.len()).to_string().len();
        let column = |number: Option<usize>| {
            format!("{:>digits$} ", number.map(|it| it.to_string()).unwrap_or_default())
        };
        let gutter = if self.width < ROOMY { column(new) } else { column(old) + &column(new) };
        let rows = beside(&gutter, &[sign(tag), Span::styled("│ ", theme::MUTED)], text, self.width);
        self.rows.extend(Sourced::all((self.next.1 + 1).min(self.new.len().max(1)), rows));
    }
}
