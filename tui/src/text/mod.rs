//! Fitting styled text to a width. Everything here measures text as it is shown: harmless, tabs expanded.

mod flat;
#[cfg(test)]
mod tests;

use std::ops::Range;

use countersign_store::text::count;
use ratatui_core::text::{Line, Span};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub(crate) use self::flat::Flat;
use crate::theme;

pub(crate) const TAB: &str = "    ";

/// The columns that harmless text takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { graphemes(text).map(UnicodeWidthStr::width).sum() }
}

/// The columns that any line takes.
pub fn line_width(line: &Line) -> usize {
    width(&Flat::new(line).text)
}

/// Like Unicode's segmentation, but quick over ASCII and box drawing, and with CR and LF apart.
pub(crate) fn graphemes(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let length = match text.as_bytes() {
            [0..0x80] | [0..0x80, 0..0x80, ..] => 1,
            [0xe2, 0x94 | 0x95, _] | [0xe2, 0x94 | 0x95, _, 0..0x80, ..] => 3,
            [0xe2, 0x94 | 0x95, _, 0xe2, 0x94 | 0x95, ..] => 3,
            _ => text.graphemes(true).next()?.len(),
        };
        let (grapheme, rest) = text.split_at(length);
        text = rest;
        Some(grapheme)
    })
}

/// Wraps at spaces, starting each later line with `indent`. Gives at least one line; line ends become spaces.
pub fn wrap(line: &Line, columns: usize, indent: &Line) -> Vec<Line<'static>> {
    let flat = Flat::new(line);
    let indent = Flat::new(indent);
    let (indent_end, indent_width) = indent.fit(0, columns / 2);
    let (mut lines, mut start) = (Vec::new(), 0);
    loop {
        let (hang, room) = if lines.is_empty() { (0, columns) } else { (indent_end, columns - indent_width) };
        let marker = if lines.is_empty() { flat.fit(0, indent_width).0 } else { start };
        let end = line_end(&flat, start, marker, room);
        lines.push(indent.spans(0..hang).chain(flat.spans(start..end)).collect());
        start = flat.text.len() - flat.text[end..].trim_start_matches(' ').len();
        if start == flat.text.len() {
            return lines;
        }
    }
}

/// Wraps to at most `rows` lines, the last of which ends with an ellipsis if there was more.
pub fn wrap_within(line: &Line, columns: usize, rows: usize) -> Vec<Line<'static>> {
    let mut lines = wrap(&truncate(line, columns.saturating_mul(rows + 1)), columns, &Line::default());
    let rest = lines.split_off(rows.min(lines.len()));
    if let (Some(last), Some(next)) = (lines.last_mut(), rest.into_iter().next()) {
        last.spans.extend([Span::raw(" ")].into_iter().chain(next).chain([Span::styled("…", theme::MUTED)]));
        *last = truncate(last, columns);
    }
    lines
}

/// The first line of a text, and a few words on how many follow it.
pub fn first_line(text: &str) -> (&str, String) {
    let (first, rest) = text.trim().split_once('\n').unwrap_or((text.trim(), ""));
    match rest.lines().count() {
        0 => (first, String::new()),
        // A call's label is itself cut short when it is long.
        more if rest.ends_with('…') => (first, format!(" +{more} or more lines")),
        more => (first, format!(" +{}", count(more, "line"))),
    }
}

/// Where the line from `start` ends. A space before `marker` is no place to break: it would strand a bullet.
fn line_end(flat: &Flat, start: usize, marker: usize, room: usize) -> usize {
    let (end, _) = flat.fit(start, room);
    let rest = &flat.text[end..];
    if end == start {
        return end + graphemes(rest).next().map_or(0, str::len);
    }
    if rest.is_empty() || rest.starts_with(' ') {
        return end;
    }
    let words = flat.text.get(marker..end).and_then(|text| text.rsplit_once(' '));
    match words.map(|(before, _)| before.trim_end_matches(' ')) {
        Some(before) if !before.is_empty() => marker + before.len(),
        _ => end,
    }
}

/// Cuts a line that is too wide, and ends it with an ellipsis.
pub fn truncate(line: &Line, columns: usize) -> Line<'static> {
    let flat = Flat::new(line);
    let (end, _) = flat.fit(0, columns);
    if end == flat.text.len() || columns == 0 {
        return flat.spans(0..end).collect();
    }
    flat.spans(0..flat.fit(0, columns - 1).0).chain([Span::styled("…", theme::MUTED)]).collect()
}

/// One line with `left` and `right` at its edges. When both do not fit, `left` may keep half.
pub fn justify(left: &Line, right: &Line, columns: usize) -> Line<'static> {
    const GAP: usize = 2;
    let right = truncate(right, columns.saturating_sub(line_width(left).min(columns / 2) + GAP));
    let room = columns.saturating_sub(line_width(&right));
    let left = truncate(left, if room == columns { room } else { room.saturating_sub(GAP) });
    pad(left, room).into_iter().chain(right).collect()
}

/// Fills a line with spaces up to `columns`.
pub fn pad(mut line: Line<'static>, columns: usize) -> Line<'static> {
    line.push_span(" ".repeat(columns.saturating_sub(line_width(&line))));
    line
}

/// What shows of a line that is scrolled sideways by `skip` columns.
pub fn slice(line: &Line, skip: usize, columns: usize) -> Line<'static> {
    let flat = Flat::new(line);
    let (mut start, mut skipped) = (0, 0);
    for grapheme in graphemes(&flat.text) {
        if skipped >= skip {
            break;
        }
        (start, skipped) = (start + grapheme.len(), skipped + width(grapheme));
    }
    let cut = skipped.saturating_sub(skip).min(columns);
    let (end, _) = flat.fit(start, columns - cut);
    std::iter::once(Span::raw(" ".repeat(cut))).chain(flat.spans(start..end)).collect()
}

/// The line with some stretches of its [`Flat`] text marked as found. They come in order.
pub(crate) fn highlight(line: &Line, stretches: impl Iterator<Item = Range<usize>>) -> Line<'static> {
    let flat = Flat::new(line);
    let (mut marked, mut start) = (Line::default(), 0);
    for (bytes, found) in stretches.filter_map(|bytes| Some((bytes.clone(), flat.text.get(bytes)?))) {
        marked.spans.extend(flat.spans(start..bytes.start));
        marked.push_span(Span::styled(found.to_owned(), theme::FOUND));
        start = bytes.end;
    }
    marked.spans.extend(flat.spans(start..flat.text.len()));
    marked
}

/// 950, 12k, 1.2M.
pub fn thousands(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{}M", (number / 100_000) as f64 / 10.0),
    }
}
