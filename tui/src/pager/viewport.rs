//! The part of a long text that is in view: scrolling, a line cursor, and search.

use std::ops::Range;

use ratatui_core::text::{Line, Span};

use super::search::Search;
use crate::terminal::{Input, Key};
use crate::text::{line_width, slice, truncate};
use crate::theme;

/// Lines kept in view beyond the cursor.
const MARGIN: usize = 2;
const SIDEWAYS_STEP: usize = 8;

#[derive(Default)]
pub(crate) struct Viewport {
    lines: Vec<Line<'static>>,
    /// The arrows move a cursor. Otherwise they scroll, and the cursor only remembers the last jump.
    pointing: bool,
    cursor: usize,
    top: usize,
    left: usize,
    width: usize,
    height: usize,
    search: Search,
}

impl Viewport {
    pub fn with_cursor() -> Self {
        Self { pointing: true, ..Self::default() }
    }

    pub fn cursor(&self) -> usize {
        self.cursor
    }

    pub fn at_cursor(&self) -> Option<&Line<'static>> {
        self.lines.get(self.cursor)
    }

    /// Swaps the text. The line `cursor` takes the old cursor's place on the screen.
    pub fn replace(&mut self, lines: Vec<Line<'static>>, cursor: usize) {
        self.top = cursor.saturating_sub(self.cursor.saturating_sub(self.top));
        (self.lines, self.cursor) = (lines, cursor);
        if self.search.is_on() {
            self.search.run(&self.lines);
        }
        self.settle();
    }

    /// Swaps the text for the same text at another width, and stays on its match, or else about where it was.
    pub fn reflow(&mut self, lines: Vec<Line<'static>>) {
        let cursor = self.cursor * lines.len() / self.lines.len().max(1);
        let current = self.search.match_on(self.cursor);
        self.replace(lines, cursor);
        self.reveal(current.and_then(|nth| self.search.line_of(nth)));
    }

    /// Changes how one line looks, but not what it says.
    pub fn restyle(&mut self, index: usize, line: Line<'static>) {
        if let Some(old) = self.lines.get_mut(index) {
            *old = line;
        }
    }

    pub fn resize(&mut self, width: usize, height: usize) {
        let shrinks = height < self.height;
        (self.width, self.height) = (width, height);
        self.settle();
        if shrinks && self.search.match_on(self.cursor).is_some() {
            self.reveal(Some(self.cursor));
        }
    }

    /// Moves to a line, and shows what follows it.
    pub fn jump(&mut self, line: usize) {
        (self.cursor, self.top) = (line, line.saturating_sub(self.margin()));
        self.settle();
    }

    pub fn find_last(&mut self, query: &str) {
        self.search.extend(query);
        self.search.run(&self.lines);
        self.jump(self.search.previous(self.lines.len()).unwrap_or(self.lines.len()));
    }

    pub fn visible(&self) -> Range<usize> {
        self.top..self.lines.len().min(self.top + self.height)
    }

    /// How many lines are below the view.
    pub fn unseen(&self) -> usize {
        self.lines.len() - self.visible().end
    }

    /// The visible lines, with matches marked and an ellipsis wherever one goes on to the right.
    pub fn shown(&self) -> impl Iterator<Item = (usize, Line<'static>)> {
        self.visible().map(|index| {
            let marked = self.search.marked(index, &self.lines[index]);
            let line = slice(&marked, self.left, self.width + 2);
            (index, truncate(&line, self.width))
        })
    }

    /// How far down the view is, unless everything shows.
    pub fn progress(&self) -> Line<'static> {
        self.progress_with(0)
    }

    /// The same, for a text that will grow by about `coming` lines.
    pub fn progress_with(&self, coming: usize) -> Line<'static> {
        let text = match self.unseen() {
            0 if self.top == 0 => String::new(),
            0 => "end".to_owned(),
            _ => format!("{}%", self.visible().end * 100 / (self.lines.len() + coming)),
        };
        Span::styled(text, theme::MUTED).into()
    }

    pub fn search_status(&self) -> Option<Line<'static>> {
        self.search.is_on().then(|| self.search.status(self.cursor))
    }

    /// Whether the input was taken. While a search is being typed, all of it is.
    pub fn input(&mut self, input: &Input) -> bool {
        let taken = match (self.search.origin, input) {
            (Some(origin), _) => {
                self.type_query(origin, input);
                true
            }
            (None, Input::Key(key)) => self.press(*key),
            (None, Input::Paste(_) | Input::PasteTooLong) => false,
        };
        self.settle();
        taken
    }

    fn press(&mut self, key: Key) -> bool {
        let page = self.height.saturating_sub(MARGIN).max(1).cast_signed();
        match key {
            Key::Up | Key::Char('k') if self.pointing => self.cursor = self.cursor.saturating_sub(1),
            Key::Down | Key::Char('j') if self.pointing => self.cursor += 1,
            Key::Up | Key::Char('k') => self.scroll(-1),
            Key::Down | Key::Char('j') => self.scroll(1),
            Key::PageUp | Key::Char('b') | Key::Ctrl('b') => self.scroll(-page),
            Key::PageDown | Key::Char(' ') | Key::Ctrl('f') => self.scroll(page),
            Key::Home | Key::Top | Key::Char('g') => self.jump(0),
            Key::End | Key::Bottom | Key::Char('G') => self.jump(self.lines.len()),
            Key::Left | Key::Char('h') if !self.pointing => {
                self.left = self.left.saturating_sub(SIDEWAYS_STEP)
            }
            Key::Right | Key::Char('l') if !self.pointing => self.scroll_right(),
            Key::Char('/') => self.search = Search::from(self.cursor),
            Key::Char('n') => self.reveal(self.search.next(self.cursor + 1)),
            Key::Char('N') => self.reveal(self.search.previous(self.cursor)),
            Key::Esc if self.search.is_on() => self.search = Search::default(),
            _ => return false,
        }
        true
    }

    fn type_query(&mut self, origin: usize, input: &Input) {
        match input {
            Input::Key(Key::Enter) => return self.search.origin = None,
            Input::Key(Key::Esc | Key::Ctrl('c')) => self.search = Search::default(),
            Input::Key(Key::Backspace) => _ = self.search.query.pop(),
            Input::Key(Key::Ctrl('u')) => self.search.query.clear(),
            Input::Key(Key::Char(letter)) => self.search.extend(letter.encode_utf8(&mut [0; 4])),
            Input::Paste(text) => self.search.extend(text),
            Input::Key(_) | Input::PasteTooLong => return,
        }
        self.search.run(&self.lines);
        self.reveal(self.search.next(origin).or(Some(origin)));
    }

    fn reveal(&mut self, line: Option<usize>) {
        match line {
            Some(line) if self.visible().contains(&line) => self.cursor = line,
            Some(line) => self.jump(line),
            None => {}
        }
    }

    fn scroll(&mut self, lines: isize) {
        self.top = self.top.saturating_add_signed(lines).min(self.last_top());
        self.cursor = if self.pointing { self.cursor.saturating_add_signed(lines) } else { self.top };
    }

    fn scroll_right(&mut self) {
        let widest = self.lines[self.visible()].iter().map(line_width).max().unwrap_or(0);
        self.left = (self.left + SIDEWAYS_STEP).min(widest.saturating_sub(self.width)).max(self.left);
    }

    fn settle(&mut self) {
        self.cursor = self.cursor.min(self.lines.len().saturating_sub(1));
        if self.pointing {
            let lowest = (self.cursor + self.margin() + 1).saturating_sub(self.height);
            self.top = self.top.max(lowest).min(self.cursor.saturating_sub(self.margin()));
        }
        self.top = self.top.min(self.last_top());
    }

    fn margin(&self) -> usize {
        MARGIN.min(self.height.saturating_sub(1) / 2)
    }

    fn last_top(&self) -> usize {
        self.lines.len().saturating_sub(self.height)
    }
}
