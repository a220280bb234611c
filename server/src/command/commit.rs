//! `commit`: the agent's changes alone, with who approved them.

use countersign_store::event::LedgerEvent;
use countersign_store::risk::Risk;
use countersign_store::session::{LedgerRow, Origin, RowStatus, Run, Session};
use countersign_store::text::{count, harmless, list};
use countersign_store::{Refusal, Roster, SessionName, UserName};
use serde_json::json;

use super::caller::Caller;
use crate::blocking;
use crate::vcs::{Commit, Identity};

/// Only the server may write these: in a person's message they would be a forgery.
const TRAILERS: [&str; 3] = ["plan-hash", "approved-by", "unplanned-changes"];

pub(super) async fn commit(
    caller: &mut Caller<'_>,
    name: &SessionName,
    message: Option<String>,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let message = caller.optional_text(message).await?;
    if live.session().run().is_some() {
        live.session().finished_run()?;
    }
    let _pen = live.folder.borrow(&caller.hub).await?;
    let (session, roster, folder) = (live.session(), caller.hub.roster(), live.folder.clone());
    let rows: Vec<LedgerRow> =
        session.ledger.rows().into_iter().filter(|row| row.status == RowStatus::Applied).collect();
    let in_commit = |run: &&Run| rows.iter().any(|row| row.origins.contains(&Origin::Run(run.revision)));
    let runs: Vec<&Run> = session.runs.iter().map(AsRef::as_ref).filter(in_commit).collect();
    check(&session, &rows, &runs)?;
    let message = compose(&session, &rows, &runs, message, &roster);
    let first_author = runs.first().and_then(|run| session.review.revision(run.revision)?.authors.first());
    let author = identity(first_author.unwrap_or(&caller.actor.name), &roster);
    let changes: Vec<_> = rows.into_iter().flat_map(|row| row.changes).collect();
    let Some(Commit { hash, branch, paths }) =
        blocking(move || folder.snapshots.commit(&changes, &message, &author)).await?
    else {
        return caller.show(&json!({ "commit": null }), "There is nothing to commit.").await;
    };
    let value = json!({ "commit": hash, "branch": branch, "paths": paths });
    let words = format!("Committed {} to {branch} as {hash:.8}.", count(paths.len(), "file"));
    live.record(&caller.actor, LedgerEvent::Committed { commit: hash, branch, paths }).await?;
    caller.show(&value, words).await
}

fn check(session: &Session, rows: &[LedgerRow], runs: &[&Run]) -> Result<(), Refusal> {
    let name = &session.name;
    let latest =
        runs.last().filter(|run| session.run().is_some_and(|latest| latest.revision == run.revision));
    if let Some(check) = latest.and_then(|run| run.checks.iter().find(|check| !check.failure.is_empty())) {
        return Err(Refusal::conflict(format!(
            "validation fails: `{}`; fix it, then `run validate {name}`",
            check.command
        )));
    }
    let unread: Vec<&str> = rows
        .iter()
        .filter(|row| row.risk == Risk::High && !row.reviewed)
        .map(|row| row.path.as_str())
        .collect();
    if !unread.is_empty() {
        return Err(Refusal::conflict(format!(
            "nobody has reviewed the high-risk change to {}; read `changes {name} --diff`, then `reviewed {name} PATH`",
            list(unread)
        )));
    }
    Ok(())
}

fn compose(
    session: &Session,
    rows: &[LedgerRow],
    runs: &[&Run],
    message: Option<String>,
    roster: &Roster,
) -> String {
    let revisions: Vec<_> = runs.iter().filter_map(|run| session.review.revision(run.revision)).collect();
    let text = message.filter(|text| !text.trim().is_empty()).unwrap_or_else(|| {
        let titles: Vec<&str> = revisions.iter().map(|revision| revision.title.as_str()).collect();
        let subject = [&titles.join("; "), &session.topic].into_iter().find(|it| !it.is_empty()).cloned();
        let steps = runs.iter().flat_map(|run| &run.steps).filter(|step| step.start.is_some());
        let body: String = steps.map(|step| format!("\n- {}", step.title)).collect();
        format!("{}\n{body}", subject.unwrap_or_else(|| format!("Change {}", count(rows.len(), "file"))))
    });
    let mut trailers: Vec<String> =
        revisions.iter().map(|revision| format!("Plan-Hash: {}", revision.hash)).collect();
    let approvers = runs.iter().flat_map(|run| &run.approvers).map(|name| format!("Approved-by: {name}"));
    let coauthors =
        revisions.iter().flat_map(|revision| &revision.authors).map(|name| identity(name, roster));
    let credits = coauthors.map(|Identity { name, email }| format!("Co-authored-by: {name} <{email}>"));
    let mut seen: Vec<String> = credits.clone().take(1).collect();
    for trailer in approvers.chain(credits) {
        if !seen.contains(&trailer) {
            seen.push(trailer.clone());
            trailers.push(trailer);
        }
    }
    if rows.iter().flat_map(|row| &row.origins).any(|origin| !matches!(origin, Origin::Run(_))) {
        trailers.push("Unplanned-changes: yes".to_owned());
    }
    format!("{}\n\n{}\n", without_forgeries(text.trim()), trailers.join("\n"))
}

/// Quotes each line that would pass for one of our trailers, or that git would take for the start of a patch.
fn without_forgeries(text: &str) -> String {
    let poses = |line: &str| {
        let key = line.split(':').next().unwrap_or_default().trim().to_ascii_lowercase();
        line.starts_with("---") || TRAILERS.contains(&key.as_str())
    };
    harmless(text)
        .lines()
        .map(|line| if poses(line) { format!("> {line}") } else { line.to_owned() })
        .collect::<Vec<_>>()
        .join("\n")
}

fn identity(name: &UserName, roster: &Roster) -> Identity {
    let email = roster.person(name).and_then(|person| person.email.clone());
    Identity { name: name.to_string(), email: email.unwrap_or_else(|| format!("{name}@countersign.invalid")) }
}
