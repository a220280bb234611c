//! Long text, to scroll through and search. It needs no session, so the lobby can show one too.

use crate::screen::{Effect, Effects};
use crate::terminal::{Frame, Input, Size};

pub struct Pager;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    Plain,
    Markdown,
    Diff,
    /// By a language's name or a file's extension.
    Code(String),
}

impl Pager {
    pub fn new(_title: &str, _text: String, _format: Format) -> Self {
        Self
    }

    /// Asks for nothing but [`Effect::Copy`] and [`Effect::Close`].
    pub fn input(&mut self, _input: Input, _size: Size, effects: &mut Effects) {
        effects.push(Effect::Close);
    }

    pub fn draw(&mut self, _size: Size) -> Frame {
        Frame::default()
    }
}
