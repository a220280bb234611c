//! `undo` and `run rollback`

use countersign_store::change::FileChange;
use countersign_store::command::RollbackOptions;
use countersign_store::session::Origin;
use countersign_store::{Refusal, Seq, SessionName};
use serde_json::json;

use super::caller::Caller;
use super::table::table;
use crate::run;
use crate::session::LiveSession;
use crate::vcs::{self, Rollback};

const LIMITS: &str = "Not undone: commits, ignored files that commands wrote, files over 32 MiB, names that are \
    not UTF-8, and anything outside the workspace.";

pub(super) async fn undo(
    caller: &mut Caller<'_>,
    name: &SessionName,
    options: RollbackOptions,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let origin = live.session().ledger.to_undo(options.delete_created);
    let origin = origin.ok_or_else(|| Refusal::failed(format!("{name} has changed no file")))?;
    roll_back(caller, &live, origin, options).await
}

pub(super) async fn run(
    caller: &mut Caller<'_>,
    name: &SessionName,
    options: RollbackOptions,
) -> Result<(), Refusal> {
    let live = caller.session(name).await?;
    let session = live.session();
    let run = if options.yes { session.finished_run()? } else { session.latest_run()? };
    roll_back(caller, &live, Origin::Run(run.revision), options).await
}

async fn roll_back(
    caller: &mut Caller<'_>,
    live: &LiveSession,
    origin: Origin,
    options: RollbackOptions,
) -> Result<(), Refusal> {
    let _pen = if options.yes { Some(live.folder.borrow(&caller.hub).await?) } else { None };
    let wanted = vcs::RollbackOptions { apply: options.yes, delete_created: options.delete_created };
    let rollback = run::roll_back(live, origin, Seq::default(), wanted).await?;
    if options.yes && !rollback.restored.is_empty() {
        live.record(&caller.actor, run::rolled_back(&rollback)).await?;
    }
    let (deleted, restored): (Vec<_>, Vec<_>) =
        rollback.restored.iter().partition(|change| change.after.is_none());
    let paths =
        |changes: Vec<&FileChange>| changes.into_iter().map(|change| change.path.clone()).collect::<Vec<_>>();
    let (restored, deleted) = (paths(restored), paths(deleted));
    let next = match live.session().active_run() {
        _ if options.yes || caller.on_screen || rollback.restored.is_empty() => "",
        Some(_) => "Nothing has changed yet: add --yes once the run has ended. ",
        None => "Nothing has changed yet: add --yes. ",
    };
    let table = account(&rollback, &restored, &deleted, options.yes, caller.on_screen);
    let words = format!("{table}\n{next}{LIMITS}");
    let Rollback { kept_created: kept, spared, partly, .. } = &rollback;
    let value = json!({ "applied": options.yes, "restored": restored, "deleted": deleted, "kept": kept, "spared": spared, "partly": partly });
    caller.show(&value, words).await
}

/// A screen asks for each yes itself, so it is told of no options.
fn account(
    rollback: &Rollback,
    restored: &[String],
    deleted: &[String],
    applied: bool,
    on_screen: bool,
) -> String {
    let created =
        if on_screen { "it was created" } else { "it was created; --yes --delete-created removes it" };
    let groups = [
        (if applied { "restored" } else { "would restore" }, restored, ""),
        (if applied { "deleted" } else { "would delete" }, deleted, ""),
        ("only partly", &rollback.partly, "a person edited it, and the agent's changes before that stay"),
        ("kept", &rollback.kept_created, created),
        ("spared", &rollback.spared, "it has been edited since, or another file is in its way"),
    ];
    let rows = groups.into_iter().flat_map(|(verb, paths, why)| {
        let joint = if why.is_empty() { "" } else { " · " };
        paths.iter().map(move |path| [verb.to_owned(), format!("{path}{joint}{why}")])
    });
    table(rows, "There is nothing left to roll back.")
}
