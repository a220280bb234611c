//! `commit`: the agent's changes alone, with who approved them.

use std::collections::HashSet;

use countersign_store::event::LedgerEvent;
use countersign_store::risk::Risk;
use countersign_store::session::{LedgerRow, RowStatus, Run, Session};
use countersign_store::text::{count, some_of};
use countersign_store::{Refusal, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::commit_message::Contents;
use crate::blocking;
use crate::vcs::{self, Commit, Snapshots};

/// The most paths that a message names.
const NAMED: usize = 12;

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
    let (read, snapshots) = (session.clone(), folder.snapshots.clone());
    let rows = blocking(move || to_commit(&read, &snapshots)).await?;
    let contents = Contents::new(&session, &rows);
    check(&session, &rows, &contents.runs)?;
    let (message, author) =
        (contents.message(message, &roster), contents.author(&caller.actor.name, &roster));
    let outside_plan: HashSet<String> =
        rows.iter().filter(|row| row.outside_plan).map(|row| row.path.clone()).collect();
    let changes: Vec<_> = rows.into_iter().flat_map(|row| row.changes).collect();
    let Some(Commit { hash, branch, paths }) =
        blocking(move || folder.snapshots.commit(&changes, &message, &author)).await?
    else {
        return caller.show(&json!({ "commit": null }), "There is nothing to commit.").await;
    };
    let outside_plan: Vec<&String> = paths.iter().filter(|path| outside_plan.contains(*path)).collect();
    let value = json!({ "commit": hash, "branch": branch, "paths": paths, "outside_plan": outside_plan });
    let mut words = format!("Committed {} to {branch} as {hash:.8}.", count(paths.len(), "file"));
    if !outside_plan.is_empty() {
        words += &format!(" Outside the plan: {}.", some_of(outside_plan, NAMED));
    }
    live.record(&caller.actor, LedgerEvent::Committed { commit: hash, branch, paths }).await?;
    caller.show(&value, words).await
}

/// Leaves out what git ignores and what a person has put back, so that neither lends the commit its trailers.
fn to_commit(session: &Session, snapshots: &Snapshots) -> vcs::Result<Vec<LedgerRow>> {
    let checkout = snapshots.checkout()?;
    let mut rows = session.ledger_rows(&checkout);
    rows.retain(|row| row.status == RowStatus::Applied);
    if !rows.is_empty() {
        snapshots.require_repository()?;
    }
    rows.retain(|row| checkout.uncommitted.contains_key(&row.path));
    Ok(rows)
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
            some_of(unread, NAMED)
        )));
    }
    Ok(())
}
