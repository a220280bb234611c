//! `reviewed` and `claim`: what people say of the files in the ledger.

use std::collections::BTreeSet;

use countersign_store::event::LedgerEvent;
use countersign_store::plan::Promise;
use countersign_store::session::{Session, State};
use countersign_store::text::{count, distinct};
use countersign_store::{Refusal, SessionName};

use super::caller::Caller;

pub(super) async fn reviewed(
    caller: &mut Caller<'_>,
    name: &SessionName,
    typed: Vec<String>,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let paths = changed_paths(&live.session(), &typed, |_| false)?;
    let words = format!("Marked {} as reviewed.", count(paths.len(), "file"));
    live.record(&caller.actor, LedgerEvent::MarkedReviewed { paths }).await?;
    caller.done(words).await
}

pub(super) async fn claim(
    caller: &mut Caller<'_>,
    name: &SessionName,
    typed: Vec<String>,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let session = live.session();
    if session.state() == State::Working && session.ledger.baseline.is_some() {
        return Err(Refusal::conflict(
            "the agent's changes are still being made; claim it once the work pauses or ends",
        ));
    }
    let paths = changed_paths(&session, &typed, |path| session.folder().join(path).exists())?;
    if paths.is_empty() {
        return caller.done("That is not among the agent's changes, so there is nothing to claim.").await;
    }
    // The ledger holds the only way back to that version.
    let rolled_back = session.ledger.rolled_back();
    if let Some(path) = paths.iter().find(|path| rolled_back.contains(path.as_str())) {
        return Err(Refusal::conflict(format!(
            "{path} has been rolled back; `undo {name}` brings it back, then claim it"
        )));
    }
    let words = format!("Claimed {}, which commit and rollback now leave alone.", count(paths.len(), "file"));
    live.record(&caller.actor, LedgerEvent::Claimed { paths }).await?;
    caller.done(words).await
}

/// The ledger's files that these paths, folders and globs stand for. One that stands for none is refused,
/// unless it is `harmless`.
fn changed_paths(
    session: &Session,
    typed: &[String],
    harmless: impl Fn(&str) -> bool,
) -> Result<Vec<String>, Refusal> {
    let changed: BTreeSet<&str> = session.ledger.changes().map(|change| change.path.as_str()).collect();
    let (root, mut paths) = (format!("{}/", session.folder().display()), Vec::new());
    for typed in typed.iter().map(|path| path.strip_prefix(&root).unwrap_or(path)) {
        let pattern = Promise::new(typed);
        let found: Vec<&str> = match changed.get(pattern.path()) {
            Some(exact) => vec![exact],
            None => changed
                .iter()
                .copied()
                .filter(|path| !typed.trim().is_empty() && pattern.matches(path))
                .collect(),
        };
        if found.is_empty() && (typed.starts_with('/') || typed.contains("..") || !harmless(typed)) {
            return Err(Refusal::failed(format!(
                "the agent has not changed {typed}; see `changes {}`, and quote a name that has spaces",
                session.name
            )));
        }
        paths.extend(found.into_iter().map(str::to_owned));
    }
    Ok(distinct(paths))
}
