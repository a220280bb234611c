//! How each event looks in a transcript. Those with no look of their own are told in a line.

use countersign_store::RevisionNumber;
use countersign_store::chat::Ending;
use countersign_store::event::{
    AgentEvent, Cause, Entry, Event, LedgerEvent, Proposal, QuestionEvent, ReviewEvent, RunEvent,
    SessionEvent, TurnEvent,
};
use countersign_store::session::{Action, Outcome, QuestionKind, RunReport};
use countersign_store::text::count;
use ratatui_core::style::Style;
use ratatui_core::text::{Line, Span};

use super::page::Page;
use super::{calls, speech};
use crate::text::truncate;
use crate::{markdown, theme};

const CARD_STEPS: usize = 6;
const TOLD_ROWS: usize = 6;

/// A plan, a question, a to-do and a goal have their own entries, which say it better than the calls that made them.
pub(super) fn is_shown(entry: &Entry) -> bool {
    !matches!(&entry.event, Event::Turn(TurnEvent::CallEnded { tool, output, .. })
        if matches!(tool.as_str(), "exit_plan" | "ask_user" | "todo" | "goal") && output.ending == Ending::Done)
}

/// Whether `entry` says all that the one just before it did.
pub(crate) fn implies(entry: &Entry, earlier: &Entry) -> bool {
    match (&entry.event, &earlier.event) {
        (
            Event::Run(RunEvent::RunStarted { .. }),
            Event::Review(ReviewEvent::PlanApproved { .. })
            | Event::Session(SessionEvent::ModeChanged { .. }),
        ) => entry.at == earlier.at,
        (
            Event::Question(QuestionEvent::Answered { question: id, .. }),
            Event::Question(QuestionEvent::Asked { question }),
        ) => question.id == *id && question.kind == QuestionKind::Permission,
        _ => false,
    }
}

pub(super) fn is_slight(entry: &Entry) -> bool {
    !matches!(
        &entry.event,
        Event::Turn(TurnEvent::Prompted { .. } | TurnEvent::Discussed { .. } | TurnEvent::CallEnded { .. })
            | Event::Review(ReviewEvent::PlanProposed(_) | ReviewEvent::ContextAdded { .. })
            | Event::Run(
                RunEvent::CommandEnded { .. }
                    | RunEvent::RunNoted { .. }
                    | RunEvent::StepBegan { .. }
                    | RunEvent::RunEnded { .. }
            )
    )
}

pub(super) fn write(page: &mut Page, entry: &Entry) {
    match &entry.event {
        Event::Turn(TurnEvent::Prompted { text }) => prompt(page, entry, "", text),
        Event::Turn(TurnEvent::Discussed { text }) => prompt(page, entry, " about the plan", text),
        Event::Run(RunEvent::RunNoted { text, .. }) => prompt(page, entry, " to the run", text),
        Event::Review(ReviewEvent::ContextAdded { revision, text, comments }) => {
            let with = Some(comments.len()).filter(|&sent| sent > 0).map(|sent| count(sent, "comment"));
            let with = with.map(|comments| format!(", with {comments}")).unwrap_or_default();
            prompt(page, entry, &format!(" added context to revision {revision}{with}"), text);
        }
        Event::Session(SessionEvent::Said { text }) => {
            let head = signed(page, entry, " chat");
            speech::write(page, &Span::styled("┆", theme::MUTED), head, text, theme::EMPHASIS);
        }
        Event::Turn(TurnEvent::CallEnded { label, output, .. }) => calls::ended(page, label, output),
        Event::Turn(TurnEvent::Commanded { .. }) => tell(page, entry, "ran a command"),
        Event::Review(ReviewEvent::PlanProposed(proposal)) => plan_card(page, entry, proposal),
        Event::Question(QuestionEvent::Asked { question }) => match question.kind {
            QuestionKind::Clarification => tell(page, entry, &question.text),
            QuestionKind::StepFailure => tell(page, entry, "The run waits for a decision"),
            _ => tell(page, entry, question.text.lines().next().unwrap_or_default()),
        },
        Event::Run(RunEvent::StepBegan { step, title, .. }) => {
            let step = Span::styled(format!("Step {step} · "), theme::BUILD);
            page.marked(
                Span::styled("▶", theme::BUILD),
                &vec![step, Span::styled(title, theme::STRONG)].into(),
            );
        }
        Event::Run(RunEvent::RunEnded { revision, report }) => run_report(page, *revision, report),
        _ => tell(page, entry, &entry.narrate().unwrap_or_default()),
    }
}

fn signed(page: &Page, entry: &Entry, deed: &str) -> Line<'static> {
    let mut head = entry.by.as_ref().map(|by| page.signature(by, entry.at)).unwrap_or_default();
    head.push_span(Span::styled(deed.to_owned(), theme::MUTED));
    head
}

/// Words that the agent hears have a solid bar, in their speaker's colour.
fn prompt(page: &mut Page, entry: &Entry, deed: &str, text: &str) {
    let bar =
        Span::styled("▌", entry.by.as_ref().map_or(theme::MUTED, |by| page.look.palette.style(by.as_str())));
    let head = signed(page, entry, deed);
    speech::write(page, &bar, head, text, theme::PLAIN);
}

