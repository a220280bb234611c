//! A multi-line text editor, for the composer, comments and whole plans.

mod draft;
mod keys;
mod layout;
#[cfg(test)]
mod tests;

use std::ops::Range;

use countersign_store::text::unix_lines;
use ratatui_core::text::Line;

use self::draft::Draft;
use self::layout::{Layout, shown};
use crate::terminal::{Cursor, Row};
use crate::text::{graphemes, line_width, truncate};
use crate::theme;

/// For [`Outcome::TooLong`] in an editor that holds a message.
pub const TOO_LONG: &str = "That is over the limit of 1 MiB, and was left out. Put it in a file instead.";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Changed,
    /// The key was taken, and the text is as it was.
    Moved,
    /// There is no row above: a composer goes back in its history.
    AtTop,
    AtBottom,
    /// The edit would pass the editor's limit, and was not made.
    TooLong,
    /// Not an editing key.
    Ignored,
}

/// The visible rows, at least one, and the cursor among them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct View {
    pub rows: Vec<Row>,
    pub cursor: Cursor,
}

pub struct Editor {
    draft: Draft,
    limit: usize,
    prompt: Line<'static>,
    placeholder: String,
    killed: String,
    killing: bool,
    /// The column that moves up and down return to after a short row.
    goal_column: Option<usize>,
    layout: Layout,
    width: usize,
    height: usize,
    top: usize,
    view: Option<View>,
}

impl Editor {
    /// An empty editor that holds at most `limit` bytes.
    pub fn new(limit: usize) -> Self {
        Self {
            draft: Draft::default(),
            limit,
            prompt: Line::default(),
            placeholder: String::new(),
            killed: String::new(),
            killing: false,
            goal_column: None,
            layout: Layout::new(80),
            width: 80,
            height: 1,
            top: 0,
            view: None,
        }
    }

    pub fn text(&self) -> &str {
        &self.draft.text
    }

    pub fn before_cursor(&self) -> &str {
        self.draft.before()
    }

    /// What stands before the first row. The others are indented to match.
    pub fn set_prompt(&mut self, prompt: Line<'static>) {
        if self.prompt != prompt {
            (self.prompt, self.view) = (prompt, None);
        }
    }

    pub fn set_placeholder(&mut self, placeholder: &str) {
        if self.placeholder != placeholder {
            (self.placeholder, self.view) = (placeholder.into(), None);
        }
    }

    /// Replaces everything, as one edit that can be undone, and leaves the cursor at the end.
    pub fn set_text(&mut self, text: &str) -> Outcome {
        self.replace(0..self.draft.text.len(), text)
    }

    /// Starts afresh from a text that no undo takes away, with the cursor at a byte of it.
    pub fn load(&mut self, text: &str, cursor: usize) {
        self.take();
        (self.draft.text, self.draft.cursor) = (text.to_owned(), text.floor_char_boundary(cursor));
    }

    /// Scrolls the next view so that the cursor's row is its first, as far as the text allows.
    pub fn show_what_follows(&mut self) {
        (self.top, self.view) = (usize::MAX, None);
    }

    /// Hands over the text and starts afresh.
    pub fn take(&mut self) -> String {
        self.edited_at(0);
        std::mem::take(&mut self.draft).text
    }

    pub fn insert(&mut self, text: &str) -> Outcome {
        self.replace(self.draft.cursor..self.draft.cursor, text)
    }

    /// The stretch without spaces at the cursor, such as `@src/ma` or `/pl`.
    pub fn word(&self) -> &str {
        &self.draft.text[self.draft.word()]
    }

    pub fn replace_word(&mut self, completion: &str) -> Outcome {
        self.replace(self.draft.word(), completion)
    }

    /// At most `height` rows, scrolled to the cursor. Kept until something changes.
    pub fn view(&mut self, width: usize, height: usize) -> &View {
        let size = (width, height.max(1));
        let kept = self.view.take().filter(|_| size == (self.width, self.height));
        (self.width, self.height) = size;
        let view = kept.unwrap_or_else(|| self.draw());
        self.view.insert(view)
    }

    fn draw(&mut self) -> View {
        let margin = line_width(&self.prompt);
        let columns = self.width.saturating_sub(margin);
        if self.layout.columns() != columns {
            self.layout = Layout::new(columns);
        }
        let (row, column) = self.layout.locate(&self.draft.text, self.draft.cursor);
        self.top = self.top.clamp(row.saturating_sub(self.height - 1), row);
        while self.top > 0 && self.layout.row(&self.draft.text, self.top + self.height - 1).is_none() {
            self.top -= 1;
        }
        let rows = (self.top..).take(self.height).map_while(|index| self.draw_row(index, margin)).collect();
        View {
            rows,
            cursor: Cursor {
                row: row - self.top,
                column: (margin + column).min(self.width.saturating_sub(1)),
            },
        }
    }

    fn draw_row(&mut self, index: usize, margin: usize) -> Option<Row> {
        let text = &self.draft.text;
        let bytes = self.layout.row(text, index)?;
        let mut line =
            if index == 0 { truncate(&self.prompt, margin) } else { Line::raw(" ".repeat(margin)) };
        if text.is_empty() {
            line.spans
                .extend(truncate(&Line::styled(&self.placeholder, theme::MUTED), self.layout.columns()));
        }
        line.push_span(graphemes(&text[bytes]).map(shown).collect::<String>());
        Some(Row::new(&line, self.width))
    }

    fn replace(&mut self, bytes: Range<usize>, text: &str) -> Outcome {
        let text = unix_lines(text);
        if self.draft.text.len() - bytes.len() + text.len() > self.limit {
            return Outcome::TooLong;
        }
        if bytes.is_empty() && text.is_empty() {
            return Outcome::Moved;
        }
        self.draft.replace(bytes.clone(), &text);
        self.edited_at(bytes.start)
    }

    fn edited_at(&mut self, byte: usize) -> Outcome {
        self.layout.edited_at(byte);
        self.cursor_moved();
        Outcome::Changed
    }

    fn cursor_moved(&mut self) {
        (self.view, self.goal_column, self.killing) = (None, None, false);
    }
}
