//! The admin console: live tables of the whole server. Every key that acts stands for a command line.

mod command_line;
mod overview;
mod tab;
mod table;
#[cfg(test)]
mod tests;
mod view;

use countersign_store::Refusal;
use countersign_store::command::Command;

pub use self::overview::{LogLine, Overview, Visitor};
use self::tab::Tab;
use self::table::Table;
use crate::editor::Editor;
use crate::pager::{Format, Pager};
use crate::screen::{Effect, Effects};
use crate::terminal::{Input, Key, Size};

/// What leaving the console does to the server.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaving {
    Detaches,
    StopsTheServer,
}

/// What the console asks of the server.
#[derive(Debug, PartialEq)]
pub enum Order {
    /// Its result goes to [`Console::finished`].
    Run(Task),
    /// Shows the screen that the command opens, until it closes.
    Join(Command),
    Copy(String),
    Quit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Task {
    line: String,
    pub command: Command,
    pub json: bool,
}

pub struct Console {
    overview: Overview,
    leaving: Leaving,
    tab: Tab,
    tables: [Table; Tab::ALL.len()],
    focus: Focus,
    /// The outcome of the last command, until the next key.
    notice: Option<Result<String, String>>,
    /// Long results, the first on top. They wait until nothing is being typed.
    pages: Vec<Pager>,
}

enum Focus {
    Table,
    CommandLine(Box<Editor>),
    Quitting,
}

impl Console {
    /// A new server's own console opens on how to get in.
    pub fn new(overview: Overview, leaving: Leaving) -> Self {
        let is_new = overview.sessions.is_empty() || overview.roster.admins().next().is_none();
        let tab = if is_new && leaving == Leaving::StopsTheServer { Tab::Server } else { Tab::Sessions };
        Self {
            overview,
            leaving,
            tab,
            tables: Default::default(),
            focus: Focus::Table,
            notice: None,
            pages: Vec::new(),
        }
    }

    pub fn refresh(&mut self, overview: Overview) {
        self.overview = overview;
    }

    pub fn input(&mut self, input: Input, size: Size) -> Option<Order> {
        self.notice = None;
        match (&mut self.focus, input) {
            (Focus::CommandLine(_), input) => return self.type_on(&input),
            (Focus::Quitting, Input::Key(Key::Enter | Key::Char('y') | Key::Ctrl('c' | 'd'))) => {
                return Some(Order::Quit);
            }
            (Focus::Quitting, _) => self.focus = Focus::Table,
            (Focus::Table, input) if !self.pages.is_empty() => return self.read(input, size),
            (Focus::Table, Input::Key(key)) => return self.press(key),
            (Focus::Table, Input::Paste(_) | Input::PasteTooLong) => {}
        }
        None
    }

    pub fn finished(&mut self, task: &Task, result: Result<String, Refusal>) {
        match result {
            Ok(printed) if printed.trim().contains('\n') => {
                self.notice = None;
                self.pages.push(Pager::output(&task.line, &task.command, task.json, printed));
            }
            Ok(printed) => self.notice = Some(Ok(printed.trim().to_owned())),
            Err(refusal) => self.refused(&refusal),
        }
    }

    pub fn refused(&mut self, refusal: &Refusal) {
        self.notice = Some(Err(refusal.message.clone()));
    }

    fn press(&mut self, key: Key) -> Option<Order> {
        let (records, table) =
            (self.tab.listing(&self.overview).records, &mut self.tables[self.tab as usize]);
        table.go(key, &records);
        let current = table.current(&records);
        if let Some(shortcut) = self.tab.shortcuts().iter().find(|shortcut| shortcut.key == key) {
            let line = if shortcut.line.contains("{}") {
                shortcut.line.replace("{}", &current?.name)
            } else {
                shortcut.line.to_owned()
            };
            if shortcut.at_once {
                return self.obey(&line);
            }
            self.type_in(&line);
        }
        match (key, self.leaving) {
            (Key::Char('q') | Key::Ctrl('c' | 'd'), Leaving::Detaches) => return Some(Order::Quit),
            (Key::Char('q') | Key::Ctrl('c' | 'd'), Leaving::StopsTheServer) => self.focus = Focus::Quitting,
            (Key::Char('/' | ':'), _) => self.type_in(""),
            (Key::Char('?'), _) => self.pages.push(Pager::new("Keys", view::help(), Format::Plain)),
            (Key::Char('y'), _) => {
                self.notice = Some(Ok(format!("Copied {}", self.overview.ssh_line)));
                return Some(Order::Copy(self.overview.ssh_line.clone()));
            }
            (Key::Enter, _) => {
                let cells: Vec<String> = current?.cells.iter().map(ToString::to_string).collect();
                self.pages.push(Pager::new(&format!("{:?}", self.tab), cells.join("\n"), Format::Plain));
            }
            _ => self.tab = self.tab.after(key).unwrap_or(self.tab),
        }
        None
    }

    fn read(&mut self, input: Input, size: Size) -> Option<Order> {
        let mut effects = Effects::default();
        self.pages.first_mut()?.input(input, size, &mut effects);
        match effects.0.pop()? {
            Effect::Copy(text) => return Some(Order::Copy(text)),
            Effect::Close => _ = self.pages.remove(0),
            _ => {}
        }
        None
    }
}
