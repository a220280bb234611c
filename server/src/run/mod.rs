//! The work of a run that touches files: its commands, its snapshots and verdicts, and its rollback.

mod checks;
mod footprint;

use std::time::Duration;

use countersign_store::chat::Output;
use countersign_store::event::LedgerEvent;
use countersign_store::permission::Access;
use countersign_store::rules::Report;
use countersign_store::session::{Origin, Run, RunCommand};
use countersign_store::{Refusal, RevisionNumber, Seq};
use countersign_tui::room::Live;

pub use self::checks::find_checks;
pub use self::footprint::{drift, read_plan};
use crate::blocking;
use crate::sandbox::Job;
use crate::session::{LiveSession, Worker, gone};
use crate::vcs::{self, Rollback, RollbackOptions};

/// A plan's own command was signed with the plan, so it passes no gate; it is still sandboxed.
pub async fn command(worker: &Worker, of: RunCommand) -> Result<Report, Refusal> {
    let command = worker.session.run().and_then(|run| run.command(of)).ok_or_else(gone)?;
    // Without this, only the last line of a fenced block would decide whether it passed.
    let command = if command.contains('\n') { format!("set -e; {command}") } else { command.to_owned() };
    let timeout = Duration::from_mins(worker.hub.settings().config.run.command_minutes.get().into());
    let (place, job) = (worker.place(), Job { command, access: Access::Write, timeout });
    let running = worker.hub.sandbox.run(&place, job, |output| worker.stream(Live::Output(output)));
    let finished = worker.live.folder.snapshots.watch(running).await.map_err(Refusal::failed)?;
    let output = if finished.succeeded() {
        Output::done(finished.report())
    } else {
        Output::failed(finished.report())
    };
    Ok(Report::CommandEnded { of, output })
}

pub async fn snapshot(worker: &Worker) -> Result<Report, Refusal> {
    worker.hub.sandbox.outlast_stopped().await;
    let (session, folder) = (worker.session.clone(), worker.live.folder.clone());
    blocking(move || {
        let snapshots = &folder.snapshots;
        let run = session.active_run();
        let promises = run.map(Run::promised).unwrap_or_default();
        let (id, changes) = snapshots.record(session.ledger.baseline.as_ref(), promises)?;
        let mut verdicts = Vec::new();
        for step in session.unjudged() {
            let (began, start) = step.start.clone().unwrap_or_else(|| (session.seq, id.clone()));
            let earlier =
                run.map(|run| session.ledger.stretches(Origin::Run(run.revision), began)).unwrap_or_default();
            let touched = earlier.iter().chain(&changes).map(|change| change.path.as_str()).collect();
            verdicts.push((step.number, snapshots.judge(&start, &id, &step.files, &touched)?));
        }
        Ok::<_, vcs::Error>(Report::Snapshot { begun: session.seq, id, changes, verdicts })
    })
    .await
}

/// Created files stay: deleting them takes a second yes, with `run rollback --delete-created`.
pub async fn roll_back_wave(worker: &Worker, run: RevisionNumber, since: Seq) -> Result<Report, Refusal> {
    let options = RollbackOptions { apply: true, delete_created: false };
    let rollback = roll_back(&worker.live, Origin::Run(run), since, options).await?;
    Ok(Report::RolledBack(Ok(rolled_back(&rollback))))
}

/// Takes back what `origin` did after `since`. A file that a rollback brought back had been deleted before,
/// so deleting it again takes no second yes.
pub async fn roll_back(
    live: &LiveSession,
    origin: Origin,
    since: Seq,
    mut options: RollbackOptions,
) -> Result<Rollback, Refusal> {
    options.delete_created |= matches!(origin, Origin::Rollback(_));
    let (changes, folder) = (live.session().ledger.stretches(origin, since), live.folder.clone());
    blocking(move || folder.snapshots.rollback(&changes, options)).await
}

pub fn rolled_back(Rollback { restored, kept_created, spared, partly, .. }: &Rollback) -> LedgerEvent {
    LedgerEvent::RolledBack {
        restored: restored.as_slice().into(),
        kept: kept_created.clone(),
        spared: spared.clone(),
        partly: partly.clone(),
    }
}
