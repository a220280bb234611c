//! A short list to pick from, at the foot of the review.

use countersign_store::RevisionNumber;
use ratatui_core::text::Line;

use super::answer::Answer;
use super::page::muted;
use crate::pager::{Sheet, Viewport};
use crate::text::{line_width, pad, width};
use crate::theme;

/// A longer label does not push the others' descriptions along.
const LABEL: usize = 36;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Pick {
    Answer(Answer),
    Baseline(RevisionNumber),
    File(String),
    /// An answer to the plan's question at an index. Empty, for one in the reviewer's own words.
    Reply(usize, String),
    Copy,
}

pub(super) struct Menu {
    title: String,
    picks: Vec<Pick>,
    pub viewport: Viewport,
}

impl Menu {
    /// Each item has a label, and a few words about it.
    pub fn new(title: &str, items: impl IntoIterator<Item = (Pick, String, String)>) -> Self {
        let items = Vec::from_iter(items);
        let widest =
            items.iter().map(|(_, label, _)| width(label)).filter(|it| *it <= LABEL).max().unwrap_or(0);
        let item = |(pick, label, about): (Pick, String, String)| {
            let mut line = pad(Line::raw(format!(" {label}  ")), widest + 3);
            line.push_span(muted(about));
            (pick, line)
        };
        let (picks, lines) = items.into_iter().map(item).unzip();
        let mut viewport = Viewport::with_cursor();
        viewport.replace(lines, 0);
        Self { title: title.to_owned(), picks, viewport }
    }

    pub fn picked(&self) -> Option<Pick> {
        self.picks.get(self.viewport.cursor()).cloned()
    }

    /// The item at the cursor is said again in full, if it had to be cut.
    pub fn draw(&mut self, sheet: &mut Sheet) {
        sheet.say(&Line::styled(&self.title, theme::STRONG));
        self.viewport
            .resize(sheet.width(), self.picks.len().min(sheet.body_height().saturating_sub(3).max(1)));
        let row = |(index, line): (usize, Line)| match index == self.viewport.cursor() {
            true => sheet.pointed(true, &line.style(theme::PLAN.bold())),
            false => sheet.pointed(false, &line),
        };
        let rows: Vec<_> = self.viewport.shown().map(row).collect();
        sheet.foot_rows(rows);
        if let Some(cut) = self.viewport.at_cursor().filter(|line| line_width(line) > sheet.width()) {
            let words = cut.to_string();
            sheet.say(&muted(words.split_whitespace().collect::<Vec<_>>().join(" ")).into());
        }
        match self.viewport.search_status() {
            Some(search) => sheet.foot(&search),
            None => sheet.keys(&[("↑↓", "move"), ("enter", "choose"), ("esc", "back")]),
        }
    }
}
