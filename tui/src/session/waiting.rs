//! What waits for people: a banner for each thing in this session, and a hint of the others.

use countersign_store::permission::Preview;
use countersign_store::session::{Question, Tally, Waiting};
use countersign_store::text::{count, list};
use countersign_store::{Actor, SessionName};
use ratatui_core::text::{Line, Span};

use super::offers;
use crate::room::Snapshot;
use crate::text::{first_line, truncate, width, wrap};
use crate::theme;

/// With fewer columns, a banner leaves out what kind of question it is.
const NARROW: usize = 50;

/// Its end is never cut off: how much of a command it leaves out, and the key.
pub(super) fn banner(snapshot: &Snapshot, waiting: &Waiting, me: &Actor, columns: usize) -> Line<'static> {
    let (what, detail) = words(snapshot, waiting, columns);
    let (more, key) = match waiting {
        Waiting::Question { id, .. } => {
            (snapshot.session.questions.get(*id).and_then(|it| more_lines(it)), "ctrl+o")
        }
        Waiting::Review { .. } | Waiting::ChangesRequested { .. } => (None, "ctrl+o"),
        Waiting::HeldRun { .. } => (None, "/execute"),
    };
    // The count of lines says better what the topic's own mark does.
    let detail = if more.as_ref().is_some_and(|more| !more.is_empty()) {
        detail.trim_end_matches('…')
    } else {
        &detail
    };
    let end =
        [Span::styled(more.unwrap_or_default() + " · ", theme::MUTED), Span::styled(key, theme::STRONG)];
    let style = if waiting.is_for(me, snapshot.facts.rules, &snapshot.facts.roster) {
        theme::WARN
    } else {
        theme::MUTED
    };
    let start =
        vec![Span::styled("▌ ", style), Span::styled(what, style.bold()), Span::raw(detail.to_owned())];
    let room = columns.saturating_sub(end.iter().map(Span::width).sum());
    truncate(&start.into(), room).into_iter().chain(end).collect()
}

fn words(snapshot: &Snapshot, waiting: &Waiting, columns: usize) -> (String, String) {
    match waiting {
        Waiting::Review { revision, .. } => {
            let asks = match snapshot.session.review.plan.as_ref().map_or(0, |plan| plan.questions.len()) {
                0 => String::new(),
                asked => format!(" · {}", count(asked, "question")),
            };
            let tally = snapshot.session.review.pending().map(|it| progress(&snapshot.facts.tally(it)));
            (
                format!("Revision {revision} waits for review"),
                format!("{asks} · {}", tally.unwrap_or_default()),
            )
        }
        Waiting::ChangesRequested { revision, authors, .. } => {
            (format!("Revision {revision} was sent back"), format!(" · to {}", list(authors)))
        }
        Waiting::HeldRun { revision, .. } => {
            (format!("Revision {revision} is approved"), " · held".to_owned())
        }
        Waiting::Question { text, .. } if columns < NARROW => ("?".to_owned(), format!(" {text}")),
        Waiting::Question { kind, text, .. } => (offers::title(*kind).to_owned(), format!(" · {text}")),
    }
}

/// "1 of 2 approvals (bob)".
fn progress(tally: &Tally) -> String {
    match tally.hint() {
        Some(hint) => format!("{tally} · {hint}"),
        None if tally.by.is_empty() => tally.to_string(),
        None => format!("{tally} ({})", list(&tally.by)),
    }
}

fn more_lines(question: &Question) -> Option<String> {
    let Some(Preview::Command(command)) = &question.preview else { return None };
    Some(first_line(command).1)
}

/// Work that waits for the disk would otherwise look merely slow.
pub(super) fn for_disk(snapshot: &Snapshot, columns: usize) -> Vec<Line<'static>> {
    if !snapshot.facts.waits_for_disk {
        return Vec::new();
    }
    let words = Line::styled("Work waits for room on the server's disk. Tell an admin.", theme::WARN);
    wrap(&words, columns, &Line::default())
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
