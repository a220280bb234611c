//! The keys that screens answer to.

use termina::event::{KeyCode, KeyEvent, Modifiers};
use termina::{Event, Parser};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Char(char),
    /// With a lower-case letter. Ctrl+_ and Ctrl+/ are both `Ctrl('_')`.
    Ctrl(char),
    Alt(char),
    Enter,
    /// Ctrl+J, or Enter with Alt or Shift.
    NewLine,
    Esc,
    Tab,
    /// Shift+Tab.
    BackTab,
    Backspace,
    Delete,
    Up,
    Down,
    Left,
    Right,
    Home,
    End,
    PageUp,
    PageDown,
    /// This and the next three are the plain key with Ctrl or Alt.
    WordLeft,
    WordRight,
    WordBackspace,
    WordDelete,
    /// Ctrl+Home.
    Top,
    /// Ctrl+End.
    Bottom,
}

impl Key {
    /// Reads the bytes of exactly one key.
    pub(super) fn parse(bytes: &[u8]) -> Option<Self> {
        let mut parser = Parser::default();
        parser.parse(bytes, false);
        let Event::Key(KeyEvent { code, modifiers, .. }) = parser.pop()? else { return None };
        let (ctrl, alt) = (modifiers.contains(Modifiers::CONTROL), modifiers.contains(Modifiers::ALT));
        Some(match code {
            KeyCode::Char('j') if ctrl => Self::NewLine,
            KeyCode::Char('h') if ctrl => Self::Backspace,
            KeyCode::Char('7') if ctrl => Self::Ctrl('_'),
            KeyCode::Char(letter) if ctrl => Self::Ctrl(letter),
            KeyCode::Char(letter) if alt => Self::Alt(letter),
            KeyCode::Char(letter) => Self::Char(letter),
            KeyCode::Enter if modifiers.is_empty() => Self::Enter,
            KeyCode::Enter => Self::NewLine,
            KeyCode::Left if ctrl || alt => Self::WordLeft,
            KeyCode::Right if ctrl || alt => Self::WordRight,
            KeyCode::Backspace if ctrl || alt => Self::WordBackspace,
            KeyCode::Delete if ctrl || alt => Self::WordDelete,
            KeyCode::Home if ctrl => Self::Top,
            KeyCode::End if ctrl => Self::Bottom,
            KeyCode::Escape => Self::Esc,
            KeyCode::Tab => Self::Tab,
            KeyCode::BackTab => Self::BackTab,
            KeyCode::Backspace => Self::Backspace,
            KeyCode::Delete => Self::Delete,
            KeyCode::Up => Self::Up,
            KeyCode::Down => Self::Down,
            KeyCode::Left => Self::Left,
            KeyCode::Right => Self::Right,
            KeyCode::Home => Self::Home,
            KeyCode::End => Self::End,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            _ => return None,
        })
    }

    /// Whether it closes a screen where letters are not text.
    pub(crate) fn closes(self) -> bool {
        matches!(self, Self::Esc | Self::Char('q') | Self::Ctrl('c' | 'd'))
    }

    /// The character this key stands for in pasted text.
    pub(super) fn as_text(self) -> Option<char> {
        match self {
            Self::Char(letter) => Some(letter),
            Self::Enter => Some('\r'),
            Self::NewLine => Some('\n'),
            Self::Tab => Some('\t'),
            _ => None,
        }
    }
}
