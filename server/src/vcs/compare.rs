//! What changed between two snapshots, and whether that keeps a step's promises.

use std::collections::{BTreeMap, HashSet};

use countersign_store::change::{ChangeKind, FileChange, FileVerdict, SnapshotId, Verdict, Version};
use countersign_store::plan::Promise;

use super::git::records;
use super::import::FILES;
use super::notes::Notes;
use super::{Result, Snapshots};

/// Two snapshots side by side, before their notes are taken into account.
struct Comparison {
    differences: BTreeMap<String, FileChange>,
    from: Notes,
    to: Notes,
}

impl Snapshots {
    /// In order of path, less what people did with git. `to` is the folder as it is now.
    pub(super) fn changes(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
        promises: &[String],
    ) -> Result<Vec<FileChange>> {
        if from == to {
            return Ok(Vec::new());
        }
        let comparison = self.compare(from, to)?;
        let (changes, positions) =
            (comparison.changes(), [&comparison.from.position, &comparison.to.position]);
        if changes.is_empty() || positions[0] == positions[1] {
            return Ok(changes);
        }
        // A broken repository is no reason to go without a ledger.
        Ok(self.discount(&changes, positions, promises).unwrap_or(changes))
    }

    /// One verdict for each promise, but none for a placeholder that nothing filled.
    /// Both snapshots must have been taken with these promises. Only paths that the agent `touched` keep one.
    pub fn judge(
        &self,
        from: &SnapshotId,
        to: &SnapshotId,
        promises: &[String],
        touched: &HashSet<&str>,
    ) -> Result<Vec<FileVerdict>> {
        if promises.is_empty() {
            return Ok(Vec::new());
        }
        let comparison = self.compare(from, to)?;
        let changes = comparison.changes();
        let mut kinds: Vec<_> = changes.iter().map(|change| (change.path.as_str(), change.kind())).collect();
        kinds.retain(|(path, _)| touched.contains(path));
        kinds.extend(comparison.opaque_changes());
        let parsed: Vec<Promise> = promises.iter().map(|promise| Promise::new(promise)).collect();
        let kept: Vec<Option<Verdict>> = parsed.iter().map(|promise| kept(promise, &kinds)).collect();

        let listing = self.objects.git("ls-tree -r -z --name-only").args([&to.0]);
        let listing = if kept.contains(&None) { listing.run()? } else { Vec::new() };
        let broken = |promise: &Promise| {
            let captured = records(&listing).filter_map(|path| path.strip_prefix(FILES));
            let mut present = captured.chain(comparison.to.opaque.keys().map(String::as_str));
            if present.any(|path| promise.matches(path)) { Verdict::Stale } else { Verdict::Missing }
        };
        let verdicts = promises.iter().zip(&parsed).zip(kept).filter_map(|((path, promise), kept)| {
            let verdict = kept.or_else(|| (!promise.is_placeholder()).then(|| broken(promise)))?;
            Some(FileVerdict { path: path.clone(), verdict })
        });
        Ok(verdicts.collect())
    }

    fn compare(&self, from: &SnapshotId, to: &SnapshotId) -> Result<Comparison> {
        let names = [from, to].map(|id| format!("{}:notes", id.0));
        let notes = self.objects.read(&names.each_ref().map(String::as_str), |blobs| {
            Ok((serde_json::from_slice(&blobs.next()?)?, serde_json::from_slice(&blobs.next()?)?))
        })?;
        let listing = self.objects.git("diff-tree -r -z --no-renames").args([&from.0, &to.0]).run()?;
        let fields: Vec<&str> = records(&listing).collect();
        let differences = fields.as_chunks().0.iter().filter_map(|[about, path]| difference(about, path));
        let differences = differences.map(|change| (change.path.clone(), change)).collect();
        Ok(Comparison { differences, from: notes.0, to: notes.1 })
    }
}

impl Comparison {
    fn changes(&self) -> Vec<FileChange> {
        let seen_before = |change: &&FileChange| change.before.is_some() || !self.from.hide(&change.path);
        let mut changes: Vec<FileChange> = self.differences.values().filter(seen_before).cloned().collect();
        for (path, before) in &self.to.kept {
            if self.from.hide(path) && !self.from.kept.contains_key(path) {
                let after = self.differences.get(path).and_then(|change| change.after.clone());
                changes.push(FileChange { path: path.clone(), before: before.clone(), after });
            }
        }
        changes.retain(|change| {
            change.before != change.after && (change.after.is_some() || !self.to.hide(&change.path))
        });
        changes.sort_by(|one, other| one.path.cmp(&other.path));
        changes
    }

    /// A file too large to save can still keep a promise.
    fn opaque_changes(&self) -> impl Iterator<Item = (&str, ChangeKind)> {
        let written = self.to.opaque.iter().filter(|(path, mark)| self.from.opaque.get(*path) != Some(mark));
        let gone = self.from.opaque.keys().filter(|path| !self.to.hide(path));
        let written = written.map(|(path, _)| {
            let existed = self.from.hide(path) || self.differences.contains_key(path);
            (path.as_str(), if existed { ChangeKind::Modified } else { ChangeKind::Created })
        });
        written.chain(gone.map(|path| {
            let shrank = self.differences.contains_key(path);
            (path.as_str(), if shrank { ChangeKind::Modified } else { ChangeKind::Deleted })
        }))
    }
}

/// A deletion keeps only a promise that names its file.
fn kept(promise: &Promise, changes: &[(&str, ChangeKind)]) -> Option<Verdict> {
    let any = |wanted| changes.iter().any(|(path, kind)| *kind == wanted && promise.matches(path));
    if any(ChangeKind::Created) {
        Some(Verdict::Created)
    } else if any(ChangeKind::Modified) {
        Some(Verdict::Modified)
    } else {
        (promise.is_literal() && any(ChangeKind::Deleted)).then_some(Verdict::Deleted)
    }
}

/// Reads `:MODE MODE BLOB BLOB STATUS`.
fn difference(about: &str, path: &str) -> Option<FileChange> {
    let fields: Vec<&str> = about.strip_prefix(':')?.split(' ').collect();
    let [old_mode, new_mode, old, new, _] = fields.as_slice() else { return None };
    let path = path.strip_prefix(FILES)?.to_owned();
    Some(FileChange { path, before: version(old_mode, old), after: version(new_mode, new) })
}

pub(super) fn version(mode: &str, blob: &str) -> Option<Version> {
    let mode = u32::from_str_radix(mode, 8).ok().filter(|mode| *mode != 0)?;
    Some(Version { blob: blob.to_owned(), mode })
}
