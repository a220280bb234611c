//! A unified diff, with line numbers.

use std::time::Instant;

use ratatui_core::text::Line;
use similar::ChangeTag;

use super::{TIME_LIMIT, beside, one_side, sign, whole, words};
use crate::text::wrap;
use crate::theme;

#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub lines: Vec<Line<'static>>,
    /// The index in `lines` at which each hunk starts.
    pub hunks: Vec<usize>,
    pub added: usize,
    pub removed: usize,
}

enum Entry<'a> {
    Note(&'a str),
    Hunk(&'a str),
    Change { tag: ChangeTag, number: usize, text: &'a str },
}

/// One side of the hunk being read.
#[derive(Default)]
struct Side {
    number: usize,
    left: usize,
}

/// Lays out a diff of one or more files. Whatever is not part of a hunk is shown as it is.
pub fn unified(diff: &str, width: usize) -> Patch {
    let entries = read(diff);
    let number = |entry: &Entry| if let Entry::Change { number, .. } = entry { *number } else { 0 };
    let digits = entries.iter().map(number).max().unwrap_or(0).to_string().len();
    let mut patch = Patch::default();
    for (entry, emphasised) in entries.iter().zip(emphasise(&entries)) {
        let lines = match *entry {
            Entry::Note(text) => wrap(&Line::styled(text, theme::STRONG), width, &Line::default()),
            Entry::Hunk(text) => {
                patch.hunks.push(patch.lines.len());
                wrap(&Line::styled(text, theme::MUTED), width, &Line::default())
            }
            Entry::Change { tag, number, text } => {
                patch.added += usize::from(tag == ChangeTag::Insert);
                patch.removed += usize::from(tag == ChangeTag::Delete);
                let text = emphasised.unwrap_or_else(|| whole(tag, text));
                beside(&format!("{number:>digits$} "), &[sign(tag)], &text, width)
            }
        };
        patch.lines.extend(lines);
    }
    patch
}

/// One file's diff without the two lines that name it, for a screen that names it already.
pub fn without_names(diff: &str) -> &str {
    let after = |text, mark| str::strip_prefix(text, mark)?.split_once('\n').map(|(_, rest)| rest);
    after(diff, "--- ").and_then(|rest| after(rest, "+++ ")).unwrap_or(diff)
}

/// Goes by each hunk's line counts, since a removed `-- x` looks just like a file's header.
fn read<'a>(diff: &'a str) -> Vec<Entry<'a>> {
    let (mut old, mut new) = (Side::default(), Side::default());
    let entry = |line: &'a str| match line.split_at_checked(line.len().min(1)).unwrap_or(("?", line)) {
        ("-", text) if old.left > 0 => Entry::Change { tag: ChangeTag::Delete, number: old.advance(), text },
        ("+", text) if new.left > 0 => Entry::Change { tag: ChangeTag::Insert, number: new.advance(), text },
        (" " | "", text) if old.left > 0 && new.left > 0 => {
            old.advance();
            Entry::Change { tag: ChangeTag::Equal, number: new.advance(), text }
        }
        _ if let Some(sides) = hunk(line) => {
            (old, new) = sides;
            Entry::Hunk(line)
        }
        _ => Entry::Note(line),
    };
    diff.lines().map(entry).collect()
}

fn hunk(line: &str) -> Option<(Side, Side)> {
    let (old, new) = line.strip_prefix("@@ -")?.split_once(" @@")?.0.split_once(" +")?;
    Some((Side::parse(old)?, Side::parse(new)?))
}

impl Side {
    fn parse(range: &str) -> Option<Self> {
        let (number, left) = range.split_once(',').unwrap_or((range, "1"));
        Some(Self { number: number.parse().ok()?, left: left.parse().ok()? })
    }

    fn advance(&mut self) -> usize {
        let number = self.number;
        (self.number, self.left) = (number.saturating_add(1), self.left - 1);
        number
    }
}

/// For each entry, its text with the changed words picked out, if it has a counterpart.
fn emphasise(entries: &[Entry]) -> Vec<Option<Line<'static>>> {
    let deadline = Instant::now() + TIME_LIMIT;
    let mut lines = vec![None; entries.len()];
    let mut removed = std::collections::VecDeque::new();
    for (index, entry) in entries.iter().enumerate() {
        match *entry {
            Entry::Change { tag: ChangeTag::Delete, text, .. } => removed.push_back((index, text)),
            Entry::Change { tag: ChangeTag::Insert, text, .. } => {
                if let Some((earlier, old)) = removed.pop_front()
                    && let Some(words) = words(old, text, deadline)
                {
                    lines[earlier] = Some(one_side(&words, ChangeTag::Delete));
                    lines[index] = Some(one_side(&words, ChangeTag::Insert));
                }
            }
            _ => removed.clear(),
        }
    }
    lines
}
