//! How tool calls and commands look in a transcript.

use std::borrow::Cow;

use countersign_store::chat::{Ending, Output};
use countersign_store::text::count;
use ratatui_core::text::{Line, Span};

use super::page::Page;
use crate::text::first_line;
use crate::{diff, theme};

const READ_ROWS: usize = 2;
const OUTPUT_LINES: usize = 5;
const DIFF_LINES: usize = 16;
const ROWS_FOR_A_LABEL: usize = 2;

pub(super) fn reads(page: &mut Page, labels: &[String]) {
    let mark = Span::styled("▸", theme::MUTED);
    if page.look.unfolded {
        return labels.iter().for_each(|label| page.marked(mark.clone(), &Line::styled(label, theme::MUTED)));
    }
    let summary = |shown: usize| {
        let (named, rest) = labels.split_at(shown);
        let rest = (!rest.is_empty()).then(|| format!("+{}", count(rest.len(), "other")));
        Line::styled(named.iter().cloned().chain(rest).collect::<Vec<_>>().join(" · "), theme::MUTED)
    };
    let shown = (2..=labels.len()).rfind(|&shown| page.wrap(&summary(shown)).len() <= READ_ROWS);
    page.marked(mark, &summary(shown.unwrap_or(labels.len().min(1))));
}

pub(super) fn running(page: &mut Page, label: &str, tail: &str) {
    heading(page, Span::styled("○", theme::WARN), label, []);
    printed(page, tail, false);
}

pub(super) fn ended(page: &mut Page, label: &str, output: &Output) {
    let (style, verdict) = match output.ending {
        Ending::Done => (theme::GOOD, ""),
        Ending::Failed => (theme::BAD, " · failed"),
        Ending::Refused => (theme::WARN, " · refused"),
        Ending::Interrupted => (theme::WARN, " · interrupted, and may have partly run"),
    };
    let mark = Span::styled("●", style);
    match output.diff.as_deref().filter(|diff| !diff.is_empty()) {
        Some(diff) => changed(page, mark, label, diff),
        None => {
            heading(page, mark, label, [Span::styled(verdict, style)]);
            if output.ending != Ending::Interrupted {
                printed(page, &output.text, true);
            }
        }
    }
}

/// The label's first word stands out: the verb, or the `$` of a command.
fn heading(
    page: &mut Page,
    mark: Span<'static>,
    label: &str,
    after: impl IntoIterator<Item = Span<'static>>,
) {
    let (first, more) = first_line(label);
    let (verb, object) = first.split_at(first.find(' ').unwrap_or(first.len()));
    let mut rows =
        page.folded(&vec![Span::styled(verb, theme::STRONG), Span::raw(object)].into(), ROWS_FOR_A_LABEL);
    if page.look.unfolded {
        rows.extend(label.trim().lines().skip(1).flat_map(|line| page.wrap(&Line::raw(line))));
    }
    let mut last = rows.pop().unwrap_or_default();
    last.spans
        .extend((!page.look.unfolded).then(|| Span::styled(more, theme::MUTED)).into_iter().chain(after));
    rows.extend(page.wrap(&last));
    page.marked_rows(mark, rows);
}

/// The end of a command's output, where its verdict is.
fn printed(page: &mut Page, text: &str, is_whole: bool) {
    let lines: Vec<&str> = text.trim_end().lines().collect();
    let folds = !page.look.unfolded && lines.len() > OUTPUT_LINES + usize::from(is_whole);
    let hidden = if folds { lines.len() - OUTPUT_LINES } else { 0 };
    let bar = Span::styled("│", theme::MUTED);
    if folds && is_whole {
        page.row(bar.clone(), page.fold(hidden));
    }
    for line in lines.iter().skip(hidden) {
        let line = Line::styled(as_last_drawn(line), theme::MUTED);
        page.folded(&line, 1).into_iter().for_each(|row| page.row(bar.clone(), row));
    }
}

/// A progress bar draws itself over and over, and programs colour their output unasked.
fn as_last_drawn(line: &str) -> Cow<'_, str> {
    let line = line.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
    let mut pieces = line.split("\x1b[");
    let mut plain = Cow::Borrowed(pieces.next().unwrap_or_default());
    for piece in pieces {
        let after = piece.trim_start_matches(|letter: char| letter.is_ascii_digit() || letter == ';');
        match after.strip_prefix(['m', 'K']) {
            Some(text) => plain.to_mut().push_str(text),
            None => plain.to_mut().extend(["\x1b[", piece]),
        }
    }
    plain
}

fn changed(page: &mut Page, mark: Span<'static>, label: &str, patch: &str) {
    let lines: Vec<&str> = patch.split_inclusive('\n').skip_while(|line| !line.starts_with("@@")).collect();
    let tally = |sign: char, style| {
        let number = lines.iter().filter(|line| line.starts_with(sign)).count();
        (number > 0).then(|| Span::styled(format!(" {sign}{number}"), style))
    };
    heading(page, mark, label, tally('+', theme::ADDED).into_iter().chain(tally('-', theme::REMOVED)));
    let most = if page.look.unfolded || lines.len() <= DIFF_LINES + 2 { lines.len() } else { DIFF_LINES };
    let (shown, hidden) = lines.split_at(most);
    let patch = diff::unified(&shown.concat(), page.columns());
    for (index, line) in patch.lines.into_iter().enumerate().skip(1) {
        let line = if patch.hunks.contains(&index) { Line::styled("⋮", theme::MUTED) } else { line };
        page.row(Span::raw(" "), line);
    }
    if !hidden.is_empty() {
        page.plain(&page.fold(hidden.len()));
    }
}
