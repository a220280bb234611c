//! Turns each frame into the few bytes that set it apart from the last.

use std::io::Write;
use std::ops::Range;

use super::pen::Pen;
use super::{Cursor, Frame, Row, Size};
use crate::text::{graphemes, width};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    On,
    Off,
}

/// Mirrors one terminal, so everything it writes must reach that terminal, after [`super::signal::ENTER`].
pub struct Painter {
    size: Size,
    colour: Colour,
    /// Empty until the screen has been cleared.
    shown: Vec<Row>,
    pen: Pen,
    /// Where the terminal's cursor is, when that is certain.
    at: Option<Cursor>,
    cursor_visible: Option<bool>,
}

impl Painter {
    pub fn new(size: Size, colour: Colour) -> Self {
        Self { size, colour, shown: Vec::new(), pen: Pen::default(), at: None, cursor_visible: None }
    }

    pub fn size(&self) -> Size {
        self.size
    }

    /// Forgets the screen, even at the same size: the next frame is painted in full.
    pub fn resize(&mut self, size: Size) {
        *self = Self::new(size, self.colour);
    }

    /// Appends to `out` what makes the terminal show `frame`: nothing, if it does already.
    pub fn paint(&mut self, mut frame: Frame, out: &mut Vec<u8>) {
        frame.fit(self.size);
        if self.shown.is_empty() {
            out.extend(b"\x1b[0m\x1b[2J");
            self.shown.resize(self.size.height, Row::default());
        } else if let Some(region) = frame.scrolls {
            self.scroll(region, &frame.rows, out);
        }
        let shown = std::mem::take(&mut self.shown);
        for (index, (old, new)) in shown.iter().zip(&frame.rows).enumerate() {
            if old != new {
                self.repaint(index, old, new, out);
            }
        }
        self.shown = frame.rows;
        self.place_cursor(frame.cursor, out);
    }

    /// Deletes or inserts lines within a scroll region, which more terminals know than SU and SD.
    fn scroll(&mut self, region: Range<usize>, rows: &[Row], out: &mut Vec<u8>) {
        let (Some(old), Some(new)) = (self.shown.get_mut(region.clone()), rows.get(region.clone())) else {
            return;
        };
        let Some(shift) = best_shift(old, new) else { return };
        let distance = shift.unsigned_abs();
        let command = if shift > 0 {
            old[..distance].fill(Row::default());
            old.rotate_left(distance);
            'M'
        } else {
            old.rotate_right(distance);
            old[..distance].fill(Row::default());
            'L'
        };
        self.pen.change_to(Pen::default(), out);
        let (top, bottom) = (region.start + 1, region.end);
        _ = write!(out, "\x1b[{top};{bottom}r\x1b[{top}H\x1b[{distance}{command}\x1b[r");
        self.at = None;
    }

    fn repaint(&mut self, row: usize, old: &Row, new: &Row, out: &mut Vec<u8>) {
        let mut byte = new.shared_start(old);
        let tail = &new.text()[byte..];
        let mut column = new.width().saturating_sub(width(tail));
        let mut leftovers = old.width() > new.width() || graphemes(&old.text()[byte..]).any(is_disputed);
        for grapheme in graphemes(tail) {
            self.move_to(Cursor { row, column }, out);
            let pen = new.pen_at(byte);
            self.pen.change_to(if self.colour == Colour::On { pen } else { pen.without_colour() }, out);
            let (columns, disputed) = (width(grapheme), is_disputed(grapheme));
            if disputed && columns > 1 {
                _ = write!(out, "\x1b[{columns}X");
            }
            if columns > 0 {
                out.extend(grapheme.as_bytes());
            }
            (byte, column) = (byte + grapheme.len(), column + columns);
            self.at = (!disputed && column < self.size.width).then_some(Cursor { row, column });
            leftovers |= disputed;
        }
        if leftovers && column < self.size.width {
            self.move_to(Cursor { row, column }, out);
            self.pen.change_to(Pen::default(), out);
            out.extend(b"\x1b[K");
        }
    }

    fn place_cursor(&mut self, cursor: Option<Cursor>, out: &mut Vec<u8>) {
        if let Some(cursor) = cursor {
            self.move_to(cursor, out);
        }
        let visible = cursor.is_some();
        if self.cursor_visible.replace(visible) != Some(visible) {
            out.extend(if visible { b"\x1b[?25h" } else { b"\x1b[?25l" });
        }
    }

    fn move_to(&mut self, cursor: Cursor, out: &mut Vec<u8>) {
        if self.at.replace(cursor) != Some(cursor) {
            _ = write!(out, "\x1b[{};{}H", cursor.row + 1, cursor.column + 1);
        }
    }
}

/// Terminals disagree on the width of emoji and clusters, so what follows one is placed afresh.
fn is_disputed(grapheme: &str) -> bool {
    let mut letters = grapheme.chars();
    matches!(letters.next(), Some('\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}'))
        || letters.next().is_some()
}

/// How far up (or, below zero, down) to move the old rows so that most need no painting, if that pays.
fn best_shift(old: &[Row], new: &[Row]) -> Option<isize> {
    const SCROLL_BYTES: usize = 24;
    if old.iter().zip(new).filter(|(old, new)| old != new).count() < 2 {
        return None;
    }
    let kept = |shift: isize| -> usize {
        let (old, new) = (&old[shift.max(0).unsigned_abs()..], &new[shift.min(0).unsigned_abs()..]);
        old.iter().zip(new).filter(|(old, new)| old == new).map(|(row, _)| row.text().len()).sum()
    };
    let total: usize = new.iter().map(|row| row.text().len()).sum();
    let (mut best, mut most) = (None, kept(0) + SCROLL_BYTES);
    for shift in (1..old.len().cast_signed()).flat_map(|distance| [distance, -distance]) {
        if most > total * 3 / 4 && best.is_some() || most >= total {
            break;
        }
        let kept = kept(shift);
        if kept > most {
            (best, most) = (Some(shift), kept);
        }
    }
    best
}
