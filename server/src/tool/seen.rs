//! What each conversation has read, so that it never writes over a change that it has not seen.

use std::collections::HashMap;
use std::fs::{self, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use countersign_store::Refusal;

use super::gate::{Stop, Tried};
use super::target::Target;
use super::text_file::TextFile;
use crate::{blocking, lock};

#[derive(Default)]
pub(super) struct Seen(Mutex<HashMap<String, Marks>>);

/// No mark is for a file that was seen not to exist.
type Marks = HashMap<PathBuf, Option<Mark>>;

#[derive(Clone, Copy)]
struct Mark {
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

impl Seen {
    pub(super) fn note(&self, reader: &str, target: &Target, file: Option<&TextFile>) {
        let mark = file.map(|file| Mark { digest: digest(&file.text), stamp: Stamp::of(&file.metadata) });
        lock(&self.0).entry(reader.to_owned()).or_default().insert(target.absolute(), mark);
    }

    /// Fails if the file is no longer what was read; otherwise tells whether it was read at all.
    pub(super) fn check(&self, reader: &str, target: &Target, file: &TextFile) -> Tried<bool> {
        let mark = lock(&self.0).get(reader).and_then(|marks| marks.get(&target.absolute()).copied());
        match mark {
            Some(mark) if mark.is_none_or(|mark| mark.digest != digest(&file.text)) => {
                Err(Stop::Failed(format!(
                    "{target} has changed since you read it, so nothing was written. Read it again first."
                )))
            }
            _ => Ok(mark.is_some()),
        }
    }

    pub(super) fn forget(&self, reader: &str, path: &Path) {
        if let Some(marks) = lock(&self.0).get_mut(reader) {
            marks.remove(path);
        }
    }

    /// What the reader's own command writes is no surprise to it. What others wrote before still is.
    pub(super) async fn excusing<T>(&self, reader: &str, command: impl Future<Output = T>) -> Tried<T> {
        let marks = lock(&self.0).get(reader).cloned().unwrap_or_default();
        let (untouched, _) = sort_out(marks).await?;
        let finished = command.await;
        let (_, written) = sort_out(untouched).await?;
        written.keys().for_each(|path| self.forget(reader, path));
        Ok(finished)
    }
}

/// The files that are still as they were read, and the others.
async fn sort_out(marks: Marks) -> Result<(Marks, Marks), Refusal> {
    let holds = |(path, mark): &(PathBuf, Option<Mark>)| {
        fs::symlink_metadata(path).ok().as_ref().map(Stamp::of) == mark.map(|mark| mark.stamp)
    };
    blocking(move || Ok::<_, Refusal>(marks.into_iter().partition(holds))).await
}

fn digest(text: &str) -> u64 {
    let mut hasher = DefaultHasher::new();
    hasher.write(text.as_bytes());
    hasher.finish()
}
