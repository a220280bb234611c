//! Changes as unified diffs.

use std::time::Duration;

use countersign_store::change::{FileChange, Version};
use similar::TextDiff;

use super::{Result, Snapshots};

/// A larger file is described in one line.
const DIFF_LIMIT: usize = 1024 * 1024;

impl Snapshots {
    /// Each change's path and diff. The text is the file's own: make it harmless before showing it.
    pub fn diff(&self, changes: &[FileChange]) -> Result<Vec<(String, String)>> {
        if changes.is_empty() {
            return Ok(Vec::new());
        }
        let versions = changes.iter().flat_map(|change| change.before.iter().chain(&change.after));
        let names: Vec<&str> = versions.map(|version| version.blob.as_str()).collect();
        self.objects.read(&names, |blobs| {
            let mut read =
                |version: &Option<Version>| version.as_ref().map_or(Ok(Vec::new()), |_| blobs.next());
            let diffs = changes.iter().map(|change| {
                Ok((change.path.clone(), unified(change, &read(&change.before)?, &read(&change.after)?)))
            });
            diffs.collect()
        })
    }
}

fn unified(change: &FileChange, before: &[u8], after: &[u8]) -> String {
    let name = |side: &str, version: &Option<Version>| match version {
        Some(_) if change.path.contains(char::is_control) => {
            format!("{:?}", format!("{side}/{}", change.path))
        }
        Some(_) => format!("{side}/{}", change.path),
        None => "/dev/null".to_owned(),
    };
    let (old, new) = (name("a", &change.before), name("b", &change.after));
    if before.contains(&0) || after.contains(&0) {
        return format!("Binary files {old} and {new} differ\n");
    }
    if before.len().max(after.len()) > DIFF_LIMIT {
        return format!("Files {old} and {new} differ, and are over the 1 MiB limit for a diff\n");
    }
    let modes = match (&change.before, &change.after) {
        (Some(old), Some(new)) if old.mode != new.mode => {
            format!("old mode {:o}\nnew mode {:o}\n", old.mode, new.mode)
        }
        _ => String::new(),
    };
    let (before, after) = (spelled_out(before), spelled_out(after));
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(&before, &after);
    format!("{modes}--- {old}\n+++ {new}\n{}", diff.unified_diff())
}

/// Bytes that are not UTF-8 stay distinct, so that no change goes unseen.
fn spelled_out(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
