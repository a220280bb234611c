//! `plan …`: submitting, deciding and commenting.

use countersign_store::command::PlanCommand;
use countersign_store::plan::Draft;
use countersign_store::rules::{Approved, Choices, Verdict};
use countersign_store::session::{PlanStatus, Session, ThreadId};
use countersign_store::text::list;
use countersign_store::{Refusal, RefusalKind, RevisionNumber, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::{ask, library};
use crate::run::read_plan;
use crate::session::LiveSession;

pub(super) async fn run(caller: &mut Caller<'_>, command: PlanCommand) -> Result<(), Refusal> {
    match command {
        PlanCommand::Submit { session, base, wait } => submit(caller, &session, base, wait).await,
        PlanCommand::Approve { session, rev, autonomy, fresh, hold, note } => {
            let note = caller.optional_text(note).await?;
            approve(caller, &session, rev, Choices { autonomy, fresh, hold, note }).await
        }
        PlanCommand::Unapprove { session, rev } => {
            caller.decide(&session, move |it, by| it.unapprove(by, rev)).await?;
            caller.done(format!("Revision {rev} does not have your approval.")).await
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
        PlanCommand::Request { session, users } => {
            let asked = caller.decide(&session, move |it, by| it.request_review(by, &users)).await?;
            caller.done(format!("Asked {} to review.", list(asked))).await
        }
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
        PlanCommand::Comments { session } => {
            let comments = caller.session(&session).await?.session().review.comments.clone();
            let shown =
                comments.iter().map(|it| format!("{it}{}", if it.resolved { "\n(resolved)" } else { "" }));
            let words = if comments.is_empty() {
                "No comments.".to_owned()
            } else {
                shown.collect::<Vec<_>>().join("\n\n")
            };
            caller.show(&comments, words).await
        }
        PlanCommand::Discuss { session, text, wait } => {
            let (text, live) = (caller.text(&text).await?, caller.session(&session).await?);
            let asked = live
                .decide(&caller.actor, move |it, by| it.discuss(by, &text).map(|()| it.session().seq))
                .await?;
            if wait {
                ask::print_outcome(caller, &live, ThreadId::Main, asked).await
            } else {
                caller.done("Asked.").await
            }
        }
        PlanCommand::Show { session, rev } => library::show(caller, &session, rev).await,
        PlanCommand::Diff { session, from, to } => library::diff(caller, &session, from, to).await,
        PlanCommand::List { name } => library::list(caller, name.as_ref()).await,
        PlanCommand::Open { session, from, rev } => library::open(caller, &session, from.as_ref(), rev).await,
        PlanCommand::Export { session, rev, format } => library::export(caller, &session, rev, format).await,
    }
}

async fn submit(
    caller: &mut Caller<'_>,
    name: &SessionName,
    base: Option<RevisionNumber>,
    wait: bool,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let text = caller.input("60,000 characters for a plan").await?;
    let draft = match live
        .session()
        .review
        .current()
        .filter(|(revision, _)| revision.undecided() || base.is_some())
    {
        Some((_, edited)) => Draft::edited(text, edited),
        None => Draft { text, ..Draft::default() },
    };
    let submission = read_plan(&caller.hub, &live, draft).await?;
    let plan = submission.plan.clone();
    let revision = live.decide(&caller.actor, move |it, by| it.submit(by, submission, base)).await?;
    let dropped = plan
        .dropped
        .iter()
        .map(|dropped| format!("the diagram {} is dropped: {}", dropped.id, dropped.reason));
    for warning in plan.warnings.iter().map(ToString::to_string).chain(dropped) {
        caller.streams.note(&format!("warning: {warning}")).await?;
    }
    let words = format!("Revision {revision} ({:.8}) waits for review.", plan.hash);
    if wait && !caller.on_screen {
        caller
            .streams
            .note(&format!("{words} Open it with `{} -t review {name}`.", caller.hub.ssh_line(None)))
            .await?;
        return await_verdict(caller, &live, revision).await;
    }
    caller.show(&json!({ "revision": revision, "hash": plan.hash }), words).await
}

async fn await_verdict(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    number: RevisionNumber,
) -> Result<(), Refusal> {
    let decided =
        |session: &Session| session.review.revision(number).is_none_or(|it| it.status != PlanStatus::Pending);
    let session = caller.until(live, decided).await?;
    let revision = session.revision(Some(number))?;
    let unsent: Vec<_> = session.review.open_comments().filter(|comment| !comment.sent).collect();
    let notes = revision.approvals.iter().filter_map(|it| Some(format!("{}: {}", it.by, it.note.as_ref()?)));
    let said = revision
        .contexts
        .iter()
        .map(ToString::to_string)
        .chain(unsent.iter().map(ToString::to_string))
        .chain(notes);
    let words: Vec<String> = [revision.verdict()].into_iter().chain(said).collect();
    let value = json!({
        "revision": number, "hash": revision.hash, "status": revision.status, "by": revision.decided_by,
        "approvals": revision.approvals, "context": revision.contexts, "comments": unsent,
    });
    caller.show(&value, words.join("\n\n")).await?;
    match revision.status {
        PlanStatus::Approved => Ok(()),
        _ => Err(Refusal::new(RefusalKind::NotApproved, format!("not approved: {}", revision.verdict()))),
    }
}

async fn approve(
    caller: &mut Caller<'_>,
    name: &SessionName,
    rev: RevisionNumber,
    choices: Choices,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let approved = live.decide(&caller.actor, move |it, by| it.approve(by, rev, choices)).await?;
    let (session, Approved { outcome, by }) = (live.session(), &approved);
    let needed = caller.hub.settings().policy(&session.workspace.path).review.approvals;
    let words = match outcome {
        Verdict::AlreadyApproved => format!("{} already approved revision {rev}.", list(by)),
        Verdict::Recorded if by.len() >= needed.get() as usize => {
            format!(
                "Recorded. Revision {rev} came from {}'s own context, so its author must approve it too.",
                list(by)
            )
        }
        Verdict::Recorded => format!("Recorded: revision {rev} has {} of {needed} approvals.", by.len()),
        Verdict::Approved if session.review_only => format!("Approved revision {rev}."),
        Verdict::Approved if session.held_run().is_some() => {
            format!("Approved revision {rev}. It is held until `run start {name}`.")
        }
        Verdict::Approved => format!("Approved revision {rev}. Its run has started."),
    };
    caller.show(&approved, words).await
}
