//! Rules for snapshots, by which the ledger sees every write and steps are judged.

use super::Decision;
use crate::change::{FileChange, FileVerdict, SnapshotId};
use crate::event::{Cause, LedgerEvent, RunEvent};
use crate::session::ThreadId;
use crate::{Seq, StepNumber};

impl Decision<'_> {
    /// One snapshot judges the steps that are over, and starts the next wave.
    pub(super) fn snapshot(
        &mut self,
        begun: Seq,
        id: SnapshotId,
        changes: Vec<FileChange>,
        verdicts: Vec<(StepNumber, Vec<FileVerdict>)>,
    ) {
        // After any event, a write may have ended that this snapshot began too early to see.
        let whole = begun == self.session.seq;
        let origin = self.session.origin();
        self.happened(LedgerEvent::Snapshotted { snapshot: id.clone(), origin, changes: changes.into() });
        for (number, files) in verdicts {
            let step = self.session.unjudged().find(|step| step.number == number).cloned();
            if let Some(step) = step {
                self.judge(&step, files);
            }
        }
        self.advance_run();
        let wave: Vec<_> =
            self.session.next_wave().iter().map(|step| (step.number, step.title.clone())).collect();
        for (step, title) in wave {
            self.happened(RunEvent::StepBegan { step, title, snapshot: id.clone() });
        }
        if whole && !self.session.writing() {
            self.happened(LedgerEvent::Settled);
        }
    }

    /// Nothing may write unrecorded, so all that would have is ended.
    pub(super) fn lose_sight(&mut self, reason: &str) {
        let reason = format!("the workspace could not be snapshotted: {reason}");
        for thread in [ThreadId::Main, ThreadId::Shell] {
            if self.session.thread(thread).is_some_and(|thread| self.session.writes(thread)) {
                self.cut_turn(None, thread, Cause::Failed(reason.clone()));
            }
        }
        self.interrupt_run(&reason);
        if self.session.ledger.baseline.is_some() {
            self.notice(format!("The latest changes are not in the ledger, as {reason}"));
            self.happened(LedgerEvent::Settled);
        }
    }
}
