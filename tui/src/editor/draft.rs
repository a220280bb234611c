//! The text being edited, its cursor, and the way back.

use std::collections::VecDeque;
use std::ops::Range;

use countersign_store::text::MESSAGE_LIMIT;
use unicode_segmentation::UnicodeSegmentation;

const UNDO_STEPS: usize = 200;
const UNDO_BYTES: usize = 2 * MESSAGE_LIMIT;

#[derive(Default)]
pub(super) struct Draft {
    pub text: String,
    pub cursor: usize,
    edits: VecDeque<Edit>,
}

struct Edit {
    inserted: Range<usize>,
    removed: String,
    typed: bool,
    cursor: usize,
}

impl Draft {
    /// Letters typed in a row are undone together, a word at a time.
    pub fn replace(&mut self, bytes: Range<usize>, new: &str) {
        let inserted = bytes.start..bytes.start + new.len();
        let typed = bytes.is_empty() && new.parse::<char>().is_ok();
        let same_word = typed && new.starts_with(is_solid);
        let edit = Edit {
            inserted: inserted.clone(),
            removed: self.text[bytes.clone()].into(),
            typed,
            cursor: self.cursor,
        };
        match self.edits.back_mut() {
            Some(last) if same_word && last.typed && last.inserted.end == bytes.start => {
                last.inserted.end = inserted.end;
            }
            _ => self.edits.push_back(edit),
        }
        while self.edits.len() > UNDO_STEPS
            || self.edits.iter().map(|edit| edit.removed.len()).sum::<usize>() > UNDO_BYTES
        {
            self.edits.pop_front();
        }
        self.text.replace_range(bytes, new);
        self.cursor = inserted.end;
    }

    /// Takes back the last edit, and says where it was.
    pub fn undo(&mut self) -> Option<usize> {
        let edit = self.edits.pop_back()?;
        self.text.replace_range(edit.inserted.clone(), &edit.removed);
        self.cursor = edit.cursor;
        Some(edit.inserted.start)
    }

    pub fn left(&self) -> usize {
        self.cursor - self.before().graphemes(true).next_back().map_or(0, str::len)
    }

    pub fn right(&self) -> usize {
        self.cursor + self.after().graphemes(true).next().map_or(0, str::len)
    }

    pub fn word_left(&self) -> usize {
        let earlier = self.before().grapheme_indices(true).rev().skip_while(|(_, letter)| !in_word(letter));
        earlier.take_while(|(_, letter)| in_word(letter)).last().map_or(0, |(byte, _)| byte)
    }

    pub fn word_right(&self) -> usize {
        let mut later = self.after().grapheme_indices(true).skip_while(|(_, letter)| !in_word(letter));
        later.find(|(_, letter)| !in_word(letter)).map_or(self.text.len(), |(byte, _)| self.cursor + byte)
    }

    /// The start of the previous word, where only spaces part words.
    pub fn spaced_word_left(&self) -> usize {
        self.before().trim_end().trim_end_matches(is_solid).len()
    }

    /// The stretch without spaces that the cursor touches.
    pub fn word(&self) -> Range<usize> {
        self.before().trim_end_matches(is_solid).len()
            ..self.text.len() - self.after().trim_start_matches(is_solid).len()
    }

    pub fn line_start(&self) -> usize {
        self.before().rfind('\n').map_or(0, |byte| byte + 1)
    }

    pub fn line_end(&self) -> usize {
        self.after().find('\n').map_or(self.text.len(), |byte| self.cursor + byte)
    }

    pub fn before(&self) -> &str {
        &self.text[..self.cursor]
    }

    fn after(&self) -> &str {
        &self.text[self.cursor..]
    }
}

fn in_word(grapheme: &str) -> bool {
    grapheme.starts_with(char::is_alphanumeric)
}

fn is_solid(letter: char) -> bool {
    !letter.is_whitespace()
}
