//! What each source line is: prose, a heading, a rule, code or part of a table.

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::code::Fence;
use super::margin::Margin;
use super::table::Table;
use super::{Sourced, inline};
use crate::text::wrap;
use crate::theme;

/// A longer line is read in pieces, so that the end of a huge paragraph costs no more than its start.
const PIECE: usize = 1024;
/// How many bytes of code one text gets coloured, which bounds the time it can take.
const COLOURED_CODE: usize = 32 * 1024;

#[derive(Clone)]
pub(super) struct Blocks {
    width: usize,
    source: usize,
    open: Open,
    unfinished: Option<Unfinished>,
    /// The source of a blank line, held back until something follows it.
    gap: Option<usize>,
    started: bool,
    in_list: bool,
    code_read: usize,
}

#[derive(Clone, Default)]
enum Open {
    #[default]
    Nothing,
    /// A line with a bar, which heads a table if a row of dashes comes next.
    Header(String),
    Table(Table),
    Code(Fence),
}

/// A source line, or its last row so far, before wrapping.
#[derive(Clone)]
struct Unfinished {
    line: Line<'static>,
    indent: Line<'static>,
    /// The style of further Markdown on this line; `None` if the rest is to be shown as it is.
    prose: Option<Style>,
}

impl Blocks {
    pub fn new(width: usize) -> Self {
        Self {
            width,
            source: 1,
            open: Open::Nothing,
            unfinished: None,
            gap: None,
            started: false,
            in_list: false,
            code_read: 0,
        }
    }

    /// Reads as much as no later text can change, and says how many bytes that was.
    pub fn read(&mut self, text: &str, out: &mut Vec<Sourced>) -> usize {
        let mut rest = text;
        loop {
            let window = &rest[..rest.floor_char_boundary(PIECE)];
            if let Some((line, _)) = window.split_once('\n') {
                self.line(line, out);
                rest = &rest[line.len() + 1..];
            } else if rest.len() > PIECE {
                let (piece, after) = rest.split_at(inline::last_break(window));
                self.piece(piece, out);
                rest = after;
            } else {
                return text.len() - rest.len();
            }
        }
    }

    pub fn finish(mut self, rest: &str, out: &mut Vec<Sourced>) {
        if !rest.is_empty() {
            self.line(rest, out);
        }
        self.close(out);
    }

    fn line(&mut self, text: &str, out: &mut Vec<Sourced>) {
        let text = text.strip_suffix('\r').unwrap_or(text);
        let whole = self.resume(text).or_else(|| self.block(text, out));
        out.extend(whole.into_iter().flat_map(|whole| self.wrapped(&whole, self.source)));
        self.source += 1;
    }

    fn piece(&mut self, text: &str, out: &mut Vec<Sourced>) {
        let mut start = self.resume(text).unwrap_or_else(|| match &self.open {
            Open::Code(fence) => Unfinished::code(Line::raw(fence.dedent(text).to_owned()), fence.indent()),
            Open::Nothing | Open::Header(_) | Open::Table(_) => {
                self.close(out);
                self.end_gap(out);
                self.prose(text)
            }
        });
        out.extend(self.wrapped(&start, self.source));
        start.line = out.pop().map(|last| last.line).unwrap_or_default();
        self.unfinished = Some(start);
    }

    fn resume(&mut self, text: &str) -> Option<Unfinished> {
        let mut start = self.unfinished.take()?;
        let more =
            start.prose.map_or_else(|| vec![Span::raw(text.to_owned())], |style| inline::spans(text, style));
        start.line.spans.extend(more);
        Some(start)
    }

    /// Takes a whole line, and gives what is to be shown of it now.
    fn block(&mut self, text: &str, out: &mut Vec<Sourced>) -> Option<Unfinished> {
        match &mut self.open {
            Open::Code(fence) if fence.is_closed_by(text) => {
                self.open = Open::Nothing;
                return None;
            }
            Open::Code(fence) => {
                self.code_read += text.len();
                return Some(Unfinished::code(
                    fence.line(text, self.code_read <= COLOURED_CODE),
                    fence.indent(),
                ));
            }
            Open::Header(header)
                if let Some(table) = Table::start(header, text, self.source - 1, self.width) =>
            {
                self.open = Open::Table(table);
                return None;
            }
            Open::Table(table) if table.takes(text) => {
                table.push(text, out);
                return None;
            }
            Open::Nothing | Open::Header(_) | Open::Table(_) => self.close(out),
        }
        if text.trim().is_empty() {
            self.gap = self.gap.or(self.started.then_some(self.source));
            return None;
        }
        self.end_gap(out);
        if let Some((fence, label)) = Fence::open(text) {
            self.open = Open::Code(fence);
            return label.map(|line| Unfinished { line, indent: Line::default(), prose: None });
        }
        if text.contains('|') {
            self.open = Open::Header(text.to_owned());
            return None;
        }
        Some(self.prose(text))
    }

    fn prose(&mut self, text: &str) -> Unfinished {
        if is_rule(text) {
            let line = Line::styled("─".repeat(self.width), theme::MUTED);
            return Unfinished { line, indent: Line::default(), prose: None };
        }
        let indented = text.starts_with("    ") || text.starts_with('\t');
        if indented && !self.in_list {
            return Unfinished::code(Line::raw(text.to_owned()), 0);
        }
        let (Margin { mut first, indent, is_item }, text) = Margin::read(text);
        self.in_list = is_item || self.in_list && !first.spans.is_empty();
        let (style, text) = heading(text).unwrap_or((theme::PLAIN, text));
        first.spans.extend(inline::spans(text, style));
        Unfinished { line: first, indent, prose: Some(style) }
    }

    fn close(&mut self, out: &mut Vec<Sourced>) {
        match std::mem::take(&mut self.open) {
            Open::Header(text) => {
                let prose = self.prose(&text);
                out.extend(self.wrapped(&prose, self.source - 1));
            }
            Open::Table(mut table) => table.flush(out),
            Open::Nothing | Open::Code(_) => {}
        }
    }

    fn end_gap(&mut self, out: &mut Vec<Sourced>) {
        out.extend(self.gap.take().map(|source| Sourced { source, line: Line::default() }));
        self.started = true;
    }

    fn wrapped(&self, text: &Unfinished, source: usize) -> impl Iterator<Item = Sourced> + use<> {
        Sourced::all(source, wrap(&text.line, self.width, &text.indent))
    }
}

impl Unfinished {
    fn code(mut line: Line<'static>, indent: usize) -> Self {
        let margin = " ".repeat(indent);
        let indent = Line::styled(format!("{margin}↪ "), theme::MUTED);
        line = std::iter::once(Span::raw(margin)).chain(crate::text::truncate(&line, usize::MAX)).collect();
        Self { line, indent, prose: None }
    }
}

fn is_rule(text: &str) -> bool {
    let marks = || text.chars().filter(|letter| !letter.is_whitespace());
    ['-', '*', '_', '='].iter().any(|&mark| marks().all(|letter| letter == mark)) && marks().count() >= 3
}

fn heading(text: &str) -> Option<(Style, &str)> {
    let (marks, title) = text.split_once(' ')?;
    let style = match marks {
        "#" => theme::TITLE,
        "##" => theme::STRONG,
        "###" | "####" | "#####" | "######" => theme::STRONG.patch(theme::EMPHASIS),
        _ => return None,
    };
    Some((style, title))
}
