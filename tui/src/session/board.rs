//! The board above the composer: a run's steps, or else the goal and the to-dos.

use countersign_store::session::{CheckState, GoalStatus, Run, Stage, StepStatus, ThreadId, TodoStatus};
use jiff::Timestamp;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use crate::room::Snapshot;
use crate::text::{justify, truncate};
use crate::theme;

/// Past this many cards, only those that move are shown.
const FEW: usize = 6;

struct Card {
    line: Line<'static>,
    moves: bool,
}

/// At most `height` lines.
pub(super) fn lines(
    snapshot: &Snapshot,
    whole: bool,
    now: Timestamp,
    columns: usize,
    height: usize,
) -> Vec<Line<'static>> {
    let board =
        snapshot.session.active_run().map(|run| of_run(snapshot, run, now)).or_else(|| of_todos(snapshot));
    let Some((title, cards)) = board else { return Vec::new() };
    let room = height.saturating_sub(1);
    let shows_all = cards.len() <= room && (whole || cards.len() <= FEW);
    let first_moving = cards.iter().position(|card| card.moves).unwrap_or(0);
    let skipped = if whole { first_moving.min(cards.len().saturating_sub(room)) } else { 0 };
    let shown = cards.iter().skip(skipped).filter(|card| shows_all || whole || card.moves).take(room);
    let hint = Line::styled(if shows_all || whole { "" } else { "ctrl+l shows all" }, theme::MUTED);
    let title = std::iter::once(justify(&title, &hint, columns));
    title.chain(shown.map(|card| truncate(&card.line, columns))).take(height).collect()
}

fn of_run(snapshot: &Snapshot, run: &Run, now: Timestamp) -> (Line<'static>, Vec<Card>) {
    let steps = run.steps.iter().map(|step| {
        let status = run.step_status(step, &snapshot.session.questions.open);
        let doing = snapshot.doing.iter().find(|doing| doing.thread == Some(ThreadId::Step(step.number)));
        let doing = doing
            .filter(|_| status == StepStatus::Running)
            .map(|doing| format!("{}{}", doing.words, doing.time(now)));
        let revised = if step.revised { " (revised)" } else { "" };
        card(status, format!("{}. {}{revised}", step.number, step.title), doing)
    });
    let checks = run.checks.iter().filter_map(|check| {
        let status = match check.state {
            CheckState::Running => StepStatus::Running,
            CheckState::Failed => StepStatus::Failed,
            CheckState::Queued | CheckState::Passed | CheckState::Skipped => return None,
        };
        Some(card(status, format!("Check: {}", check.command), None))
    });
    let done = run.steps.iter().filter(|step| step.progress.resolved()).count();
    let stopping = if run.stage == Stage::Going { "" } else { " · stopping" };
    let count = format!(" · {done} of {} done{stopping}", run.steps.len());
    (title(format!("Run of revision {}", run.revision), count), steps.chain(checks).collect())
}

fn of_todos(snapshot: &Snapshot) -> Option<(Line<'static>, Vec<Card>)> {
    let (todos, goal) = (&snapshot.session.todos, snapshot.session.open_goal());
    let left = todos.unfinished().count();
    let count = format!(" · {} of {} done", todos.items.len() - left, todos.items.len());
    let name = goal.map_or("To-dos".to_owned(), |goal| {
        let start = goal.objective.lines().next().unwrap_or_default();
        match goal.status {
            GoalStatus::Active => format!("Goal: {start:.200}"),
            status => format!("Goal, {status}: {start:.200}"),
        }
    });
    let cards = todos.items.iter().filter(|_| left > 0).map(|todo| {
        let status = match todo.status {
            TodoStatus::Open => StepStatus::Queued,
            TodoStatus::Started => StepStatus::Running,
            TodoStatus::Done => StepStatus::Complete,
        };
        card(status, format!("{}. {}", todo.id, todo.text), None)
    });
    (goal.is_some() || left > 0)
        .then(|| (title(name, if left > 0 { count } else { String::new() }), cards.collect()))
}

fn title(name: String, count: String) -> Line<'static> {
    Line::from(vec![Span::styled(name, theme::STRONG), Span::styled(count, theme::MUTED)])
}

fn card(status: StepStatus, name: String, doing: Option<String>) -> Card {
    let (mark, style, moves): (_, Style, _) = match status {
        StepStatus::Queued => ("○", theme::MUTED, false),
        StepStatus::Running => ("▶", theme::BUILD, true),
        StepStatus::Waiting => ("?", theme::WARN, true),
        StepStatus::Complete => ("✓", theme::GOOD, false),
        StepStatus::Failed => ("✗", theme::BAD, true),
        StepStatus::Blocked | StepStatus::Skipped | StepStatus::Canceled => ("–", theme::MUTED, false),
    };
    let note = match status {
        StepStatus::Queued | StepStatus::Complete => String::new(),
        StepStatus::Running => doing.map(|doing| format!("  {doing}")).unwrap_or_default(),
        _ => format!("  {status}"),
    };
    let name = Span::styled(name, if moves { theme::PLAIN } else { theme::MUTED });
    Card {
        line: Line::from(vec![
            Span::styled(format!("{mark} "), style),
            name,
            Span::styled(note, theme::MUTED),
        ]),
        moves,
    }
}
