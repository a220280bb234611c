//! The rows around a transcript: the header, the banner for what waits, and the status line.

use countersign_store::permission::Preview;
use countersign_store::session::{ThreadId, Waiting};
use countersign_store::text::{count, list};
use countersign_store::{Actor, Role, SessionName};
use ratatui::text::{Line, Span};

use super::offers;
use crate::app::Outlook;
use crate::editor::View;
use crate::room::{Doing, Presence, Snapshot};
use crate::terminal::{Cursor, Row, Size};
use crate::text::{first_line, justify, line_width, truncate, width};
use crate::theme;
use crate::transcript::Look;

/// With fewer columns, a banner leaves out what kind of question it is.
const NARROW: usize = 50;
const STOP: &str = " · ctrl+c stops";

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

pub(crate) fn margined(mut line: Line, width: usize) -> Row {
    line.spans.insert(0, Span::raw(" "));
    Row::new(&line, width)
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

/// The key comes last, and is never cut off.
pub(super) fn banner(snapshot: &Snapshot, waiting: &Waiting, me: &Actor, columns: usize) -> Line<'static> {
    let (session, rules) = (&snapshot.session, snapshot.facts.rules);
    let mut more = String::new();
    let (what, detail, key) = match waiting {
        Waiting::Review { revision, approvals, .. } => {
            let signed = if approvals.is_empty() { String::new() } else { format!(" ({})", list(approvals)) };
            let tally = format!("{} of {} approvals{signed}", approvals.len(), rules.approvals);
            let detail = match session.review.plan.as_ref().map_or(0, |plan| plan.questions.len()) {
                0 => tally,
                asked => format!("{} · {tally}", count(asked, "question")),
            };
            (format!("Revision {revision} waits for review"), detail, "ctrl+o")
        }
        Waiting::ChangesRequested { revision, authors, .. } => {
            (format!("Revision {revision} was sent back"), format!("to {}", list(authors)), "ctrl+o")
        }
        Waiting::HeldRun { revision, .. } => {
            (format!("Revision {revision} is approved"), "held".to_owned(), "/execute")
        }
        Waiting::Question { id, kind, text, .. } => {
            if let Some(Preview::Command(command)) =
                session.questions.get(*id).and_then(|it| it.preview.as_ref())
            {
                (_, more) = first_line(command);
            }
            let title = if columns < NARROW { "?" } else { offers::title(*kind) };
            (title.to_owned(), text.clone(), "ctrl+o")
        }
    };
    let style = if waiting.is_for(me, rules) { theme::WARN } else { theme::MUTED };
    let gap = if what == "?" { " " } else { " · " };
    let words = vec![
        Span::styled("▌ ", style),
        Span::styled(what, style.bold()),
        Span::raw(format!("{gap}{detail}")),
    ];
    let mut line = truncate(&words.into(), columns.saturating_sub(more.len() + key.len() + 3));
    line.spans.extend([Span::styled(more + " · ", theme::MUTED), Span::styled(key, theme::STRONG)]);
    line
}

/// Says that other sessions wait for this person, in as many words as fit.
pub(super) fn elsewhere(snapshot: &Snapshot, wanted_in: &[SessionName], columns: usize) -> String {
    let others: Vec<_> = wanted_in.iter().filter(|name| **name != snapshot.session.name).collect();
    let full = match others[..] {
        [] => return String::new(),
        [only] => format!(" {only} waits for you · ctrl+g "),
        _ => format!(" {} sessions wait for you · ctrl+g ", others.len()),
    };
    let brief = format!(" {} waiting · ctrl+g ", others.len());
    [full, brief].into_iter().find(|hint| width(hint) <= columns).unwrap_or_default()
}

pub(super) fn status(snapshot: &Snapshot, outlook: &Outlook, columns: usize) -> Line<'static> {
    let (session, accent) = (&snapshot.session, theme::accent(snapshot.session.mode));
    let mut left = Line::from(Span::styled(session.mode.to_string().to_uppercase(), accent.bold()));
    left.spans.extend(session.setup.agent.iter().map(|agent| Span::styled(format!(" {agent}"), accent)));
    let role = outlook.me.role;
    match (&snapshot.facts.queued_behind, snapshot.doing.first()) {
        (Some(writer), _) => left.push_span(Span::styled(format!(" · Queued behind {writer}"), theme::WARN)),
        (None, None) if role < Role::Member => {
            left.push_span(Span::styled(format!(" · you are a {role}"), theme::MUTED))
        }
        (None, None) => left.push_span(Span::styled(" · shift+tab", theme::MUTED)),
        (None, Some(Doing { thread: Some(ThreadId::Step(_)), .. })) => {
            left.push_span(Span::styled(" · Running the plan…", accent))
        }
        (None, Some(doing)) => {
            let (words, time) = (doing.words.trim_end_matches('…'), doing.time(outlook.now));
            let room = columns.saturating_sub(line_width(&left) + width(&time)).min(64);
            left.spans.extend(truncate(&Line::styled(format!(" · {words}…"), accent), room));
            let offers_stop = !time.is_empty()
                && role >= Role::Member
                && line_width(&left) + width(&time) + width(STOP) <= columns;
            left.push_span(Span::styled(time + if offers_stop { STOP } else { "" }, theme::MUTED));
        }
    }
    let used = session.thread(ThreadId::Main).map_or(0, |main| main.context_tokens);
    let mut parts = match &snapshot.facts.model {
        Some((name, size)) => vec![name.clone(), format!("{} of {}", tokens(used), tokens(*size))],
        None => vec!["no model".to_owned()],
    };
    parts.extend(session.setup.effort.map(|effort| format!("{effort} effort")));
    parts.push("? for keys".to_owned());
    let rights =
        (0..parts.len()).filter_map(|from| Some(Line::styled(parts.get(from..)?.join(" · "), theme::MUTED)));
    let right = rights.into_iter().find(|right| line_width(&left) + 2 + line_width(right) <= columns);
    justify(&left, &right.unwrap_or_default(), columns)
}

fn tokens(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        1000..1_000_000 => format!("{}k", number / 1000),
        _ => format!("{}M", (number / 100_000) as f64 / 10.0),
    }
}
