//! Fenced code, and its colours.

use std::sync::LazyLock;

use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};
use syntect::easy::ScopeRegionIterator;
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use super::margin::Margin;
use crate::text::line_width;
use crate::{aside, theme};

/// Grammars can take quadratic time, so a longer line stays plain.
const LONGEST_COLOURED: usize = 400;
const PLAIN_LANGUAGES: [&str; 6] = ["", "text", "txt", "plain", "plaintext", "mermaid"];

static SYNTAXES: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_no_newlines);
static STYLES: LazyLock<Vec<(Scope, Style)>> = LazyLock::new(|| {
    theme::SYNTAX.iter().filter_map(|&(name, style)| Some((Scope::new(name).ok()?, style))).collect()
});

/// Colours the lines of one piece of code, in order.
#[derive(Clone)]
pub struct Highlighter(Option<Box<(ParseState, ScopeStack)>>);

impl Highlighter {
    /// `language` is a name or a file extension. An unknown one gives plain lines.
    pub fn new(language: &str) -> Self {
        let language = if matches!(language, "shell" | "console") { "bash" } else { language };
        let known =
            (!PLAIN_LANGUAGES.contains(&language)).then(|| aside(|| SYNTAXES.find_syntax_by_token(language)));
        Self(known.flatten().map(|syntax| Box::new((ParseState::new(syntax), ScopeStack::new()))))
    }

    pub fn line(&mut self, text: &str) -> Line<'static> {
        self.coloured(text).unwrap_or_else(|| Line::raw(text.to_owned()))
    }

    fn coloured(&mut self, text: &str) -> Option<Line<'static>> {
        let (parser, scopes) = self.0.as_deref_mut().filter(|_| text.len() <= LONGEST_COLOURED)?;
        // A grammar compiles its patterns as it first meets them, so even a short line can take long.
        let changes = aside(|| parser.parse_line(text, &SYNTAXES)).ok()?;
        let span = |(piece, change): (&str, _)| {
            scopes.apply(change).ok()?;
            Some(Span::styled(piece.to_owned(), style_of(scopes)))
        };
        ScopeRegionIterator::new(&changes, text).map(span).collect()
    }
}

fn style_of(scopes: &ScopeStack) -> Style {
    let known = |&scope: &Scope| STYLES.iter().find(|(prefix, _)| prefix.is_prefix_of(scope));
    scopes.as_slice().iter().rev().find_map(known).map_or(theme::PLAIN, |&(_, style)| style)
}

#[derive(Clone)]
pub(super) struct Fence {
    marks: String,
    column: usize,
    quotes: usize,
    highlighter: Highlighter,
}

impl Fence {
    /// The fence that a line opens, and what else the line says.
    pub fn open(line: &str) -> Option<(Self, Option<Line<'static>>)> {
        let (Margin { mut first, is_item, .. }, text) = Margin::read(line);
        let mark = text.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
        let info = text.trim_start_matches(mark);
        let marks = &text[..text.len() - info.len()];
        if marks.len() < 3 || info.contains('`') {
            return None;
        }
        let fence = Self {
            marks: marks.to_owned(),
            column: line_width(&first),
            quotes: line[..line.len() - text.len()].matches('>').count(),
            highlighter: Highlighter::new(info.trim().split([' ', ',']).next().unwrap_or_default()),
        };
        first.push_span(Span::styled(info.trim().to_owned(), theme::MUTED));
        Some((fence, (is_item || !info.trim().is_empty()).then_some(first)))
    }

    pub fn is_closed_by(&self, line: &str) -> bool {
        let text = self.dedent(line).trim_end();
        let marks = text.trim_start_matches(' ');
        text.len() - marks.len() < 4
            && marks.starts_with(&self.marks)
            && marks.chars().all(|mark| self.marks.starts_with(mark))
    }

    pub fn line(&mut self, line: &str, coloured: bool) -> Line<'static> {
        if !coloured {
            self.highlighter = Highlighter(None);
        }
        let code = self.dedent(line);
        self.highlighter.line(code)
    }

    /// The column at which the code is shown.
    pub fn indent(&self) -> usize {
        self.column + 2
    }

    /// The line without the margin that the fence itself has.
    pub fn dedent<'a>(&self, line: &'a str) -> &'a str {
        let mut quotes = 0;
        let in_margin = |&byte: &u8| {
            quotes += usize::from(byte == b'>');
            byte == b' ' || byte == b'>' && quotes <= self.quotes
        };
        &line[line.bytes().take(self.column).take_while(in_margin).count()..]
    }
}
