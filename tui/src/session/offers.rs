//! The dialogs of a session, and what each offers.

use std::sync::Arc;

use countersign_store::command::{Command, PlanCommand, RollbackOptions, RunCommand};
use countersign_store::permission::Preview;
use countersign_store::session::{Action, Answer, Origin, Question, QuestionKind, Revision, Session};
use countersign_store::text::list;
use countersign_store::{Role, Seq};

use super::dialog::{Choice, Dialog, Subject};
use crate::composer::slash::Intent;
use crate::review::{Opening, obstacle_to_agreeing, permits_in_words};
use crate::screen::{Request, Scene};

fn choice(label: &str, hint: &str, intent: Option<Intent>) -> Choice {
    Choice { label: label.to_owned(), hint: hint.to_owned(), intent }
}

pub(super) fn question(session: &Session, question: &Arc<Question>, role: Role) -> Dialog {
    let answer = |action: Action, text: &str| {
        let (session, text) = (session.name.clone(), text.to_owned().into());
        Some(Intent::Do(Command::Answer { session, id: question.id, action, text }))
    };
    let (mut text, mut choices) = (question.text.clone(), Vec::new());
    if let Some(Answer { by, action, text: words }) = &question.proposal {
        text += &format!("\n{by} answered {}, and a second person must do the same.", action.label());
        text.extend((!words.is_empty()).then(|| format!("\n“{words}”")));
        choices.extend(
            (role >= action.role()).then(|| choice(&format!("Agree with {by}"), "", answer(*action, words))),
        );
    }
    if role >= Action::Reply.role() {
        choices
            .extend(question.options.iter().map(|option| choice(option, "", answer(Action::Reply, option))));
    }
    for &action in question.kind.actions().iter().filter(|action| role >= action.role()) {
        let (label, hint) = describe(action, question);
        choices.push(choice(label, &hint, answer(action, "")));
    }
    if choices.is_empty() {
        choices.push(choice("Close", "a viewer cannot answer", None));
    }
    Dialog::new(
        Subject::Question(question.clone()),
        title(question.kind),
        &text,
        question.preview.clone(),
        choices,
    )
}

pub(super) fn title(kind: QuestionKind) -> &'static str {
    match kind {
        QuestionKind::Permission => "Permission needed",
        QuestionKind::PlanDeviation => "Outside the plan",
        QuestionKind::Clarification => "The agent asks",
        QuestionKind::PhaseStart => "Checkpoint",
        QuestionKind::StepFailure => "A step failed",
        QuestionKind::ValidationFailure => "Validation failed",
        QuestionKind::Interrupted => "Interrupted",
    }
}

fn describe(action: Action, question: &Question) -> (&'static str, String) {
    let (label, hint) = match action {
        Action::AllowAlways if question.kind == QuestionKind::PlanDeviation => {
            return ("Always allow", list(&question.grants));
        }
        Action::AllowAlways if !question.grants.is_empty() => {
            return ("Always allow", format!("{}, in this session", list(&question.grants)));
        }
        Action::AllowAlways => ("Always allow", ""),
        Action::Allow => ("Allow", "this once"),
        Action::Deny => ("Deny", "type to say why"),
        Action::Reply => ("In your own words", ""),
        Action::Continue => ("Continue", ""),
        Action::Retry => ("Retry", "as it stands"),
        Action::Modify => ("Modify", "tell the agent what to do instead"),
        Action::Skip => ("Skip", "go on without it"),
        Action::Rollback => ("Roll back", "restore the files, and end the run"),
        Action::Stop => ("Stop", "end the run, and keep its changes"),
        Action::RevisePlan => ("Revise the plan", "back to plan mode with what happened"),
    };
    (label, hint.to_owned())
}

/// Running it is agreeing to it, so what that permits is shown here as it is in the review.
pub(super) fn leaving_plan_mode(pending: &Revision, scene: &Scene) -> Dialog {
    let session = scene.session;
    let approve = |fresh| {
        let (session, rev) = (session.name.clone(), pending.number);
        let approve = PlanCommand::Approve { session, rev, autonomy: None, fresh, hold: false, note: None };
        Some(Intent::Ask(Request::run(Command::Plan(approve))))
    };
    let mut choices = vec![
        choice("Run here", "agree, and run with this conversation", approve(false)),
        choice("Run fresh", "agree, and run from the plan alone", approve(true)),
        choice("Tweak, then run", "edit the plan first", Some(Intent::Review(Opening::Edit))),
        choice("Keep planning", "", None),
    ];
    let mut text = format!("Revision {} still waits: {}", pending.number, pending.title);
    if let Some(obstacle) = obstacle_to_agreeing(pending, scene) {
        text += &format!("\n{obstacle}.");
        choices = vec![
            choice("Keep planning", "", None),
            choice("Open the review", "", Some(Intent::Review(Opening::Read))),
        ];
    }
    let preview = session.review.plan.as_ref().map(|plan| Preview::Text(permits_in_words(plan, scene)));
    Dialog::new(Subject::Revision(pending.number), "Leave plan mode", &text, preview, choices)
}

/// For a rollback that has only listed its files. Deleting created ones is listed again, and needs a second yes.
pub(super) fn rollback(session: &Session, listed: &Command, listing: &str) -> Option<Dialog> {
    let again = |options| {
        let session = session.name.clone();
        Some(Intent::Ask(Request::run(match listed {
            Command::Undo { .. } => Command::Undo { session, options },
            _ => Command::Run(RunCommand::Rollback { session, options }),
        })))
    };
    let (Command::Undo { options, .. } | Command::Run(RunCommand::Rollback { options, .. })) = listed else {
        return None;
    };
    let label = if options.delete_created { "Roll back, and delete these" } else { "Roll back" };
    let mut choices =
        vec![choice("Cancel", "", None), choice(label, "", again(RollbackOptions { yes: true, ..*options }))];
    let origin = match listed {
        Command::Undo { .. } => session.ledger.to_undo(true),
        _ => session.run().map(|run| Origin::Run(run.revision)),
    };
    let mut changes = origin.into_iter().flat_map(|origin| session.ledger.since(origin, Seq::default()));
    if !options.delete_created && changes.any(|change| change.before.is_none()) {
        let deleting = again(RollbackOptions { yes: false, delete_created: true });
        choices.push(choice("Also delete created files…", "lists them first", deleting));
    }
    let (subject, listing) =
        (Subject::Ledger(Box::new(session.ledger.clone())), Preview::Text(listing.to_owned()));
    (!options.yes).then(|| Dialog::new(subject, "Roll back?", "", Some(listing), choices))
}
