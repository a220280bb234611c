//! The console's command line: typing on it, and what a line asks for.

use countersign_store::command::{Command, Invocation, split};

use super::{Console, Focus, Order, Task};
use crate::composer::problem;
use crate::editor::{Editor, Outcome};
use crate::pager::{Format, Pager};
use crate::terminal::{Input, Key};

const LINE_LIMIT: usize = 4096;

impl Console {
    pub(super) fn type_on(&mut self, input: &Input) -> Option<Order> {
        let Focus::CommandLine(editor) = &mut self.focus else { return None };
        let outcome = match input {
            Input::Key(Key::Enter) => {
                let line = editor.text().to_owned();
                return self.obey(&line);
            }
            Input::Key(Key::Esc | Key::Ctrl('c')) => {
                self.focus = Focus::Table;
                return None;
            }
            Input::Paste(text) => editor.insert(text.trim_end()),
            Input::Key(_) | Input::PasteTooLong => editor.input(input),
        };
        if outcome == Outcome::TooLong {
            self.notice =
                Some(Err(format!("That is over the limit of {LINE_LIMIT} bytes, and was left out.")));
        }
        None
    }

    pub(super) fn type_in(&mut self, line: &str) {
        let mut editor = Editor::new(LINE_LIMIT);
        editor.set_placeholder("any command, or help");
        editor.load(line, line.len());
        self.focus = Focus::CommandLine(Box::new(editor));
    }

    /// A line that cannot be read stays, to be put right.
    pub(super) fn obey(&mut self, line: &str) -> Option<Order> {
        let line = line.trim().trim_start_matches('/');
        let words = split(line).inspect_err(|refusal| self.refused(refusal)).ok()?;
        let order = match Invocation::read(words) {
            Ok(Invocation { command: None | Some(Command::Console), .. }) => None,
            Ok(Invocation {
                command: Some(command @ (Command::Attach { .. } | Command::Review { .. })),
                ..
            }) => Some(Order::Join(command)),
            Ok(Invocation { command: Some(command), json }) => {
                self.notice = Some(Ok(format!("{line}…")));
                Some(Order::Run(Task { line: line.to_owned(), command, json }))
            }
            Err(error) if error.use_stderr() => {
                self.notice = Some(Err(problem(&error)));
                return None;
            }
            Err(help) => {
                self.pages.push(Pager::new(line, help.to_string(), Format::Plain));
                None
            }
        };
        self.focus = Focus::Table;
        order
    }
}
