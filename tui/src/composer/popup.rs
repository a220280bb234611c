//! Completions for the word being typed.

use countersign_store::Role;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::Names;
use super::catalogue::CATALOGUE;
use crate::terminal::{Key, Row};
use crate::text::{truncate, width};
use crate::theme;

const MOST_ROWS: usize = 8;
const MOST_NAMES: usize = 50;

#[derive(Default)]
pub(super) struct Popup {
    /// What to type, and what that does.
    offers: Vec<(String, String)>,
    selected: usize,
}

impl Popup {
    /// The commands that start with `draft`, and then those with a later word that does.
    pub fn of_commands(draft: &str, role: Role) -> Self {
        let Some(typed) = draft.strip_prefix('/').filter(|typed| typed.len() < 40) else {
            return Self::default();
        };
        let later_word = format!(" {typed}");
        let rank = |name: &str| {
            [name == typed.trim_end(), name.starts_with(typed), name.contains(&later_word)]
                .iter()
                .position(|&is| is)
        };
        let mut found: Vec<_> =
            CATALOGUE.iter().filter(|it| it.role <= role && rank(&it.name).is_some()).collect();
        found.sort_by_key(|it| rank(&it.name));
        Self {
            offers: found.iter().map(|it| (format!("/{}", it.name), it.describe())).collect(),
            selected: 0,
        }
    }

    /// People first, then files whose name starts with `query`, then any whose path holds it.
    pub fn of_names(query: &str, names: &Names) -> Self {
        let query = query.to_lowercase();
        let people = names.people.iter().filter(|name| name.as_str().to_lowercase().starts_with(&query));
        let mut files: Vec<&String> =
            names.files.iter().filter(|path| path.to_lowercase().contains(&query)).collect();
        files.sort_by_cached_key(|path| {
            (!path.rsplit('/').next().is_some_and(|name| name.to_lowercase().starts_with(&query)), path.len())
        });
        let people = people.map(|name| (format!("@{name}"), "person".to_owned()));
        let files = files.into_iter().map(|path| (format!("@{path}"), String::new()));
        Self { offers: people.chain(files).take(MOST_NAMES).collect(), selected: 0 }
    }

    pub fn chosen(&self) -> Option<&str> {
        self.offers.get(self.selected).map(|(text, _)| text.as_str())
    }

    /// Says whether the key was taken.
    pub fn steer(&mut self, key: Key) -> bool {
        let count = self.offers.len();
        match key {
            _ if count == 0 => return false,
            Key::Up | Key::Ctrl('p') => self.selected = (self.selected + count - 1) % count,
            Key::Down | Key::Ctrl('n') => self.selected = (self.selected + 1) % count,
            Key::Esc => *self = Self::default(),
            _ => return false,
        }
        true
    }

    pub fn draw(&self, columns: usize, height: usize, accent: Style) -> Vec<Row> {
        let height = height.min(MOST_ROWS);
        let shown =
            self.offers.iter().enumerate().skip((self.selected + 1).saturating_sub(height)).take(height);
        let widest = shown.clone().map(|(_, (text, _))| width(text)).max().unwrap_or(0);
        let row = |(index, (text, about)): (usize, &(String, String))| {
            let (mark, style) =
                if index == self.selected { (" ›", accent.bold()) } else { ("  ", theme::PLAIN) };
            let column = if about.is_empty() { 0 } else { widest + 2 };
            let line = vec![
                Span::styled(format!("{mark} {text:column$}"), style),
                Span::styled(about, theme::MUTED),
            ];
            Row::new(&truncate(&Line::from(line), columns.saturating_sub(1)), columns)
        };
        shown.map(row).collect()
    }
}
