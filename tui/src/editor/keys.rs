//! What each key does in an editor, after readline.

use super::{Editor, Outcome};
use crate::terminal::{Input, Key};

impl Editor {
    pub fn input(&mut self, input: &Input) -> Outcome {
        match input {
            Input::Key(key) => self.press(*key),
            Input::Paste(text) => self.insert(text),
            Input::PasteTooLong => Outcome::TooLong,
        }
    }

    /// Enter, Tab and Esc are the screen's to give a meaning; [`Key::NewLine`] starts a line.
    pub fn press(&mut self, key: Key) -> Outcome {
        let draft = &self.draft;
        let page = self.height.saturating_sub(1).max(1).cast_signed();
        match key {
            Key::Char(letter) => self.insert(letter.encode_utf8(&mut [0; 4])),
            Key::NewLine => self.insert("\n"),
            Key::Left | Key::Ctrl('b') => self.move_to(draft.left()),
            Key::Right | Key::Ctrl('f') => self.move_to(draft.right()),
            Key::WordLeft | Key::Alt('b') => self.move_to(draft.word_left()),
            Key::WordRight | Key::Alt('f') => self.move_to(draft.word_right()),
            Key::Home | Key::Ctrl('a') => self.move_to(draft.line_start()),
            Key::End | Key::Ctrl('e') => self.move_to(draft.line_end()),
            Key::Top | Key::Alt('<') => self.move_to(0),
            Key::Bottom | Key::Alt('>') => self.move_to(draft.text.len()),
            Key::Up | Key::Ctrl('p') => self.move_rows(-1),
            Key::Down | Key::Ctrl('n') => self.move_rows(1),
            Key::PageUp => self.move_rows(-page),
            Key::PageDown => self.move_rows(page),
            Key::Backspace => self.replace(draft.left()..draft.cursor, ""),
            Key::Delete | Key::Ctrl('d') => self.replace(draft.cursor..draft.right(), ""),
            Key::WordBackspace => self.kill_to(draft.word_left()),
            Key::WordDelete | Key::Alt('d') => self.kill_to(draft.word_right()),
            Key::Ctrl('w') => self.kill_to(draft.spaced_word_left()),
            Key::Ctrl('u') => self.kill_to(draft.line_start().min(draft.left())),
            Key::Ctrl('k') => self.kill_to(draft.line_end().max(draft.right())),
            Key::Ctrl('y') => self.insert(&self.killed.clone()),
            Key::Ctrl('z' | '_') => self.undo(),
            _ => Outcome::Ignored,
        }
    }

    fn move_to(&mut self, byte: usize) -> Outcome {
        self.draft.cursor = byte;
        self.cursor_moved();
        Outcome::Moved
    }

    fn move_rows(&mut self, rows: isize) -> Outcome {
        let text = &self.draft.text;
        let (row, column) = self.layout.locate(text, self.draft.cursor);
        let column = self.goal_column.unwrap_or(column);
        let mut targets = (0..=row.saturating_add_signed(rows)).rev();
        match targets.find_map(|target| Some((target, self.layout.byte_at(text, target, column)?))) {
            Some((target, byte)) if target != row => {
                self.move_to(byte);
                self.goal_column = Some(column);
                Outcome::Moved
            }
            _ if rows < 0 => Outcome::AtTop,
            _ => Outcome::AtBottom,
        }
    }

    /// Kills in a row add up, to be yanked as one.
    fn kill_to(&mut self, byte: usize) -> Outcome {
        let cursor = self.draft.cursor;
        let bytes = byte.min(cursor)..byte.max(cursor);
        if bytes.is_empty() {
            return Outcome::Moved;
        }
        if !self.killing {
            self.killed.clear();
        }
        let end = if byte < cursor { 0 } else { self.killed.len() };
        self.killed.insert_str(end, &self.draft.text[bytes.clone()]);
        let outcome = self.replace(bytes, "");
        self.killing = true;
        outcome
    }

    fn undo(&mut self) -> Outcome {
        self.draft.undo().map_or(Outcome::Moved, |byte| self.edited_at(byte))
    }
}
