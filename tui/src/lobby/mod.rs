//! The list of sessions, with those that wait for this person first. Typing filters it, or names a new one.

mod draw;

use std::collections::HashSet;
use std::sync::Arc;

use countersign_store::command::{Command, SessionCommand};
use countersign_store::session::{Mode, Summary, Waiting};
use countersign_store::{Role, SessionName};

use crate::app::{Door, Errand, Errands, Landing, Outlook};
use crate::editor::{Editor, Outcome};
use crate::screen::{Replied, Request};
use crate::terminal::{Input, Key};

pub struct Listing {
    pub summary: Arc<Summary>,
    /// The first thing in it that this person can act on.
    pub mine: Option<Waiting>,
}

pub(crate) struct Lobby {
    sessions: Option<Vec<Listing>>,
    filter: Editor,
    /// The sessions that pass the filter. The row after them creates one.
    found: Vec<usize>,
    selected: usize,
    top: usize,
    notice: Option<String>,
}

impl Default for Lobby {
    fn default() -> Self {
        Self {
            sessions: None,
            filter: Editor::new(200),
            found: Vec::new(),
            selected: 0,
            top: 0,
            notice: None,
        }
    }
}

impl Listing {
    fn news(&self) -> Option<String> {
        self.mine.as_ref().map(|waiting| format!("{}: {}", self.summary.name, waiting.describe()))
    }
}

impl Lobby {
    /// The selection stays on its session, wherever that moves.
    pub fn list(&mut self, mut sessions: Vec<Listing>, errands: &mut Errands) {
        sessions.sort_by_key(|listing| listing.mine.is_none());
        let selected =
            self.sessions.as_ref().map(|_| self.at(self.selected).map(|it| it.summary.name.clone()));
        if let Some(before) = &self.sessions {
            let known: HashSet<String> = before.iter().map_while(Listing::news).collect();
            let news = sessions.iter().map_while(Listing::news).find(|news| !known.contains(news));
            news.iter().for_each(|news| errands.alert(news));
        }
        self.sessions = Some(sessions);
        self.search();
        self.selected = match selected {
            Some(Some(name)) => {
                (0..self.found.len()).find(|&row| self.at(row).is_some_and(|it| it.summary.name == name))
            }
            Some(None) => Some(self.found.len()),
            None => None,
        }
        .unwrap_or(0);
    }

    fn at(&self, row: usize) -> Option<&Listing> {
        self.sessions.as_ref()?.get(*self.found.get(row)?)
    }

    /// An archived session shows only to someone who looks for it.
    fn search(&mut self) {
        let query = self.filter.text().to_lowercase();
        let passes = |summary: &Summary| {
            let fields = [summary.name.as_str(), &summary.title, &summary.workspace];
            let has = |word| fields.iter().any(|field| field.to_lowercase().contains(word));
            query.split_whitespace().all(has) && !(summary.archived && query.is_empty())
        };
        let sessions = self.sessions.iter().flatten().enumerate();
        self.found =
            sessions.filter(|(_, listing)| passes(&listing.summary)).map(|(index, _)| index).collect();
    }

    /// The name that the last row would create, if this person may.
    fn new_name(&self, outlook: &Outlook) -> Option<String> {
        let typed = self.filter.text().split_whitespace().collect::<Vec<_>>().join("-");
        let taken = self.named(&typed).is_some();
        (outlook.me.role >= Role::Member && !taken).then_some(typed)
    }

    fn named(&self, name: &str) -> Option<usize> {
        let is_named =
            |row: &usize| self.at(*row).is_some_and(|it| it.summary.name.as_str().eq_ignore_ascii_case(name));
        (0..self.found.len()).filter(|_| !name.is_empty()).find(is_named)
    }

    pub fn input(&mut self, input: &Input, outlook: &Outlook, errands: &mut Errands) {
        self.notice = None;
        let rows = (self.found.len() + usize::from(self.new_name(outlook).is_some())).max(1);
        let page = outlook.size.height / 2;
        let outcome = match input {
            Input::Key(Key::Up | Key::BackTab) => return self.selected = (self.selected + rows - 1) % rows,
            Input::Key(Key::Down | Key::Tab) => return self.selected = (self.selected + 1) % rows,
            Input::Key(Key::PageUp) => return self.selected = self.selected.saturating_sub(page),
            Input::Key(Key::PageDown) => return self.selected = (self.selected + page).min(rows - 1),
            Input::Key(key @ (Key::Enter | Key::Ctrl('o'))) => return self.open(*key, outlook, errands),
            Input::Key(Key::Ctrl('n')) => return self.create(outlook, errands),
            Input::Key(Key::Ctrl('d')) => return errands.push(Errand::Quit),
            Input::Key(Key::Ctrl('c')) if self.filter.text().is_empty() => return errands.push(Errand::Quit),
            Input::Key(Key::Esc | Key::Ctrl('c')) => self.filter.set_text(""),
            Input::Key(Key::NewLine) | Input::PasteTooLong => return,
            Input::Key(key) => self.filter.press(*key),
            Input::Paste(text) => self.filter.insert(text.lines().next().unwrap_or_default()),
        };
        if outcome == Outcome::Changed {
            self.search();
            self.selected = self.named(self.filter.text().trim()).unwrap_or(0);
        }
    }

    fn open(&mut self, key: Key, outlook: &Outlook, errands: &mut Errands) {
        let Some(Listing { summary, mine }) = self.at(self.selected) else {
            return self.create(outlook, errands);
        };
        let landing = match mine.as_ref().or(summary.waiting.first()) {
            _ if key == Key::Enter => Landing::Transcript,
            Some(Waiting::Question { id, .. }) => Landing::Question(*id),
            _ => Landing::Review,
        };
        errands.push(Errand::Go(Door::Session(summary.name.clone(), landing)));
    }

    fn create(&mut self, outlook: &Outlook, errands: &mut Errands) {
        let typed = self.new_name(outlook).filter(|typed| !typed.is_empty());
        match typed.unwrap_or_else(|| outlook.new_name()).parse::<SessionName>() {
            Ok(name) => {
                let new = SessionCommand::New {
                    name,
                    mode: Mode::Plan,
                    workspace: None,
                    worktree: false,
                    review_only: false,
                };
                errands.ask(Request::run(Command::Session(new)));
            }
            Err(problem) => self.warn(&problem.to_string()),
        }
    }

    pub fn replied(&mut self, request: Request, result: Replied, errands: &mut Errands) {
        match (result, request) {
            (Err(refusal), _) => self.warn(&refusal.message),
            (Ok(_), Request::Run { command: Command::Session(SessionCommand::New { name, .. }), .. }) => {
                errands.push(Errand::Go(Door::Session(name, Landing::Transcript)));
            }
            (Ok(_), _) => {}
        }
    }

    pub fn warn(&mut self, text: &str) {
        self.notice = Some(text.to_owned());
    }
}
