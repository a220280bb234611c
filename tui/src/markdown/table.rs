//! Tables, fitted to the width.

use ratatui_core::layout::Alignment;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::{Sourced, inline};
use crate::text::{line_width, pad, wrap};
use crate::theme;

/// Columns are sized by this many rows. Later ones wrap to fit, and leave the earlier ones be.
const MEASURED_ROWS: usize = 24;
const GAP: &str = "  ";
/// Rather than squeeze a column below this, a table is shown as a list of records.
const NARROWEST: usize = 6;

type Cells = Vec<Line<'static>>;

#[derive(Clone)]
pub(super) struct Table {
    width: usize,
    /// The source line of the next row to be shown.
    source: usize,
    alignments: Vec<Alignment>,
    header: Cells,
    waiting: Vec<Cells>,
    shape: Option<Shape>,
}

#[derive(Clone)]
enum Shape {
    Columns(Vec<usize>),
    Records,
}

impl Table {
    pub fn start(header: &str, dashes: &str, source: usize, width: usize) -> Option<Self> {
        let alignments: Vec<_> = split(dashes).map(alignment).collect::<Option<_>>()?;
        let header = cells(header, theme::STRONG);
        let table = Self { width, source, alignments, header, waiting: Vec::new(), shape: None };
        (dashes.contains('|') && table.header.len() == table.alignments.len()).then_some(table)
    }

    /// A row with too many cells ends the table, where others would drop its last cells.
    pub fn takes(&self, text: &str) -> bool {
        text.contains('|') && split(text).count() <= self.header.len()
    }

    pub fn push(&mut self, text: &str, out: &mut Vec<Sourced>) {
        self.waiting.push(cells(text, theme::PLAIN));
        if self.shape.is_some() || self.waiting.len() >= MEASURED_ROWS {
            self.flush(out);
        }
    }

    pub fn flush(&mut self, out: &mut Vec<Sourced>) {
        let mut rows = Vec::new();
        let shape = self.shape.take().unwrap_or_else(|| {
            let shape = self.measure();
            rows.extend([self.draw(&self.header, &shape, &[]), vec![self.rule(&shape)]]);
            shape
        });
        rows.extend(self.waiting.iter().map(|cells| self.draw(cells, &shape, &self.header)));
        for lines in rows {
            out.extend(Sourced::all(self.source, lines));
            self.source += 1;
        }
        self.waiting.clear();
        self.shape = Some(shape);
    }

    /// Narrow columns get all they need, and the wide ones share the rest.
    fn measure(&self) -> Shape {
        let rows = || self.waiting.iter().chain([&self.header]);
        let need =
            |column: usize| rows().filter_map(|cells| cells.get(column)).map(line_width).fold(1, usize::max);
        let mut widths: Vec<usize> = (0..self.header.len()).map(need).collect();
        let mut room = self.width.saturating_sub(GAP.len() * widths.len().saturating_sub(1));
        let mut narrowest_first: Vec<&mut usize> = widths.iter_mut().collect();
        narrowest_first.sort();
        for (left, width) in (1..=narrowest_first.len()).rev().zip(narrowest_first) {
            let share = room / left;
            if share < NARROWEST.min(*width) {
                return Shape::Records;
            }
            *width = share.min(*width);
            room -= *width;
        }
        Shape::Columns(widths)
    }

    fn rule(&self, shape: &Shape) -> Line<'static> {
        let rule = match shape {
            Shape::Columns(widths) => {
                widths.iter().map(|&width| "─".repeat(width)).collect::<Vec<_>>().join(GAP)
            }
            Shape::Records => "─".repeat(self.width),
        };
        Line::from(Span::styled(rule, theme::MUTED))
    }

    fn draw(&self, cells: &Cells, shape: &Shape, labels: &[Line<'static>]) -> Vec<Line<'static>> {
        match shape {
            Shape::Columns(widths) => self.side_by_side(cells, widths),
            Shape::Records => self.record(cells, labels),
        }
    }

    fn side_by_side(&self, cells: &Cells, widths: &[usize]) -> Vec<Line<'static>> {
        let columns: Vec<_> =
            cells.iter().zip(widths).map(|(cell, &width)| wrap(cell, width, &Line::default())).collect();
        let height = columns.iter().map(Vec::len).max().unwrap_or(0);
        let line = |index: usize| {
            let (mut line, mut start) = (Line::default(), 0);
            for ((column, width), alignment) in columns.iter().zip(widths).zip(&self.alignments) {
                if let Some(cell) = column.get(index) {
                    let spare = width.saturating_sub(line_width(cell));
                    let shift = match alignment {
                        Alignment::Left => 0,
                        Alignment::Center => spare / 2,
                        Alignment::Right => spare,
                    };
                    line = pad(line, start + shift);
                    line.spans.extend(cell.iter().cloned());
                }
                start += width + GAP.len();
            }
            line
        };
        (0..height).flat_map(|index| wrap(&line(index), self.width, &Line::default())).collect()
    }

    fn record(&self, cells: &Cells, labels: &[Line<'static>]) -> Vec<Line<'static>> {
        let field = |(index, cell): (usize, &Line<'static>)| {
            let mut line = Line::raw(if index == 0 { "• " } else { GAP });
            if let Some(label) = labels.get(index) {
                line.spans.extend(label.iter().cloned().chain([Span::raw(": ")]));
            }
            line.spans.extend(cell.iter().cloned());
            wrap(&line, self.width, &Line::raw(GAP.repeat(2)))
        };
        cells.iter().enumerate().flat_map(field).collect()
    }
}

fn cells(row: &str, style: Style) -> Cells {
    split(row).map(|cell| inline::spans(&cell.replace("\\|", "|"), style).into()).collect()
}

fn split(row: &str) -> impl Iterator<Item = &str> {
    let row = row.trim();
    let mut previous = ' ';
    let is_bar = move |letter| std::mem::replace(&mut previous, letter) != '\\' && letter == '|';
    row.strip_prefix('|').unwrap_or(row).split_terminator(is_bar).map(str::trim)
}

fn alignment(dashes: &str) -> Option<Alignment> {
    let inner = dashes.trim_matches(':');
    let alignment = match (dashes.starts_with(':'), dashes.ends_with(':')) {
        (true, true) => Alignment::Center,
        (false, true) => Alignment::Right,
        (_, false) => Alignment::Left,
    };
    (!inner.is_empty() && inner.bytes().all(|byte| byte == b'-')).then_some(alignment)
}
