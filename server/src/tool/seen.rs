//! What each conversation has read, so that it never writes over a change that it has not seen.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::gate::{Stop, Tried};
use super::target::Target;
use super::text_file::TextFile;

#[derive(Default)]
pub(super) struct Seen(Mutex<HashMap<String, HashMap<PathBuf, Mark>>>);

#[derive(Clone, Copy)]
pub(super) struct Mark {
    digest: u64,
    stamp: Stamp,
}

/// Tells cheaply that a file was written. Only the digest tells that it changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Stamp {
    inode: u64,
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    fn of(metadata: &Metadata) -> Self {
        Self {
            inode: metadata.ino(),
            size: metadata.len(),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl Mark {
    fn holds(&self, path: &Path) -> bool {
        fs::symlink_metadata(path).is_ok_and(|metadata| Stamp::of(&metadata) == self.stamp)
    }
}

impl Seen {
    pub(super) fn note(&self, reader: &str, target: &Target, text: &str, metadata: &Metadata) {
        let mark = Mark { digest: digest(text), stamp: Stamp::of(metadata) };
        self.readers().entry(reader.to_owned()).or_default().insert(target.absolute(), mark);
    }

    /// Fails if the file is no longer what was read; otherwise tells whether it was read at all.
    pub(super) fn check(&self, reader: &str, target: &Target, file: &TextFile) -> Tried<bool> {
        let mark = self.readers().get(reader).and_then(|marks| marks.get(&target.absolute()).copied());
        match mark {
            Some(mark) if mark.digest != digest(&file.text) => Err(Stop::Failed(format!(
                "{target} has changed since you read it, so nothing was written. Read it again first."
            ))),
            _ => Ok(mark.is_some()),
        }
    }

    pub(super) fn forget(&self, reader: &str, path: &Path) {
        if let Some(marks) = self.readers().get_mut(reader) {
            marks.remove(path);
        }
    }

    /// The files that are still as they were read, taken before one of the reader's own commands.
    pub(super) fn untouched(&self, reader: &str) -> HashMap<PathBuf, Mark> {
        let mut marks = self.readers().get(reader).cloned().unwrap_or_default();
        marks.retain(|path, mark| mark.holds(path));
        marks
    }

    /// What the reader's own command wrote is no surprise to it. What others wrote before still is.
    pub(super) fn excuse(&self, reader: &str, untouched: &HashMap<PathBuf, Mark>) {
        for (path, _) in untouched.iter().filter(|(path, mark)| !mark.holds(path)) {
            self.forget(reader, path);
        }
    }

    fn readers(&self) -> MutexGuard<'_, HashMap<String, HashMap<PathBuf, Mark>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}
