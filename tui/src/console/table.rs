//! A live table. The cursor stays on its row while others come, go and change places.

use ratatui_core::text::{Line, Span};

use crate::pager::Sheet;
use crate::terminal::{Key, Row};
use crate::text::{line_width, pad, truncate};
use crate::theme;

const GAP: usize = 2;
const WIDEST: usize = 28;
/// What the last column keeps, for which others give way.
const ROOM_FOR_LAST: usize = 24;
/// The same, against a column that gives way as soon as [`FIRST_TO_GO`].
const AMPLE_FOR_LAST: usize = 48;
pub(super) const FIRST_TO_GO: u8 = u8::MAX;

/// What a table shows at one moment.
pub(super) struct Listing {
    /// Each title, and how soon the column gives way on a narrow screen: 0 is never.
    pub columns: &'static [(&'static str, u8)],
    pub records: Vec<Record>,
    pub empty: &'static str,
}

pub(super) struct Record {
    /// Tells it from the others, from one moment to the next.
    pub id: String,
    /// What a command calls it.
    pub name: String,
    pub cells: Vec<Line<'static>>,
}

#[derive(Default)]
pub(super) struct Table {
    /// Until it is moved, the cursor rides on whichever record is first.
    chosen: Option<String>,
    index: usize,
    top: usize,
    height: usize,
}

impl Table {
    pub fn current<'a>(&mut self, records: &'a [Record]) -> Option<&'a Record> {
        let found = records.iter().position(|record| Some(&record.id) == self.chosen.as_ref());
        self.index = found.unwrap_or(self.index).min(records.len().saturating_sub(1));
        records.get(self.index)
    }

    pub fn go(&mut self, key: Key, records: &[Record]) {
        self.current(records);
        self.index = match key {
            Key::Up | Key::Char('k') => self.index.saturating_sub(1),
            Key::Down | Key::Char('j') => self.index + 1,
            Key::PageUp => self.index.saturating_sub(self.height),
            Key::PageDown => self.index + self.height,
            Key::Home | Key::Char('g') => 0,
            Key::End | Key::Char('G') => records.len(),
            _ => return,
        };
        self.chosen = None;
        self.chosen = self.current(records).map(|record| record.id.clone());
    }

    pub fn draw(&mut self, listing: &Listing, sheet: &Sheet) -> Vec<Row> {
        if self.current(&listing.records).is_none() {
            return vec![Row::default(), sheet.inset(&Line::styled(listing.empty, theme::MUTED))];
        }
        self.height = sheet.body_height().saturating_sub(1).max(1);
        let last_top = listing.records.len().saturating_sub(self.height);
        self.top = self.top.min(last_top).clamp((self.index + 1).saturating_sub(self.height), self.index);
        let shown = listing.records.iter().enumerate().skip(self.top).take(self.height);
        let widths = widths(listing.columns, shown.clone().map(|(_, record)| record), sheet.width());
        let line = |cells: &[Line<'static>]| {
            let cells = cells.iter().zip(&widths).filter(|(_, width)| **width > 0);
            let cells = cells.flat_map(|(cell, width)| pad(truncate(cell, *width), width + GAP).spans);
            cells.collect::<Line>()
        };
        let titles: Vec<_> =
            listing.columns.iter().map(|(title, _)| Span::styled(*title, theme::MUTED).into()).collect();
        let rows = shown.map(|(index, record)| sheet.pointed(index == self.index, &line(&record.cells)));
        [sheet.pointed(false, &line(&titles))].into_iter().chain(rows).collect()
    }
}

/// Zero for a column that is left out. The last takes whatever remains.
fn widths<'a>(columns: &[(&str, u8)], records: impl Iterator<Item = &'a Record>, room: usize) -> Vec<usize> {
    let mut widths: Vec<usize> = columns.iter().map(|(title, _)| title.len()).collect();
    for record in records {
        widths
            .iter_mut()
            .zip(&record.cells)
            .for_each(|(width, cell)| *width = line_width(cell).clamp(*width, WIDEST));
    }
    let wanted = widths.pop().unwrap_or(0).min(ROOM_FOR_LAST);
    let used =
        |widths: &[usize]| widths.iter().filter(|width| **width > 0).map(|width| width + GAP).sum::<usize>();
    let mut dispensable: Vec<_> = columns.iter().enumerate().filter(|(_, (_, soon))| *soon > 0).collect();
    dispensable.sort_by_key(|(_, (_, soon))| *soon);
    while let Some((index, (_, soon))) = dispensable.pop()
        && used(&widths) + if *soon == FIRST_TO_GO { AMPLE_FOR_LAST } else { wanted } > room
        && let Some(width) = widths.get_mut(index)
    {
        *width = 0;
    }
    widths.push(room.saturating_sub(used(&widths)));
    widths
}
