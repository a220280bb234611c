//! Lines laid out for one tab, each knowing what it stands for.

mod comments;
mod diagram;
mod full_plan;
mod permits;
mod steps;
mod summary;

use countersign_store::risk::Risk;
use countersign_store::{CommentId, Seq};
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

pub(super) use self::diagram::{caption, likely_rows, place};
pub(crate) use self::permits::permits_in_words;
pub(super) use self::permits::permitted;
use super::document::Document;
use crate::markdown;
use crate::palette::Palette;
use crate::screen::Scene;
use crate::text::{line_width, wrap};
use crate::theme;

/// What a row stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Spot {
    /// The line of the plan that a comment made here is about.
    pub line: Option<u32>,
    pub target: Target,
}

/// What Enter opens.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) enum Target {
    #[default]
    Nothing,
    /// The plan's own text, and whatever question, diagram or file its line names.
    Text,
    /// The spot's line, in the full plan.
    Source,
    File(String),
    /// An index into the plan's diagrams.
    Diagram(usize),
    /// Indices into the plan's questions, and into that one's options.
    Question(usize, usize),
    /// The comment that starts a thread.
    Thread(CommentId),
    /// The session, where the plan runs.
    Run,
}

impl Spot {
    pub fn at(line: u32, target: Target) -> Self {
        Self { line: Some(line), target }
    }

    pub fn on(target: Target) -> Self {
        Self { line: None, target }
    }
}

/// All that can change a page of one document. While these stay the same, its rows are kept.
#[derive(PartialEq)]
pub(super) struct Ingredients {
    width: usize,
    session: Seq,
    drift: Vec<String>,
    diagrams_drawn: usize,
    /// The length of the answer that is streaming, on the page that shows it.
    pub answered: Option<usize>,
}

impl Ingredients {
    pub fn of(width: usize, document: &Document, scene: &Scene) -> Self {
        let diagrams_drawn = document.drawings.iter().filter(|drawing| drawing.get().is_some()).count();
        Self {
            width,
            session: scene.session.seq,
            drift: scene.facts.drift.clone(),
            diagrams_drawn,
            answered: None,
        }
    }
}

#[derive(Default)]
pub(super) struct Page {
    pub width: usize,
    pub palette: Palette,
    pub lines: Vec<Line<'static>>,
    pub spots: Vec<Spot>,
    /// What the rows added from now on stand for.
    pub spot: Spot,
}

impl Page {
    pub fn new(width: usize) -> Self {
        Self { width, ..Self::default() }
    }

    /// One row, however wide.
    pub fn row(&mut self, line: Line<'static>) {
        self.lines.push(line);
        self.spots.push(self.spot.clone());
    }

    /// Wraps `text` after `lead`, with its later rows under its first.
    pub fn item<'a>(&mut self, lead: impl Into<Span<'a>>, text: impl IntoIterator<Item = Span<'a>>) {
        let lead = lead.into();
        let indent = Line::raw(" ".repeat(lead.width()));
        self.hang(&std::iter::once(lead).chain(text).collect(), &indent);
    }

    pub fn hang(&mut self, line: &Line, indent: &Line) {
        wrap(line, self.width, indent).into_iter().for_each(|row| self.row(row));
    }

    pub fn text(&mut self, text: &str, style: Style) {
        self.item("", [Span::styled(text, style)]);
    }

    /// Markdown, with `margin` before each row.
    pub fn markdown(&mut self, margin: &Span<'static>, text: &str) {
        for row in markdown::render(text, self.width.saturating_sub(margin.width())) {
            self.row(std::iter::once(margin.clone()).chain(row.line).collect());
        }
    }

    /// Whole, with each of its lines and wraps marked.
    pub fn command(&mut self, margin: &str, command: &str) {
        let muted = |mark: &str| Span::styled(format!("{margin}{mark} "), theme::MUTED);
        for (index, line) in command.lines().enumerate() {
            let spans = [muted(if index == 0 { "$" } else { ">" }), Span::styled(line, theme::CODE)];
            self.hang(&Line::from_iter(spans), &muted("↪").into());
        }
    }

    /// Puts a remark at the right of the row at `index`. Says whether there was room.
    pub fn remark(&mut self, index: usize, remark: &Line<'static>) -> bool {
        let Some(row) = self.lines.get_mut(index) else { return false };
        let room = self.width.saturating_sub(line_width(row) + line_width(remark));
        if room >= 2 {
            row.push_span(" ".repeat(room));
            row.spans.extend(remark.iter().cloned());
        }
        room >= 2
    }

    /// A blank row, unless there is one already. What follows stands for nothing.
    pub fn gap(&mut self) {
        self.spot = Spot::default();
        if self.lines.last().is_some_and(|last| last.width() > 0) {
            self.row(Line::default());
        }
    }

    pub fn heading(&mut self, title: &str) {
        self.gap();
        self.text(title, theme::STRONG);
    }

    pub fn warn(&mut self, text: &str) {
        self.item(Span::styled("! ", theme::WARN.bold()), [Span::styled(text, theme::WARN)]);
    }
}

pub(super) fn muted(text: impl Into<String>) -> Span<'static> {
    Span::styled(text.into(), theme::MUTED)
}

fn risk_label(risk: Risk) -> Span<'static> {
    Span::styled(format!("{risk} risk"), theme::risk(risk))
}

/// The parts, with a dot between each two.
pub(super) fn dotted(parts: impl IntoIterator<Item = Span<'static>>) -> Line<'static> {
    parts.into_iter().flat_map(|part| [muted(" · "), part]).skip(1).collect()
}
