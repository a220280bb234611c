//! Where a person types: an editor with a history, and a popup that completes commands, files and people.

mod catalogue;
mod history;
mod popup;
pub(crate) mod slash;
mod spelling;
#[cfg(test)]
mod tests;
mod words;

use countersign_store::text::MESSAGE_LIMIT;
use countersign_store::{Role, UserName};
use ratatui_core::style::Style;

pub(crate) use self::catalogue::help;
pub(crate) use self::history::History;
use self::popup::Popup;
pub(crate) use self::words::problem;
use crate::editor::{Editor, Outcome};
use crate::terminal::{Input, Key, Row};

/// What `@` completes.
#[derive(Debug, Default)]
pub struct Names {
    pub people: Vec<UserName>,
    pub files: Vec<String>,
}

pub(crate) struct Composer {
    pub editor: Editor,
    pub history: History,
    popup: Popup,
    /// Held only while an `@` word is being typed.
    names: Option<Names>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Typed {
    Nothing,
    Edited,
    /// An `@` word has begun: [`Composer::offer`] should follow.
    WantsNames,
    Entered,
    TooLong,
}

impl Default for Composer {
    fn default() -> Self {
        Self {
            editor: Editor::new(MESSAGE_LIMIT),
            history: History::default(),
            popup: Popup::default(),
            names: None,
        }
    }
}

impl Composer {
    pub fn text(&self) -> &str {
        self.editor.text()
    }

    pub fn input(&mut self, input: &Input, role: Role) -> Typed {
        let outcome = match input {
            Input::Key(key) if self.popup.steer(*key) => return Typed::Nothing,
            Input::Key(key @ (Key::Tab | Key::Enter)) => match self.complete(*key) {
                Some(outcome) => outcome,
                None if *key == Key::Enter => return Typed::Entered,
                None => return Typed::Nothing,
            },
            _ => self.editor.input(input),
        };
        match outcome {
            Outcome::Changed => return self.suggest(role),
            Outcome::TooLong => return Typed::TooLong,
            Outcome::Moved => self.popup = Popup::default(),
            Outcome::AtTop => self.history.back(&mut self.editor),
            Outcome::AtBottom => self.history.forward(&mut self.editor),
            Outcome::Ignored => {}
        }
        Typed::Nothing
    }

    /// Enter sends what is typed in full. It only completes the rest, so no command runs half read.
    fn complete(&mut self, key: Key) -> Option<Outcome> {
        let chosen = format!("{} ", self.popup.chosen()?);
        let is_command = chosen.starts_with('/');
        let typed = if is_command { self.editor.text() } else { self.editor.word() };
        if key == Key::Enter && typed.trim_end() == chosen.trim_end() {
            return None;
        }
        Some(if is_command { self.editor.set_text(&chosen) } else { self.editor.replace_word(&chosen) })
    }

    fn suggest(&mut self, role: Role) -> Typed {
        let Some(query) = self.editor.word().strip_prefix('@') else {
            (self.popup, self.names) = (Popup::of_commands(self.editor.text(), role), None);
            return Typed::Edited;
        };
        let typed = if self.names.is_none() { Typed::WantsNames } else { Typed::Edited };
        self.popup = Popup::of_names(query, self.names.get_or_insert_default());
        typed
    }

    pub fn offer(&mut self, names: Names, role: Role) {
        if let Some(wanted) = &mut self.names {
            *wanted = names;
            self.suggest(role);
        }
    }

    pub fn has_popup(&self) -> bool {
        self.popup.chosen().is_some()
    }

    pub fn popup(&self, width: usize, height: usize, accent: Style) -> Vec<Row> {
        self.popup.draw(width, height, accent)
    }

    /// Empties the draft into the history.
    pub fn take(&mut self) -> String {
        (self.popup, self.names) = (Popup::default(), None);
        let text = self.editor.take();
        self.history.remember(&text);
        text
    }

    /// Brings back words that were refused. If more has been typed since, they wait in the history.
    pub fn restore(&mut self, text: &str) -> bool {
        self.history.remember(text);
        self.text().is_empty() && self.editor.set_text(text) == Outcome::Changed
    }
}
