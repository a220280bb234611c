//! What a terminal should show at one moment.

use std::ops::Range;

use super::Row;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    pub width: usize,
    pub height: usize,
}

impl Size {
    /// The size a client reports, within reason. Zero means that it does not know.
    pub fn new(width: u32, height: u32) -> Self {
        let clamp = |given: u32, usual, most| if given == 0 { usual } else { given.min(most) as usize };
        Self { width: clamp(width, 80, 1000), height: clamp(height, 24, 500) }
    }
}

/// Counted from zero, at the top left.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cursor {
    pub row: usize,
    pub column: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    /// From the top. Missing rows are blank, and what lies outside the screen is cut off.
    pub rows: Vec<Row>,
    /// `None` hides the cursor.
    pub cursor: Option<Cursor>,
    /// Rows that tend to move up or down together, such as a transcript. The painter finds how far.
    pub scrolls: Option<Range<usize>>,
}

impl Frame {
    pub(super) fn fit(&mut self, size: Size) {
        self.rows.resize(size.height, Row::default());
        for row in self.rows.iter_mut().filter(|row| row.width() > size.width) {
            *row = Row::new(&row.to_line(), size.width);
        }
        self.cursor = self.cursor.filter(|cursor| cursor.row < size.height && cursor.column < size.width);
        self.scrolls = self.scrolls.take().map(|rows| rows.start.min(size.height)..rows.end.min(size.height));
    }
}
