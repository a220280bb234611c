//! What a snapshot knows beside the files that it captured.
//!
//! Notes tell "absent" from "not looked at", so that a file which only starts or stops being captured never
//! shows as created or deleted.

use std::collections::{BTreeMap, BTreeSet};

use countersign_store::change::Version;
use serde::{Deserialize, Serialize};

use super::disk::folders_above;
use super::position::Position;

#[derive(Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Notes {
    /// Ignored files and folders.
    pub unseen: BTreeSet<String>,
    /// Files too large or unreadable, each with a mark that changes when it does.
    pub opaque: BTreeMap<String, String>,
    /// What files were before a file tool first touched them.
    pub kept: BTreeMap<String, Option<Version>>,
    pub position: Position,
}

impl Notes {
    /// Whether the snapshot is silent on this path.
    pub fn hide(&self, path: &str) -> bool {
        self.opaque.contains_key(path)
            || folders_above(path).chain([path]).any(|path| self.unseen.contains(path))
    }
}
