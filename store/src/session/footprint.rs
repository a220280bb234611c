//! The files that a plan stands on, as they were when it was drafted.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A digest of each promised file and named agent that existed when a revision was drafted, by path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint(pub Arc<BTreeMap<String, String>>);

impl Footprint {
    pub fn digest(text: &str) -> String {
        hex::encode(Sha256::digest(text))
    }

    /// Whether the file was there, with this very text.
    pub fn holds(&self, path: &str, text: &str) -> bool {
        self.0.get(path) == Some(&Self::digest(text))
    }

    /// The files that have changed, appeared or gone between this and `now`.
    pub fn drift(&self, now: &Self) -> Vec<String> {
        let appeared = now.0.keys().filter(|path| !self.0.contains_key(*path));
        let changed = self.0.keys().filter(|path| self.0.get(*path) != now.0.get(*path));
        changed.chain(appeared).cloned().collect()
    }
}
