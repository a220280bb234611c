//! Long text, to scroll through and search. It needs no session, so the console can show one too.

mod search;
mod sheet;
#[cfg(test)]
mod tests;
mod viewport;

use countersign_store::command::{Command, FileCommand, PlanCommand, SessionCommand};
use ratatui_core::text::{Line, Span};

pub(crate) use self::sheet::{Sheet, tab_bar};
pub(crate) use self::viewport::Viewport;
use crate::markdown::{self, Highlighter};
use crate::screen::{Effect, Effects};
use crate::terminal::{Frame, Input, Key, Size};
use crate::text::{justify, wrap};
use crate::{diff, theme};

/// After a jump further than this many lines, colouring starts afresh instead of catching up.
const CATCH_UP: usize = 200;

pub struct Pager {
    title: String,
    text: String,
    format: Format,
    /// The width of a line number. Only code has them.
    digits: usize,
    viewport: Viewport,
    laid_out_for: Option<usize>,
    /// Code is coloured as it comes into view. This has read the lines before `coloured.end`.
    highlighter: Option<Highlighter>,
    coloured: std::ops::Range<usize>,
    copied: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Format {
    Plain,
    Markdown,
    Diff,
    /// By a language's name or a file's extension.
    Code(String),
}

impl Pager {
    pub fn new(title: &str, text: String, format: Format) -> Self {
        let digits =
            if matches!(format, Format::Code(_)) { text.lines().count().to_string().len() } else { 0 };
        Self {
            digits,
            title: title.to_owned(),
            text,
            format,
            viewport: Viewport::default(),
            laid_out_for: None,
            highlighter: None,
            coloured: 0..0,
            copied: false,
        }
    }

    /// What a command printed, in the format that it prints.
    pub fn output(title: &str, command: &Command, json: bool, text: String) -> Self {
        let format = match command {
            // JSON comes in long lines, which are better wrapped than coloured.
            _ if json => Format::Plain,
            Command::File(FileCommand::Show { path, .. }) => return Self::file(path, text),
            Command::Plan(PlanCommand::Show { .. }) | Command::Session(SessionCommand::Export { .. }) => {
                Format::Markdown
            }
            Command::Plan(PlanCommand::Diff { .. }) | Command::Changes { diff: true, .. } => Format::Diff,
            _ => Format::Plain,
        };
        Self::new(title, text, format)
    }

    /// A workspace's file, coloured by its name.
    pub fn file(path: &str, text: String) -> Self {
        let language = path.rsplit(['/', '.']).next().unwrap_or_default();
        Self::new(&format!("{path} · read-only"), text, Format::Code(language.to_owned()))
    }

    /// Goes to the last match of `query`, or else to the end.
    pub fn find_last(&mut self, query: &str, size: Size) {
        self.lay_out(&self.sheet(size));
        self.viewport.find_last(query);
    }

    /// Asks for nothing but [`Effect::Copy`] and [`Effect::Close`].
    pub fn input(&mut self, input: Input, size: Size, effects: &mut Effects) {
        self.copied = false;
        self.lay_out(&self.sheet(size));
        match input {
            _ if self.viewport.input(&input) => {}
            Input::Key(key) if key.closes() => effects.push(Effect::Close),
            Input::Key(Key::Char('y')) => {
                self.copied = true;
                effects.push(Effect::Copy(self.text.clone()));
            }
            _ => {}
        }
    }

    pub fn draw(&mut self, size: Size) -> Frame {
        self.lay_out(&self.sheet(size));
        self.colour();
        let (sheet, digits) = (self.sheet(size), self.digits);
        let number =
            |index: usize| if digits > 0 { format!(" {:>digits$}  ", index + 1) } else { " ".into() };
        let row = |(index, line)| sheet.beside(Span::styled(number(index), theme::MUTED), &line);
        let body = self.viewport.shown().map(row).collect();
        sheet.frame(body)
    }

    fn sheet(&self, size: Size) -> Sheet {
        let mut sheet = Sheet::new(size);
        sheet.head(&justify(
            &Line::styled(&self.title, theme::STRONG),
            &self.viewport.progress(),
            sheet.width(),
        ));
        sheet.head(&sheet.rule());
        let arrows = if self.digits > 0 { "↑↓←→" } else { "↑↓" };
        match self.viewport.search_status() {
            _ if self.copied => sheet.foot(&Line::styled("Copied.", theme::GOOD)),
            Some(search) => sheet.foot(&search),
            None => sheet.keys(&[(arrows, "scroll"), ("/", "search"), ("y", "copy"), ("esc", "close")]),
        }
        sheet
    }

    fn lay_out(&mut self, sheet: &Sheet) {
        let digits = self.digits;
        let width = sheet.width().saturating_sub(if digits > 0 { digits + 2 } else { 0 });
        self.viewport.resize(width, sheet.body_height());
        if self.laid_out_for.replace(width) == Some(width) {
            return;
        }
        let lines = self.text.lines();
        self.viewport.reflow(match self.format {
            Format::Plain => lines.flat_map(|line| wrap(&Line::raw(line), width, &Line::raw("  "))).collect(),
            Format::Markdown => markdown::render(&self.text, width).into_iter().map(|row| row.line).collect(),
            Format::Diff => diff::unified(&self.text, width).lines,
            Format::Code(_) => lines.map(|line| Line::raw(line.to_owned())).collect(),
        });
        (self.highlighter, self.coloured) = (None, 0..0);
    }

    fn colour(&mut self) {
        let (Format::Code(language), visible) = (&self.format, self.viewport.visible()) else { return };
        if visible.start < self.coloured.start || visible.start > self.coloured.end + CATCH_UP {
            let start = visible.start.saturating_sub(CATCH_UP / 2);
            (self.highlighter, self.coloured) = (None, start..start);
        }
        let highlighter = self.highlighter.get_or_insert_with(|| Highlighter::new(language));
        for (index, line) in self.text.lines().enumerate().take(visible.end).skip(self.coloured.end) {
            self.viewport.restyle(index, highlighter.line(line));
            self.coloured.end = index + 1;
        }
    }
}
