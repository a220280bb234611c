//! The rows of one block as they are written: a mark in the margin, and wrapped text beside it.

use countersign_store::UserName;
use countersign_store::text::count;
use jiff::{Timestamp, ZonedDateTime};
use ratatui_core::text::{Line, Span};

use crate::palette::Palette;
use crate::terminal::Row;
use crate::text::{wrap, wrap_within};
use crate::theme;

/// The column at which all text starts.
pub(super) const MARGIN: usize = 3;

/// All that a layout depends on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Look {
    pub width: usize,
    /// Output, diffs and long messages are shown whole.
    pub unfolded: bool,
    pub palette: Palette,
    /// Midnight, in the zone that times are shown in.
    pub today: ZonedDateTime,
}

pub(super) struct Page<'a> {
    pub look: &'a Look,
    rows: Vec<Row>,
}

impl<'a> Page<'a> {
    pub fn new(look: &'a Look) -> Self {
        Self { look, rows: Vec::new() }
    }

    pub fn into_rows(self) -> Vec<Row> {
        self.rows
    }

    /// The room beside the margin.
    pub fn columns(&self) -> usize {
        self.look.width.saturating_sub(MARGIN + 1)
    }

    pub fn wrap(&self, line: &Line) -> Vec<Line<'static>> {
        wrap(line, self.columns(), &Line::default())
    }

    /// Wrapped, and unless the transcript is unfolded, cut to so many rows.
    pub fn folded(&self, line: &Line, rows: usize) -> Vec<Line<'static>> {
        if self.look.unfolded { self.wrap(line) } else { wrap_within(line, self.columns(), rows) }
    }

    /// Wrapped, with `mark` beside its first row.
    pub fn marked(&mut self, mark: Span<'static>, line: &Line) {
        self.marked_rows(mark, self.wrap(line));
    }

    pub fn marked_rows(&mut self, mark: Span<'static>, lines: Vec<Line<'static>>) {
        let marks = std::iter::once(mark).chain(std::iter::repeat(Span::raw(" ")));
        marks.zip(lines).for_each(|(mark, line)| self.row(mark, line));
    }

    /// Wrapped, with `bar` beside every row.
    pub fn barred(&mut self, bar: &Span<'static>, line: &Line) {
        self.wrap(line).into_iter().for_each(|line| self.row(bar.clone(), line));
    }

    pub fn plain(&mut self, line: &Line) {
        self.marked(Span::raw(" "), line);
    }

    pub fn row(&mut self, mark: Span<'static>, line: Line) {
        let spans =
            line.spans.into_iter().map(|span| Span::styled(span.content, line.style.patch(span.style)));
        let row: Line = [Span::raw(" "), mark, Span::raw(" ")].into_iter().chain(spans).collect();
        self.rows.push(Row::new(&row, self.look.width));
    }

    /// Stands in for the lines that are left out.
    pub fn fold(&self, lines: usize) -> Line<'static> {
        let hint = if self.look.unfolded { "" } else { " · ctrl+t" };
        Line::from(Span::styled(format!("… {}{hint}", count(lines, "more line")), theme::MUTED))
    }

    /// "alice 14:02", with the date if it was not today.
    pub fn signature(&self, by: &UserName, at: Timestamp) -> Line<'static> {
        let format = if at < self.look.today.timestamp() { " %b %-d %H:%M" } else { " %H:%M" };
        let time = at.to_zoned_datetime(self.look.today.time_zone().clone()).strftime(format).to_string();
        Line::from(vec![self.look.palette.name(by), Span::styled(time, theme::MUTED)])
    }
}
