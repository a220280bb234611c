//! Each event in words, for `session log`, the audit trail and the screens.

use super::{
    Cause, Entry, Event, LedgerEvent, QuestionEvent, ReviewEvent, RunEvent, SessionEvent, TurnEvent,
};
use crate::chat::{Ending, Output};
use crate::session::{Action, Approval, Drafter, Origin};
use crate::text::{count, list};
use crate::{Autonomy, RevisionNumber};

impl Entry {
    /// What happened, worded to follow the name in `by` if there is one. Bookkeeping has no words.
    pub fn narrate(&self) -> Option<String> {
        match &self.event {
            Event::Session(event) => Some(session(event, self.by.is_some())),
            Event::Turn(event) => turn(event),
            Event::Review(event) => review(event, self.by.is_some()),
            Event::Question(event) => question(event),
            Event::Run(event) => run(event, self.by.is_some()),
            Event::Ledger(event) => ledger(event),
            Event::Agent(event) => event.narrate(self.by.is_some()),
        }
    }
}

fn session(event: &SessionEvent, by_a_person: bool) -> String {
    match event {
        SessionEvent::Created { name, workspace, mode, .. } => {
            format!("created {name} in {}, in {mode} mode", workspace.name)
        }
        SessionEvent::Renamed { name } => format!("renamed the session to {name}"),
        SessionEvent::Archived { archived: true } => "archived the session".to_owned(),
        SessionEvent::Archived { archived: false } => "brought the session back from the archive".to_owned(),
        SessionEvent::ModeChanged { mode } if by_a_person => format!("switched to {mode} mode"),
        SessionEvent::ModeChanged { mode } => format!("Now in {mode} mode"),
        SessionEvent::Said { text } => format!("said: {text}"),
        SessionEvent::Notice { text } => text.clone(),
    }
}

fn turn(event: &TurnEvent) -> Option<String> {
    Some(match event {
        TurnEvent::Prompted { text } => format!("asked: {text}"),
        TurnEvent::Discussed { text } => format!("asked about the plan: {text}"),
        TurnEvent::Commanded { call } => format!("ran {}", call.label()),
        TurnEvent::Replied { reply, .. } => Some(reply.text()).filter(|text| !text.trim().is_empty())?,
        TurnEvent::CallEnded { label, output, .. } => ended(label, output),
        TurnEvent::TurnEnded { cause: Cause::Stopped, .. } => "stopped the agent".to_owned(),
        TurnEvent::TurnEnded { cause: Cause::Restart, .. } => {
            "The server restarted during a call. Send a message to go on.".to_owned()
        }
        TurnEvent::TurnEnded { cause: Cause::Failed(reason), .. } => format!("The turn failed: {reason}"),
        TurnEvent::TurnEnded { cause: Cause::PlanHandedOver, .. } | TurnEvent::Briefed { .. } => return None,
    })
}

fn ended(label: &str, output: &Output) -> String {
    match output.ending {
        Ending::Done => label.to_owned(),
        Ending::Failed => format!("{label} · failed: {}", output.text.trim_end()),
        Ending::Refused => format!("{label} · refused: {}", output.text),
        Ending::Interrupted => format!("{label} · interrupted, and may have partly run"),
    }
}

fn review(event: &ReviewEvent, by_a_person: bool) -> Option<String> {
    Some(match event {
        ReviewEvent::PlanProposed(proposal) => {
            let verb = match proposal.drafter {
                Drafter::Agent => "The agent proposed",
                Drafter::Person => "submitted",
            };
            format!("{verb} revision {}: {}", proposal.revision, proposal.plan.title)
        }
        ReviewEvent::ApprovalGiven { revision, approval } => approved(*revision, approval),
        ReviewEvent::ApprovalWithdrawn { revision } if !by_a_person => {
            format!("Revision {revision} is back in review: its approvals are no longer enough")
        }
        ReviewEvent::ApprovalWithdrawn { revision } => {
            format!("withdrew their approval of revision {revision}")
        }
        ReviewEvent::Endorsed { revision } => format!("endorsed revision {revision} as its author"),
        ReviewEvent::PlanApproved { revision, hash, approvers } => {
            format!("Revision {revision} ({hash:.8}) is signed by {}", list(approvers))
        }
        ReviewEvent::ContextAdded { revision, text, comments } if comments.is_empty() => {
            format!("added context to revision {revision}: {text}")
        }
        ReviewEvent::ContextAdded { revision, text, comments } => with(
            format!("added context to revision {revision}, with {}", count(comments.len(), "comment")),
            text,
        ),
        ReviewEvent::PlanSkipped { revision } if by_a_person => format!("skipped revision {revision}"),
        ReviewEvent::PlanSkipped { revision } => format!("The review of revision {revision} expired"),
        ReviewEvent::PlanDiscarded { revision } => format!("discarded revision {revision}"),
        ReviewEvent::ReviewRequested { revision, people } => {
            format!("asked {} to review revision {revision}", list(people))
        }
        ReviewEvent::Commented { comment } => match (comment.parent, comment.lines) {
            (Some(parent), _) => format!("replied to comment {parent}: {}", comment.text),
            (None, Some(lines)) => {
                format!("commented on {lines} of revision {}: {}", comment.revision, comment.text)
            }
            (None, None) => format!("commented on revision {}: {}", comment.revision, comment.text),
        },
        ReviewEvent::CommentResolved { comment, resolved: true } => format!("resolved comment {comment}"),
        ReviewEvent::CommentResolved { comment, resolved: false } => format!("reopened comment {comment}"),
    })
}

