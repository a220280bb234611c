//! How people's words look in a transcript.

use countersign_store::UserName;
use countersign_store::text::start_and_end;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::page::Page;
use crate::palette::Palette;
use crate::theme;

const FOLDED_LINES: usize = 12;
const FOLDED_BYTES: usize = 3000;
const UNFOLDED_BYTES: usize = 100_000;

/// `head`, and `text` beside it if that is one line, or else under it.
pub(super) fn write(page: &mut Page, bar: &Span<'static>, mut head: Line<'static>, text: &str, style: Style) {
    let is_one_line = text.len() <= FOLDED_BYTES && text.trim_end().lines().count() == 1;
    if is_one_line {
        head.push_span("  ");
        head.spans.extend(with_mentions(text.trim_end(), style, page.look.palette));
    }
    page.barred(bar, &head);
    if !is_one_line {
        lines(page, bar, text, style);
    }
}

pub(super) fn lines(page: &mut Page, bar: &Span<'static>, text: &str, style: Style) {
    let all = text.trim_end().lines().count();
    let text = start_and_end(text.trim_end(), if page.look.unfolded { UNFOLDED_BYTES } else { FOLDED_BYTES });
    let lines: Vec<&str> = text.lines().collect();
    let folds = !page.look.unfolded && lines.len() > FOLDED_LINES + 1;
    for line in lines.iter().take(if folds { FOLDED_LINES } else { lines.len() }) {
        page.barred(bar, &with_mentions(line, style, page.look.palette).collect());
    }
    if folds {
        page.barred(bar, &page.fold(all.saturating_sub(FOLDED_LINES)));
    }
}

pub(crate) fn mentions(text: &str, name: &UserName) -> bool {
    text.split_whitespace().filter_map(mentioned).any(|each| each.eq_ignore_ascii_case(name.as_str()))
}

/// The name in a word such as `@bob,`.
fn mentioned(word: &str) -> Option<&str> {
    let name = word.trim_start_matches('(').strip_prefix('@')?;
    let name = name.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    Some(name.strip_suffix("'s").unwrap_or(name)).filter(|name| !name.is_empty())
}

fn with_mentions(line: &str, style: Style, palette: Palette) -> impl Iterator<Item = Span<'static>> {
    line.split_inclusive(' ').map(move |word| {
        let style = match mentioned(word) {
            Some(path) if path.contains(['/', '.']) => theme::CODE,
            Some(name) => palette.style(name),
            None => style,
        };
        Span::styled(word.to_owned(), style)
    })
}
