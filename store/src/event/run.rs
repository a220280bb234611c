//! What happens in a run, and to the files.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::change::{FileChange, FileVerdict, SnapshotId};
use crate::chat::Output;
use crate::session::{Origin, Outcome, RunCommand, RunReport, RunTerms, Step};
use crate::{RevisionNumber, Seq, StepNumber, UserName};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RunEvent {
    RunCreated {
        revision: RevisionNumber,
        terms: RunTerms,
        parallel_steps: usize,
    },
    RunStarted {
        revision: RevisionNumber,
    },
    /// A message to the steps under way, and a note to those still to come.
    RunNoted {
        from: UserName,
        text: String,
    },
    PhaseCleared {
        phase: usize,
    },
    StepBegan {
        step: StepNumber,
        title: String,
        snapshot: SnapshotId,
    },
    StepEnded {
        step: StepNumber,
        title: String,
        files: Vec<FileVerdict>,
        failure: Option<String>,
    },
    StepInterrupted {
        step: StepNumber,
        title: String,
    },
    StepRetried {
        step: StepNumber,
    },
    StepSkipped {
        step: StepNumber,
        title: String,
    },
    /// A revised step, in place of one that failed or else at the end.
    StepAdded {
        step: Step,
        replaces: Option<StepNumber>,
    },
    ChecksProposed {
        commands: Vec<String>,
    },
    CheckBegan {
        check: usize,
    },
    CheckRetried {
        check: usize,
    },
    CheckSkipped {
        check: usize,
    },
    CommandEnded {
        of: RunCommand,
        command: String,
        output: Output,
    },
    /// A finished run's verification runs again.
    ValidationRequested,
    /// A model that has seen none of the conversation reads the run's diff.
    AuditRequested {
        /// The text of the run's own revision, which may no longer be the latest.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        plan: Option<String>,
        diff: String,
    },
    /// The steps under way finish, and no other starts.
    RunStopping,
    /// All work has been cut; the run ends once its last changes are in the ledger.
    RunClosing {
        outcome: Outcome,
        rollback_since: Option<Seq>,
    },
    RevisionAsked {
        text: String,
    },
    RunEnded {
        revision: RevisionNumber,
        report: RunReport,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum LedgerEvent {
    /// `changes` are those since the snapshot before, if the session has been writing since.
    Snapshotted {
        snapshot: SnapshotId,
        origin: Origin,
        changes: Arc<[FileChange]>,
    },
    /// The session stopped writing: what changes from here on is a person's doing.
    Settled,
    RolledBack {
        restored: Arc<[FileChange]>,
        kept: Vec<String>,
        spared: Vec<String>,
        /// Restored only as far back as a person's edit.
        #[serde(default)]
        partly: Vec<String>,
    },
    MarkedReviewed {
        paths: Vec<String>,
    },
    /// A person says that these files' changes are not the agent's.
    Claimed {
        paths: Vec<String>,
    },
    Committed {
        commit: String,
        branch: String,
        paths: Vec<String>,
    },
}