fn tell(page: &mut Page, entry: &Entry, words: &str) {
    let (mark, style) = mood(&entry.event);
    let (first, rest) = words.split_once('\n').unwrap_or((words, ""));
    let mut line = signed(page, entry, if entry.by.is_some() { "  " } else { "" });
    line.push_span(Span::styled(first.to_owned(), style));
    line.push_span(Span::styled(next_step(entry), theme::MUTED));
    page.marked_rows(Span::styled(mark, style), page.folded(&line, TOLD_ROWS));
    // A failed step's output has just been shown with its command.
    if !matches!(entry.event, Event::Run(RunEvent::StepEnded { .. })) {
        speech::lines(page, &Span::raw(" "), rest, style);
    }
}

fn next_step(entry: &Entry) -> &'static str {
    match entry.event {
        Event::Ledger(LedgerEvent::Snapshotted { .. }) => " · /changes · /undo",
        Event::Agent(AgentEvent::GoalSet { .. }) if entry.by.is_some() => " · /goal continue starts on it",
        _ => "",
    }
}

fn mood(event: &Event) -> (&'static str, Style) {
    match event {
        Event::Review(ReviewEvent::ApprovalGiven { .. } | ReviewEvent::Endorsed { .. })
        | Event::Run(RunEvent::StepEnded { failure: None, .. })
        | Event::Ledger(LedgerEvent::Committed { .. }) => ("✓", theme::GOOD),
        Event::Run(RunEvent::StepEnded { .. })
        | Event::Turn(TurnEvent::TurnEnded { cause: Cause::Failed(_), .. }) => ("✗", theme::BAD),
        Event::Question(QuestionEvent::Asked { .. }) => ("?", theme::WARN),
        Event::Turn(TurnEvent::TurnEnded { .. })
        | Event::Session(SessionEvent::Notice { .. })
        | Event::Run(RunEvent::StepInterrupted { .. } | RunEvent::RunStopping)
        | Event::Question(QuestionEvent::Answered { action: Action::Deny | Action::Stop, .. }) => {
            ("!", theme::WARN)
        }
        Event::Question(_)
        | Event::Review(ReviewEvent::Commented { .. } | ReviewEvent::ReviewRequested { .. }) => {
            ("·", theme::PLAIN)
        }
        _ => ("·", theme::MUTED),
    }
}

fn plan_card(page: &mut Page, entry: &Entry, proposal: &Proposal) {
    let (plan, bar) = (&proposal.plan, Span::styled("│", theme::PLAN));
    let title = vec![Span::styled("Plan · ", theme::PLAN), Span::styled(&plan.title, theme::STRONG)];
    page.marked(Span::styled("◆", theme::PLAN), &title.into());
    let sizes = [
        (plan.steps.len(), "step"),
        (plan.files().len(), "file"),
        (plan.diagrams.len(), "diagram"),
        (plan.questions.len(), "question"),
    ];
    let sizes = sizes.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(number, noun));
    let facts = [format!("revision {}", proposal.revision)]
        .into_iter()
        .chain(entry.by.iter().map(|by| format!("by {by}")))
        .chain(sizes)
        .chain(proposal.churn.map(|(added, removed)| format!("+{added} -{removed}")));
    page.barred(&bar, &Line::styled(facts.collect::<Vec<_>>().join(" · "), theme::MUTED));
    if page.look.unfolded {
        let lines = markdown::render(&plan.text, page.columns());
        return lines.into_iter().for_each(|sourced| page.row(bar.clone(), sourced.line));
    }
    if !plan.summary.is_empty() {
        page.folded(&Line::raw(&plan.summary), 2).into_iter().for_each(|row| page.row(bar.clone(), row));
    }
    for (step, number) in plan.steps.iter().zip(1..).take(CARD_STEPS) {
        let line = vec![Span::styled(format!("{number}. "), theme::MUTED), Span::raw(&step.title)];
        page.row(bar.clone(), truncate(&line.into(), page.columns()));
    }
    if let Some(more) = plan.steps.len().checked_sub(CARD_STEPS).filter(|&more| more > 0) {
        page.row(bar, Line::styled(format!("… {}", count(more, "more step")), theme::MUTED));
    }
}

fn run_report(page: &mut Page, revision: RevisionNumber, report: &RunReport) {
    let (mark, style) = match report.outcome {
        Outcome::Completed => ("✓", theme::GOOD),
        Outcome::Failed => ("✗", theme::BAD),
        Outcome::Stopped => ("■", theme::WARN),
    };
    let title = Line::styled(format!("Run of revision {revision} {}", report.outcome), style.bold());
    page.marked(Span::styled(mark, style), &title);
    let bar = Span::styled("│", style);
    for (heading, words) in report.lines() {
        page.barred(&bar, &vec![Span::styled(format!("{heading}: "), theme::MUTED), Span::raw(words)].into());
    }
    if !report.changed.is_empty() {
        page.barred(&bar, &Line::styled("/changes to read the diff · /commit · /undo", theme::MUTED));
    }
}
