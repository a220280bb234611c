//! Giving back the room that old snapshots take.

use std::time::Duration;

use countersign_store::change::SnapshotId;
use jiff::Timestamp;

use super::{Result, Snapshots};

/// How long pruning spares what nobody asked it to keep.
const GRACE: Duration = Duration::from_hours(3 * 24);

impl Snapshots {
    /// Drops every other snapshot and version that is more than three days old.
    pub fn prune(&self, keep: &[SnapshotId], keep_blobs: &[String]) -> Result<()> {
        self.prune_before(keep, keep_blobs, Timestamp::now() - GRACE)
    }

    pub(super) fn prune_before(&self, keep: &[SnapshotId], blobs: &[String], since: Timestamp) -> Result<()> {
        let mut state = self.lock()?;
        state.kept.forget_before(&self.objects.folder, since)?;
        let kept = state.kept.versions();
        let trees = keep.iter().chain(state.latest.as_ref().map(|(id, _)| id)).map(|id| &id.0);
        let kept = kept.values().flatten().map(|old| &old.blob);
        self.objects.retain(trees.chain(kept).chain(blobs).map(String::as_str), since)
    }
}