fn approved(revision: RevisionNumber, approval: &Approval) -> String {
    let terms = approval.terms;
    let choices = [
        (terms.autonomy == Autonomy::Medium, ", to pause before each phase"),
        (terms.fresh, ", in a fresh context"),
        (terms.hold, ", and held it"),
    ];
    let chosen: String = choices.iter().filter(|(chosen, _)| *chosen).map(|(_, words)| *words).collect();
    with(format!("approved revision {revision}{chosen}"), approval.note.as_deref().unwrap_or_default())
}

fn question(event: &QuestionEvent) -> Option<String> {
    Some(match event {
        QuestionEvent::Asked { question } => format!("Question {}: {}", question.id, question.full_text()),
        QuestionEvent::AnswerProposed { question, action, text } => {
            with(format!("proposed {action} for question {question}, which needs a second person"), text)
        }
        QuestionEvent::Answered { action: Action::Reply, text, .. } => format!("answered: {text}"),
        QuestionEvent::Answered { topic, action, text, .. } => {
            let choice = match action {
                Action::Allow => "allowed".to_owned(),
                Action::AllowAlways => "allowed from now on".to_owned(),
                Action::Deny => "denied".to_owned(),
                other => format!("chose {}", other.label()),
            };
            with(format!("{choice} · {topic}"), text)
        }
        QuestionEvent::QuestionWithdrawn { .. } => return None,
    })
}

fn run(event: &RunEvent, by_a_person: bool) -> Option<String> {
    Some(match event {
        RunEvent::RunCreated { revision, terms, .. } if terms.hold => {
            format!("The run of revision {revision} is held until `run start`")
        }
        RunEvent::RunStarted { revision } => format!("started the run of revision {revision}"),
        RunEvent::RunNoted { text, .. } => format!("told the run: {text}"),
        RunEvent::StepBegan { step, title, .. } => format!("Step {step} began: {title}"),
        RunEvent::StepEnded { step, title, failure: None, .. } => format!("Step {step} is complete: {title}"),
        RunEvent::StepEnded { step, title, failure: Some(reason), .. } => {
            format!("Step {step} failed: {title}: {reason}")
        }
        RunEvent::StepInterrupted { step, title } => format!("Step {step} was interrupted: {title}"),
        RunEvent::StepSkipped { step, title } => format!("Step {step} is skipped: {title}"),
        RunEvent::StepAdded { step, .. } => format!("Step {} is added: {}", step.number, step.title),
        RunEvent::CommandEnded { command, output, .. } => ended(&format!("$ {command}"), output),
        RunEvent::ValidationRequested => "asked to validate the run again".to_owned(),
        RunEvent::AuditRequested { .. } => "asked for an independent review of the changes".to_owned(),
        RunEvent::RunStopping => "asked the run to stop after the steps under way".to_owned(),
        RunEvent::RunClosing { .. } if by_a_person => "stopped the run".to_owned(),
        RunEvent::RunEnded { revision, report } => format!("The run of revision {revision} {report}"),
        RunEvent::RunCreated { .. }
        | RunEvent::PhaseCleared { .. }
        | RunEvent::StepRetried { .. }
        | RunEvent::ChecksProposed { .. }
        | RunEvent::CheckBegan { .. }
        | RunEvent::CheckRetried { .. }
        | RunEvent::CheckSkipped { .. }
        | RunEvent::RunClosing { .. }
        | RunEvent::RevisionAsked { .. } => return None,
    })
}

fn ledger(event: &LedgerEvent) -> Option<String> {
    Some(match event {
        LedgerEvent::Snapshotted { origin: Origin::Turn(_), changes, .. } if !changes.is_empty() => {
            format!("Changed {}", count(changes.len(), "file"))
        }
        LedgerEvent::Snapshotted { .. } | LedgerEvent::Settled => return None,
        LedgerEvent::RolledBack { restored, kept, spared, partly } => {
            let mut words = format!("rolled back {}", count(restored.len(), "file"));
            if !kept.is_empty() {
                words += &format!("; {} stayed", count(kept.len(), "created file"));
            }
            if !spared.is_empty() {
                words += &format!("; spared {}, edited since", list(spared));
            }
            if !partly.is_empty() {
                words += &format!("; the agent's changes before a person's edit stay in {}", list(partly));
            }
            words
        }
        LedgerEvent::MarkedReviewed { paths } => match paths.as_slice() {
            [path] => format!("marked {path} as reviewed"),
            _ => format!("marked {} as reviewed", count(paths.len(), "file")),
        },
        LedgerEvent::Claimed { paths } => format!("took {} out of the agent's changes", list(paths)),
        LedgerEvent::Committed { commit, branch, paths } => {
            format!("committed {} to {branch} as {commit:.8}", count(paths.len(), "file"))
        }
    })
}

fn with(words: String, text: &str) -> String {
    if text.is_empty() { words } else { format!("{words}: {text}") }
}
