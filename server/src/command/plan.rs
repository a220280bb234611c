//! `plan …`: deciding and commenting.

use countersign_store::command::{PlanCommand, Text};
use countersign_store::rules::{Approved, Choices, Verdict};
use countersign_store::session::{Lack, Step, ThreadId};
use countersign_store::text::list;
use countersign_store::{ADD_A_MODEL, Refusal, RevisionNumber, SessionName, UserName};
use serde_json::json;

use super::caller::Caller;
use super::{library, outcome, submit};
use crate::session::LiveSession;

pub(super) async fn run(caller: &mut Caller<'_>, command: PlanCommand) -> Result<(), Refusal> {
    match command {
        PlanCommand::Submit { session, base, wait } => submit::submit(caller, &session, base, wait).await,
        PlanCommand::Approve { session, rev, autonomy, fresh, hold, note } => {
            let note = caller.optional_text(note).await?;
            approve(caller, &session, rev, Choices { autonomy, fresh, hold, note }).await
        }
        PlanCommand::Unapprove { session, rev } => {
            caller.decide(&session, move |it, by| it.unapprove(by, rev)).await?;
            caller.done(format!("Revision {rev} no longer has your approval.")).await
        }
        PlanCommand::Context { session, rev, text } => {
            let text = caller.text(&text).await?;
            caller.decide(&session, move |it, by| it.add_context(by, rev, &text)).await?;
            caller.done(format!("Revision {rev} is sent back with your context.")).await
        }
        PlanCommand::Skip { session, rev } => {
            caller.decide(&session, move |it, by| it.skip(by, rev)).await?;
            caller.done(format!("Revision {rev} is skipped. Nothing runs.")).await
        }
        PlanCommand::Discard { session, rev } => {
            let revision = caller.decide(&session, move |it, by| it.discard(by, rev)).await?;
            caller.done(format!("Revision {revision} is discarded.")).await
        }
        PlanCommand::Request { session, users } => request(caller, &session, users).await,
        PlanCommand::Comment { session, rev, line, text } => {
            let text = caller.text(&text).await?;
            let id = caller.decide(&session, move |it, by| it.comment(by, rev, line, &text)).await?;
            caller.show(&json!({ "comment": id }), format!("Saved comment {id}.")).await
        }
        PlanCommand::Reply { session, comment, text } => {
            let text = caller.text(&text).await?;
            let id = caller.decide(&session, move |it, by| it.reply(by, comment, &text)).await?;
            caller.show(&json!({ "comment": id }), format!("Saved comment {id}.")).await
        }
        PlanCommand::Resolve { session, comment, undo } => {
            caller.decide(&session, move |it, by| it.resolve(by, comment, !undo)).await?;
            caller.done(format!("Comment {comment} is {}.", if undo { "open" } else { "resolved" })).await
        }
        PlanCommand::Comments { session } => comments(caller, &session).await,
        PlanCommand::Discuss { session, text, wait } => discuss(caller, &session, &text, wait).await,
        PlanCommand::Show { session, rev } => library::show(caller, &session, rev).await,
        PlanCommand::Diff { session, from, to } => library::diff(caller, &session, from, to).await,
        PlanCommand::List { name } => library::list(caller, name.as_ref()).await,
        PlanCommand::Open { session, from, rev } => submit::open(caller, &session, from.as_ref(), rev).await,
        PlanCommand::Export { session, rev, format } => library::export(caller, &session, rev, format).await,
    }
}

async fn request(caller: &mut Caller<'_>, name: &SessionName, users: Vec<UserName>) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (workspace, settings) = (&live.session().workspace, caller.hub.settings());
    if let Some(outsider) = users.iter().find(|user| !settings.admits(&workspace.path, user)) {
        return Err(Refusal::failed(format!("{outsider} is not among the people of {}", workspace.name)));
    }
    let asked = live.decide(&caller.actor, move |it, by| it.request_review(by, &users)).await?;
    caller.done(format!("Asked {} to review.", list(asked))).await
}

async fn approve(
    caller: &mut Caller<'_>,
    name: &SessionName,
    rev: RevisionNumber,
    choices: Choices,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let approved = live.decide(&caller.actor, move |it, by| it.approve(by, rev, choices)).await?;
    let Approved { outcome, by, lack } = &approved;
    let words = match (outcome, lack) {
        (Verdict::AlreadyApproved, _) => format!("{} already approved revision {rev}.", list(by)),
        (Verdict::Recorded, Some(Lack::Approvals(missing))) => {
            format!("Recorded: revision {rev} has {} of {} approvals.", by.len(), by.len() + missing)
        }
        (Verdict::Recorded, _) => format!(
            "Recorded. Revision {rev} came from {}'s own context, so its author must approve it too.",
            list(by)
        ),
        (Verdict::Approved, _) => format!("Approved revision {rev}.{}", sequel(caller, &live).await),
    };
    caller.show(&approved, words).await
}

/// What has become of the run that an approval created.
async fn sequel(caller: &Caller<'_>, live: &LiveSession) -> String {
    let session = live.session();
    if session.review_only {
        String::new()
    } else if session.held_run().is_some() {
        let start =
            if caller.on_screen { "/execute".to_owned() } else { format!("run start {}", session.name) };
        let needs_model = session.held_run().is_some_and(|run| run.steps.iter().any(Step::needs_model));
        if needs_model && !caller.hub.settings().policy(&session.workspace.path).has_model {
            return format!(" It is held, as its steps need a model: {ADD_A_MODEL}. Then `{start}`.");
        }
        format!(" It is held until `{start}`.")
    } else if let Some(writer) = outcome::writer_ahead(caller, live).await {
        format!(" Its run is queued behind {writer}, which is changing this folder.")
    } else {
        " Its run has started.".to_owned()
    }
}

async fn comments(caller: &mut Caller<'_>, name: &SessionName) -> Result<(), Refusal> {
    let comments = caller.session(name).await?.session().review.comments.clone();
    let shown: Vec<String> =
        comments.iter().map(|it| format!("{it}{}", if it.resolved { "\n(resolved)" } else { "" })).collect();
    let words = if shown.is_empty() { "No comments.".to_owned() } else { shown.join("\n\n") };
    caller.show(&comments, words).await
}

async fn discuss(
    caller: &mut Caller<'_>,
    name: &SessionName,
    text: &Text,
    wait: bool,
) -> Result<(), Refusal> {
    let (text, live) = (caller.text(text).await?, caller.session(name).await?);
    let asked = caller.begin(&live, move |it, by| it.discuss(by, &text)).await?;
    if wait {
        outcome::print(caller, &live, ThreadId::Main, asked).await
    } else {
        caller.done("Asked.").await
    }
}
