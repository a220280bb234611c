//! The rows around a transcript, kept from one frame to the next, and the header among them.

use countersign_store::Role;
use ratatui_core::text::{Line, Span};

use crate::app::Outlook;
use crate::editor::View;
use crate::room::{Presence, Snapshot};
use crate::terminal::{Cursor, Row, Size};
use crate::text::{justify, line_width};
use crate::theme;
use crate::transcript::Look;

/// All of a frame but the transcript, so that a token costs no formatting.
pub(super) struct Chrome {
    pub made_for: Occasion,
    pub look: Look,
    pub top: Vec<Row>,
    /// In place of a transcript with nothing in it yet.
    pub welcome: Vec<Row>,
    /// Over the end of the transcript, which therefore stays where it is.
    pub popup: Vec<Row>,
    pub bottom: Panel,
}

/// What the chrome depends on, apart from the room and this person's keys.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Occasion {
    pub size: Size,
    pub role: Role,
    pub scrolled_back: bool,
    /// Only while there is work to time.
    pub second: Option<i64>,
}

#[derive(Default)]
pub(super) struct Panel {
    pub rows: Vec<Row>,
    pub cursor: Option<Cursor>,
}

impl Panel {
    pub fn of(view: &View) -> Self {
        Self { rows: view.rows.clone(), cursor: Some(view.cursor) }
    }

    pub fn append(&mut self, below: Self) {
        self.cursor = below.cursor.map(|at| Cursor { row: self.rows.len() + at.row, ..at }).or(self.cursor);
        self.rows.extend(below.rows);
    }
}

pub(super) fn header(snapshot: &Snapshot, outlook: &Outlook, columns: usize) -> Line<'static> {
    let session = &snapshot.session;
    let details = [
        Some(session.workspace.name.as_str()),
        session.worktree.as_ref().map(|worktree| worktree.branch.as_str()),
        session.review_only.then_some("review only"),
        session.archived.then_some("archived"),
    ];
    let details: String = details.into_iter().flatten().map(|detail| format!(" · {detail}")).collect();
    let name = Line::from(vec![
        Span::styled(session.name.as_str(), theme::STRONG),
        Span::styled(details, theme::MUTED),
    ]);
    let room = columns.saturating_sub(line_width(&name).min(columns / 2) + 2);
    justify(&name, &Presence::line(&snapshot.present, &outlook.me.name, outlook.palette, room), columns)
}
