//! `plan submit` and `plan open`: a person's plan becomes a revision, and a script waits for its verdict.

use countersign_store::plan::Draft;
use countersign_store::rules::Submission;
use countersign_store::session::{PlanStatus, Review, Session};
use countersign_store::text::harmless;
use countersign_store::{Refusal, RefusalKind, RevisionNumber, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::library;
use crate::run::read_plan;
use crate::session::LiveSession;

pub(super) async fn submit(
    caller: &mut Caller<'_>,
    name: &SessionName,
    base: Option<RevisionNumber>,
    wait: bool,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let text = caller.input("60,000 characters for a plan").await?;
    let draft = draft(text, &live.session().review, base.is_some());
    let submission = read_plan(&caller.hub, &live, draft).await?;
    propose(caller, &live, submission, base, wait).await
}

/// What `plan show` printed of the pending revision is that revision, though it spelled out hidden
/// characters and an editor may have ended its last line.
fn draft(text: String, review: &Review, is_an_edit: bool) -> Draft {
    let Some((_, previous)) = review.current().filter(|(revision, _)| revision.undecided() || is_an_edit)
    else {
        return Draft { text, ..Draft::default() };
    };
    let shown = harmless(&previous.text);
    let unchanged = text == shown || !shown.ends_with('\n') && text.strip_suffix('\n') == Some(&shown);
    Draft::edited(if unchanged && review.pending().is_some() { &previous.text } else { &text }, previous)
}

pub(super) async fn open(
    caller: &mut Caller<'_>,
    name: &SessionName,
    from: Option<&SessionName>,
    number: Option<RevisionNumber>,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (saved, plan) = library::named(caller, from.unwrap_or(name), number).await?;
    let copy = read_plan(&caller.hub, &live, Draft::edited(&plan.text, &plan)).await?;
    propose(caller, &live, Submission { coauthors: saved.authors, ..copy }, None, false).await
}

async fn propose(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    submission: Submission,
    base: Option<RevisionNumber>,
    wait: bool,
) -> Result<(), Refusal> {
    let plan = submission.plan.clone();
    let revision = live.decide(&caller.actor, move |it, by| it.submit(by, submission, base)).await?;
    let dropped = plan.dropped.iter().map(|it| format!("the diagram {} is dropped: {}", it.id, it.reason));
    for warning in plan.warnings.iter().map(ToString::to_string).chain(dropped) {
        caller.streams.note(&format!("warning: {warning}")).await?;
    }
    let words = format!("Revision {revision} ({:.8}) waits for review.", plan.hash);
    if !wait || caller.on_screen {
        return caller.show(&json!({ "revision": revision, "hash": plan.hash }), words).await;
    }
    let (ssh, session) = (caller.hub.ssh_line(None), live.session());
    caller.streams.note(&format!("{words} Open it with `{ssh} -t review {}`.", session.name)).await?;
    await_verdict(caller, live, revision).await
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
    let contexts = revision.contexts.iter().map(ToString::to_string);
    let said = contexts.chain(unsent.iter().map(ToString::to_string)).chain(notes);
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
