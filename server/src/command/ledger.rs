//! `changes` and `file show`: reading what a session has done to its files.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use countersign_store::change::{ChangeKind, FileChange};
use countersign_store::session::{Checkout, LedgerRow, Owner, RowStatus, Session};
use countersign_store::{Refusal, SessionName, risk};
use serde::Serialize;
use serde_json::json;

use super::caller::Caller;
use super::table::table;
use crate::session::LiveSession;
use crate::vcs::{self, Snapshots};
use crate::{blocking, tool};

#[derive(Serialize)]
struct Change {
    #[serde(flatten)]
    row: LedgerRow,
    #[serde(skip_serializing_if = "Option::is_none")]
    diff: Option<String>,
}

pub(super) async fn changes(
    caller: &mut Caller<'_>,
    name: &SessionName,
    with_diffs: bool,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (session, folder) = (live.session(), live.folder.clone());
    let changes = blocking(move || list(&session, &folder.snapshots, with_diffs)).await?;
    let rows = changes.iter().map(|Change { row, .. }| {
        let risk = format!("{} risk{}", row.risk, if row.reviewed { ", reviewed" } else { "" });
        let risk = risk + if row.outside_plan { ", outside the plan" } else { "" };
        [row.kind.to_string(), row.path.clone(), row.status.to_string(), row.owner.to_string(), risk]
    });
    let diffs = changes.iter().filter_map(|change| change.diff.as_deref()).filter(|diff| !diff.is_empty());
    let words =
        diffs.fold(table(rows, "Nothing has changed."), |words, diff| words + "\n\n" + diff.trim_end());
    caller.show(&changes, words).await
}

/// What `changes --diff` prints, for a screen.
pub async fn ledger(live: &LiveSession) -> Result<Vec<(LedgerRow, String)>, Refusal> {
    let (session, folder) = (live.session(), live.folder.clone());
    let changes = blocking(move || list(&session, &folder.snapshots, true)).await?;
    Ok(changes.into_iter().map(|Change { row, diff }| (row, diff.unwrap_or_default())).collect())
}

/// The session's own changes, then whatever else is uncommitted in its folder.
fn list(session: &Session, snapshots: &Snapshots, with_diffs: bool) -> vcs::Result<Vec<Change>> {
    let checkout = snapshots.checkout()?;
    let mut rows = session.ledger_rows(&checkout);
    for row in &mut rows {
        if row.status == RowStatus::Applied && is_put_back(row, session.folder(), &checkout) {
            (row.status, row.changes) = (RowStatus::Reverted, Vec::new());
        }
    }
    let standing: Vec<FileChange> = rows.iter().flat_map(|row| row.changes.clone()).collect();
    let mut by_path: HashMap<String, String> = HashMap::new();
    for (path, diff) in if with_diffs { diffs(snapshots, &standing)? } else { Vec::new() } {
        by_path.entry(path).or_default().push_str(&diff);
    }
    let applied: HashSet<String> =
        rows.iter().filter(|row| row.status == RowStatus::Applied).map(|row| row.path.clone()).collect();
    let others = checkout.uncommitted.into_iter().filter(|(path, _)| !applied.contains(path));
    rows.extend(others.map(|(path, kind)| foreign(session, path, kind)));
    let change = |row: LedgerRow| Change { diff: by_path.remove(&row.path), row };
    Ok(rows.into_iter().map(change).collect())
}

/// Whether a person has undone the change by hand.
fn is_put_back(row: &LedgerRow, folder: &Path, checkout: &Checkout) -> bool {
    match row.changes.first().and_then(|first| first.before.as_ref()) {
        None => folder.join(&row.path).symlink_metadata().is_err(),
        before => checkout.head.get(&row.path) == before && !checkout.uncommitted.contains_key(&row.path),
    }
}

/// A file that was last written before the session first wrote is pre-existing; any other is a person's.
fn foreign(session: &Session, path: String, kind: ChangeKind) -> LedgerRow {
    let written = session.folder().join(&path).symlink_metadata().and_then(|file| file.modified()).ok();
    let written = written.and_then(|written| jiff::Timestamp::try_from(written).ok());
    let since = written.zip(session.ledger.began).is_some_and(|(written, began)| written > began);
    LedgerRow {
        kind,
        status: RowStatus::Applied,
        owner: if since { Owner::Person } else { Owner::PreExisting },
        risk: risk::of(&path, kind == ChangeKind::Deleted),
        reviewed: false,
        outside_plan: false,
        changes: Vec::new(),
        origins: Vec::new(),
        path,
    }
}

/// Diffs are for everyone who can see the session, so they leave out what looks like a secret.
pub(super) fn diffs(snapshots: &Snapshots, changes: &[FileChange]) -> vcs::Result<Vec<(String, String)>> {
    let mut diffs = snapshots.diff(changes)?;
    for (path, diff) in diffs.iter_mut().filter(|(path, _)| risk::looks_secret(path)) {
        *diff = format!("{path} looks like a secret, so its diff is not shown\n");
    }
    Ok(diffs)
}

pub(super) async fn show_file(
    caller: &mut Caller<'_>,
    name: &SessionName,
    path: String,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let (place, wanted) = (caller.hub.place(live.id, &live.session()), path.clone());
    let text = blocking(move || tool::show_file(&place, &wanted).map_err(Refusal::failed)).await?;
    caller.show(&json!({ "path": path, "text": text }), &text).await
}
