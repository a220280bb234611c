//! Draws the console.

use countersign_store::session::State;
use countersign_store::text::{distinct, some_of};
use ratatui_core::text::{Line, Span};

use super::tab::{Shortcut, Tab};
use super::{Console, Focus, Leaving};
use crate::pager::{Sheet, tab_bar};
use crate::terminal::{Frame, Key, Row, Size};
use crate::text::{justify, wrap};
use crate::theme;

const LABEL_WIDTH: usize = 11;
const MOST_NAMED: usize = 4;

impl Console {
    pub fn draw(&mut self, size: Size) -> Frame {
        if let (Focus::Table, Some(page)) = (&self.focus, self.pages.first_mut()) {
            return page.draw(size);
        }
        let mut sheet = Sheet::new(size);
        self.head(&mut sheet);
        self.foot(&mut sheet);
        let body = match self.tab {
            Tab::Server => self.facts(&sheet),
            tab => self.tables[tab as usize].draw(&tab.listing(&self.overview), &sheet),
        };
        sheet.frame(body)
    }

    fn head(&self, sheet: &mut Sheet) {
        let title = Line::from(vec![
            Span::styled("countersign", theme::STRONG),
            Span::styled(" · console", theme::MUTED),
        ]);
        sheet.head(&justify(&title, &Line::styled(&self.overview.ssh_line, theme::CODE), sheet.width()));
        sheet.head(&tab_bar(
            &Tab::ALL.map(|tab| tab.title(&self.overview)),
            self.tab as usize,
            sheet.width(),
        ));
        sheet.head(&sheet.rule());
    }

    fn foot(&mut self, sheet: &mut Sheet) {
        for notice in &self.overview.notices {
            sheet.say(&Line::styled(notice, theme::WARN));
        }
        sheet.foot(&sheet.rule());
        match &self.notice {
            Some(Ok(words)) => sheet.say(&Line::styled(words, theme::GOOD)),
            Some(Err(problem)) => sheet.say(&Line::styled(problem, theme::BAD)),
            None => {}
        }
        match &mut self.focus {
            Focus::CommandLine(editor) => {
                sheet.text_box(editor, 3);
                sheet.keys(&[("enter", "run"), ("esc", "cancel")]);
            }
            Focus::Quitting => {
                sheet.say(&Line::styled("Stop the server?", theme::WARN.bold()));
                self.interruptions().iter().for_each(|line| sheet.say(&Line::raw(line)));
                sheet.keys(&[("enter", "stop it"), ("esc", "keep it running")]);
            }
            Focus::Table => {
                let shortcuts: Vec<_> =
                    self.tab.shortcuts().iter().map(|it| (key_name(it), it.does)).collect();
                sheet.keys(&shortcuts.iter().map(|(key, does)| (key.as_str(), *does)).collect::<Vec<_>>());
                let quit = if self.leaving == Leaving::Detaches { "leave" } else { "stop the server" };
                sheet.keys(&[
                    ("←→", "tabs"),
                    ("/", "command"),
                    ("?", "keys"),
                    ("y", "copy the ssh line"),
                    ("q", quit),
                ]);
            }
        }
    }

    fn interruptions(&self) -> Vec<String> {
        let working = self.overview.sessions.iter().filter(|(summary, _)| summary.state == State::Working);
        let working = some_of(working.map(|(summary, _)| &summary.name), MOST_NAMED);
        let others = self.overview.connections.iter().filter(|visitor| !visitor.actor.is_console());
        let people = some_of(distinct(others.map(|visitor| &visitor.actor.name)), MOST_NAMED);
        let lines = [
            (!working.is_empty())
                .then(|| format!("It interrupts the work in {working}, which the next start picks up.")),
            (!people.is_empty()).then(|| format!("It disconnects {people}.")),
        ];
        let lines: Vec<String> = lines.into_iter().flatten().collect();
        if lines.is_empty() {
            vec!["Nothing is under way, and nobody is connected.".to_owned()]
        } else {
            lines
        }
    }

    /// A command to type stands on a line of its own, so that it can be selected.
    fn facts(&self, sheet: &Sheet) -> Vec<Row> {
        let (indent, mut lines) = (Line::raw(" ".repeat(LABEL_WIDTH)), vec![Line::default()]);
        for (label, text) in &self.overview.facts {
            for (index, line) in text.lines().enumerate() {
                let label = Span::styled(
                    format!("{:LABEL_WIDTH$}", if index == 0 { label } else { "" }),
                    theme::MUTED,
                );
                let style = if line.starts_with("ssh") { theme::CODE } else { theme::PLAIN };
                lines.extend(wrap(
                    &Line::from(vec![label, Span::styled(line, style)]),
                    sheet.width(),
                    &indent,
                ));
            }
        }
        lines.iter().map(|line| sheet.inset(line)).collect()
    }
}

fn key_name(shortcut: &Shortcut) -> String {
    match shortcut.key {
        Key::Char(letter) => letter.to_string(),
        other => format!("{other:?}").to_lowercase(),
    }
}

pub(super) fn help() -> String {
    let mut help = "Everywhere\n  ←→ 1-6  choose a tab\n  ↑↓      choose a row\n  enter   show the row in full\n  \
                    /       type any command; `help` lists them\n  y       copy the ssh line\n  q       leave\n"
        .to_owned();
    for tab in Tab::ALL {
        help += &format!("\n{tab:?}\n");
        let line = |it: &Shortcut| {
            format!("  {:7} {:12} {}\n", key_name(it), it.does, it.line.replace("{}", "NAME"))
        };
        help.extend(tab.shortcuts().iter().map(line));
    }
    help
}
