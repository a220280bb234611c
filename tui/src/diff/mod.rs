//! Changes to files and to plans, with the changed words picked out.

mod revision;
#[cfg(test)]
mod tests;
mod unified;

use std::time::{Duration, Instant};

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};
use similar::{ChangeTag, TextDiff};

pub use self::revision::revision;
pub use self::unified::{unified, without_names};
use crate::theme;

/// After this long, the rest of a diff is coarser, though no less true.
const TIME_LIMIT: Duration = Duration::from_millis(40);

type Words = Vec<(ChangeTag, String)>;

/// The stretches of words that two lines share and differ in, if the lines are alike and there is time.
fn words(old: &str, new: &str, deadline: Instant) -> Option<Words> {
    if Instant::now() >= deadline {
        return None;
    }
    let (old, new) = (tokens(old), tokens(new));
    let diff = TextDiff::configure().deadline(deadline).diff_slices(&old, &new);
    let mut words = Words::new();
    let (mut shared, mut all) = (0, 0);
    for change in diff.iter_all_changes() {
        let solid = change.value().trim().len();
        shared += if change.tag() == ChangeTag::Equal { solid } else { 0 };
        all += solid;
        match words.last_mut() {
            Some((tag, text)) if *tag == change.tag() => text.push_str(change.value()),
            _ => words.push((change.tag(), change.value().to_owned())),
        }
    }
    (shared * 3 >= all).then_some(words)
}

fn tokens(line: &str) -> Vec<&str> {
    unicode_segmentation::UnicodeSegmentation::split_word_bounds(line).collect()
}

/// The sign before a line, its style, and the style of its changed words.
fn look(tag: ChangeTag) -> (&'static str, Style, Style) {
    match tag {
        ChangeTag::Equal => ("  ", theme::PLAIN, theme::PLAIN),
        ChangeTag::Delete => ("- ", theme::REMOVED, theme::REMOVED_WORD),
        ChangeTag::Insert => ("+ ", theme::ADDED, theme::ADDED_WORD),
    }
}

fn whole(tag: ChangeTag, text: &str) -> Line<'static> {
    Line::from(Span::styled(text.to_owned(), look(tag).1))
}

/// The old or the new line. A space between two changes counts as changed, so that a phrase reads as one.
fn one_side(words: &Words, side: ChangeTag) -> Line<'static> {
    let (_, kept, changed) = look(side);
    let shown: Vec<_> = words.iter().filter(|(tag, _)| [side, ChangeTag::Equal].contains(tag)).collect();
    let differs = |index: usize| shown.get(index).is_some_and(|(tag, _)| *tag == side);
    let span = |(index, (_, text)): (usize, &&(_, String))| {
        let joins = text == " " && index > 0 && differs(index - 1) && differs(index + 1);
        Span::styled(text.clone(), if differs(index) || joins { changed } else { kept })
    };
    shown.iter().enumerate().map(span).collect()
}

/// Wraps `text` beside a gutter and a sign. The sign is repeated, so no row can pass for unchanged.
fn beside(gutter: &str, sign: &[Span<'static>], text: &Line, width: usize) -> Vec<Line<'static>> {
    let room = width.saturating_sub(gutter.len() + sign.iter().map(Span::width).sum::<usize>());
    let row = |(index, line): (usize, Line<'static>)| {
        let gutter = if index == 0 { gutter.to_owned() } else { " ".repeat(gutter.len()) };
        [Span::styled(gutter, theme::MUTED)].into_iter().chain(sign.iter().cloned()).chain(line).collect()
    };
    crate::text::wrap(text, room, &Line::default()).into_iter().enumerate().map(row).collect()
}

fn sign(tag: ChangeTag) -> Span<'static> {
    let (sign, style, _) = look(tag);
    Span::styled(sign, style)
}
