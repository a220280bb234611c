//! What a session has done to its files: by which run or turn, and whether it still stands.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::change::{ChangeKind, FileChange, SnapshotId, Version, joined};
use crate::event::LedgerEvent;
use crate::risk::{self, Risk};
use crate::word::display_as_word;
use crate::{RevisionNumber, Seq};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ledger {
    /// The latest snapshot, for as long as the session keeps writing. No write starts without one.
    pub baseline: Option<SnapshotId>,
    /// Whose changes the next snapshot will show.
    pub writer: Option<Origin>,
    /// When the session first looked at its files. What was uncommitted then is pre-existing.
    pub began: Option<jiff::Timestamp>,
    batches: Vec<Batch>,
    /// When each path was last committed, and last marked as reviewed.
    committed: Arc<BTreeMap<String, Seq>>,
    reviewed: Arc<BTreeMap<String, Seq>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Batch {
    seq: Seq,
    origin: Origin,
    changes: Arc<[FileChange]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    Run(RevisionNumber),
    /// A build turn or a person's command, by where it began.
    Turn(Seq),
    Rollback(Seq),
}

/// What git says of the workspace, which shows what people have committed or reset by hand.
#[derive(Debug, Default)]
pub struct Checkout {
    pub head: HashMap<String, Version>,
    pub uncommitted: BTreeMap<String, ChangeKind>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct LedgerRow {
    pub path: String,
    pub kind: ChangeKind,
    pub status: RowStatus,
    pub owner: Owner,
    pub risk: Risk,
    pub reviewed: bool,
    /// Only runs changed it, and none of their steps promised it.
    pub outside_plan: bool,
    /// The session's changes to it, in order. A person edited it between any two.
    #[serde(skip)]
    pub changes: Vec<FileChange>,
    #[serde(skip)]
    pub origins: Vec<Origin>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    Applied,
    Reverted,
    Committed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Owner {
    Agent,
    Person,
    PreExisting,
}

display_as_word!(RowStatus, Owner, ChangeKind, crate::change::Verdict);

impl Session {
    /// One row for each path that the session has changed.
    pub fn ledger_rows(&self, checkout: &Checkout) -> Vec<LedgerRow> {
        let plans: Vec<_> =
            self.runs.iter().map(|run| (Origin::Run(run.revision), run.outside_plan())).collect();
        let histories = self.ledger.histories().into_iter();
        let mut rows: Vec<_> =
            histories.filter_map(|(path, history)| self.ledger.row(path, &history, checkout)).collect();
        for row in &mut rows {
            let strays = |origin| plans.iter().any(|(run, outside)| run == origin && outside(&row.path));
            row.outside_plan = !row.origins.is_empty() && row.origins.iter().all(strays);
        }
        rows
    }
}

impl Ledger {
    fn histories(&self) -> BTreeMap<&str, Vec<(&Batch, &FileChange)>> {
        let mut histories: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for batch in &self.batches {
            batch
                .changes
                .iter()
                .for_each(|change| histories.entry(&change.path).or_default().push((batch, change)));
        }
        histories
    }

    /// The last of each file's [`stretches`](Self::stretches).
    pub fn since(&self, origin: Origin, seq: Seq) -> Vec<FileChange> {
        let stretches = self.stretches(origin, seq);
        stretches.chunk_by(|one, other| one.path == other.path).filter_map(<[_]>::last).cloned().collect()
    }

    /// `origin`'s work after `seq`, by path. A path comes more than once if a person edited it in between.
    pub fn stretches(&self, origin: Origin, seq: Seq) -> Vec<FileChange> {
        let mut histories: BTreeMap<&str, Vec<&FileChange>> = BTreeMap::new();
        for batch in self.batches.iter().filter(|batch| batch.origin == origin && batch.seq > seq) {
            batch.changes.iter().for_each(|change| histories.entry(&change.path).or_default().push(change));
        }
        histories.into_values().flat_map(joined).collect()
    }

    /// Whatever last changed a file, even a rollback. Deleting created files is the second yes to the undo
    /// before it, so that looks past rollbacks.
    pub fn to_undo(&self, delete_created: bool) -> Option<Origin> {
        let mut origins = self.batches.iter().rev().map(|batch| batch.origin);
        origins.find(|origin| !(delete_created && matches!(origin, Origin::Rollback(_))))
    }

    /// The files in which a rollback has taken away what the agent last left.
    pub fn rolled_back(&self) -> HashSet<&str> {
        let is_undone = |history: &[(&Batch, &FileChange)]| {
            let left = history.iter().rfind(|(batch, _)| !matches!(batch.origin, Origin::Rollback(_)));
            left.zip(history.last()).is_some_and(|((_, left), (_, now))| left.after != now.after)
        };
        self.histories().into_iter().filter(|(_, history)| is_undone(history)).map(|(path, _)| path).collect()
    }

    /// Every version of a file that a rollback or a diff may need.
    pub fn changes(&self) -> impl Iterator<Item = &FileChange> {
        self.batches.iter().flat_map(|batch| batch.changes.iter())
    }

    fn row(&self, path: &str, history: &[(&Batch, &FileChange)], checkout: &Checkout) -> Option<LedgerRow> {
        let (head, committed) =
            (checkout.head.get(path), self.committed.get(path).copied().unwrap_or_default());
        let mut recorded = history.partition_point(|(batch, _)| batch.seq < committed);
        if checkout.uncommitted.contains_key(path) {
            recorded = left_by_a_reset(&history[..recorded], head);
        }
        let (done, open) = history.split_at(recorded + committed_by_hand(&history[recorded..], head));
        let history = if open.is_empty() { done } else { open };
        let ((_, first), (latest, _)) = history.first().zip(history.last())?;
        let changes = joined(history.iter().map(|(_, change)| *change));
        let status = match (open.is_empty(), changes.is_empty()) {
            (true, _) => RowStatus::Committed,
            (false, true) => RowStatus::Reverted,
            (false, false) => RowStatus::Applied,
        };
        let after = changes.last().unwrap_or(first).after.clone();
        let kind = FileChange { after, ..(*first).clone() }.kind();
        Some(LedgerRow {
            path: path.to_owned(),
            kind,
            status,
            owner: Owner::Agent,
            risk: risk::of(path, kind == ChangeKind::Deleted),
            reviewed: self.reviewed.get(path).is_some_and(|reviewed| *reviewed > latest.seq),
            outside_plan: false,
            origins: standing(history),
            changes,
        })
    }

    pub(super) fn apply(&mut self, seq: Seq, event: &LedgerEvent) {
        let stamp = |paths: &[String]| paths.iter().map(|path| (path.clone(), seq)).collect::<Vec<_>>();
        match event {
            LedgerEvent::Snapshotted { snapshot, origin, changes } => {
                self.record(seq, self.writer.unwrap_or(*origin), changes);
                (self.baseline, self.writer) = (Some(snapshot.clone()), Some(*origin));
            }
            LedgerEvent::Settled => (self.baseline, self.writer) = (None, None),
            LedgerEvent::RolledBack { restored, .. } => self.record(seq, Origin::Rollback(seq), restored),
            LedgerEvent::MarkedReviewed { paths } => Arc::make_mut(&mut self.reviewed).extend(stamp(paths)),
            LedgerEvent::Claimed { paths } => self.forget(paths),
            LedgerEvent::Committed { paths, .. } => Arc::make_mut(&mut self.committed).extend(stamp(paths)),
        }
    }

    fn forget(&mut self, paths: &[String]) {
        let paths: HashSet<&String> = paths.iter().collect();
        self.batches.retain_mut(|batch| {
            batch.changes = batch.changes.iter().filter(|it| !paths.contains(&it.path)).cloned().collect();
            !batch.changes.is_empty()
        });
    }

    fn record(&mut self, seq: Seq, origin: Origin, changes: &Arc<[FileChange]>) {
        if !changes.is_empty() {
            self.batches.push(Batch { seq, origin, changes: changes.clone() });
        }
    }
}

/// How many of one file's committed changes the last commit still has.
fn left_by_a_reset(committed: &[(&Batch, &FileChange)], head: Option<&Version>) -> usize {
    let is_whole = committed.last().is_some_and(|(_, last)| last.after.as_ref() == head);
    let first_undone = committed.iter().rposition(|(_, change)| !is_whole && change.before.as_ref() == head);
    first_undone.unwrap_or(committed.len())
}

/// How many of one file's changes the last commit has, if it has moved on from where they began.
fn committed_by_hand(history: &[(&Batch, &FileChange)], head: Option<&Version>) -> usize {
    let moved_on = head.is_some() && history.first().is_some_and(|(_, first)| first.before.as_ref() != head);
    let last = history.iter().rposition(|(_, change)| moved_on && change.after.as_ref() == head);
    last.map_or(0, |index| index + 1)
}

/// The runs and turns whose work is still in one file. A rollback brings back the makers of the version
/// that it restores, and no others.
fn standing(history: &[(&Batch, &FileChange)]) -> Vec<Origin> {
    let mut makers_of = HashMap::new();
    let mut makers = Vec::new();
    for (batch, change) in history {
        makers_of.insert(&change.before, makers.clone());
        match (batch.origin, makers_of.get(&change.after)) {
            (Origin::Rollback(_), Some(earlier)) => makers.clone_from(earlier),
            _ => super::add_new(&mut makers, [batch.origin]),
        }
    }
    makers
}
