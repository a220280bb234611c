//! One walk over a working folder: the files to capture, and what was passed over.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, DirEntry, Metadata};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};
use std::{io, panic, thread};

use countersign_store::plan::Promise;

use super::disk::{Disk, is_git};
use super::ignores::{CACHE_MARKS, Ignores};

/// Changes whenever a file does, since no program can set the time of an inode's last change.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Stamp {
    inode: u64,
    size: u64,
    changed: Duration,
}

impl Stamp {
    pub fn of(about: &Metadata) -> Self {
        let changed = Duration::new(about.ctime().max(0) as u64, about.ctime_nsec() as u32);
        Self { inode: about.ino(), size: about.len(), changed }
    }

    /// A second edit within one tick of the file system's clock would leave the stamp as it is.
    pub fn is_settled(self, at: SystemTime) -> bool {
        let tick = Duration::from_millis(if self.changed.subsec_nanos() == 0 { 2000 } else { 25 });
        at.duration_since(UNIX_EPOCH).is_ok_and(|now| self.changed.saturating_add(tick) < now)
    }

    pub fn fingerprint(self) -> String {
        format!("{} {}", self.size, self.changed.as_nanos())
    }
}

/// What the last snapshot captured. It stays captured, whatever the ignore rules say by now.
#[derive(Default)]
pub(super) struct Captured {
    /// With no stamp, a file has to be read again.
    pub files: HashMap<String, Option<Stamp>>,
    pub folders: HashSet<String>,
}

#[derive(Default)]
pub(super) struct Scan {
    pub unchanged: Vec<String>,
    pub changed: Vec<(String, Stamp)>,
    pub folders: Vec<String>,
    /// Files and whole folders that exist, and were not looked at.
    pub unseen: Vec<String>,
}

pub(super) struct Walk<'a> {
    pub root: &'a Path,
    pub disk: &'a Disk,
    pub captured: &'a Captured,
    /// Sets of paths to capture even when they are ignored.
    pub named: [&'a BTreeSet<String>; 2],
    pub promises: Vec<Wanted>,
}

pub(super) struct Wanted {
    promise: Promise,
    /// What every match starts with.
    stem: String,
}

impl Wanted {
    pub fn new(pattern: &str) -> Self {
        let promise = Promise::new(pattern);
        let stem = match promise.path().split_once(['*', '?', '[', '{', '<']) {
            Some((stem, _)) => stem.to_owned(),
            None => format!("{}/", promise.path()),
        };
        Self { promise, stem }
    }

    /// A promise must name an ignored folder to lead into it: `**/*.js` does not mean `node_modules`.
    fn leads_into(&self, folder: &str, outermost_ignored: &str) -> bool {
        self.stem.starts_with(outermost_ignored)
            && (self.stem.starts_with(folder) || folder.starts_with(&self.stem))
    }
}

struct Folder {
    /// Empty, or ending in `/`.
    path: String,
    ignores: Arc<Ignores>,
    /// The outermost ignored folder that this one is, or is in.
    ignored: Option<String>,
}

impl Walk<'_> {
    /// Goes down level by level, sharing a wide level among threads.
    pub fn run(&self, ignores: Arc<Ignores>) -> io::Result<Scan> {
        const FOLDERS_PER_THREAD: usize = 16;
        let mut scan = Scan::default();
        let mut level = Vec::new();
        self.visit(&Folder { path: String::new(), ignores, ignored: None }, &mut scan, &mut level)?;
        let threads = thread::available_parallelism().map_or(1, usize::from);
        while !level.is_empty() {
            let parts: Vec<_> = thread::scope(|scope| {
                let mut shares = level.chunks(level.len().div_ceil(threads).max(FOLDERS_PER_THREAD));
                let own = shares.next().unwrap_or_default();
                let others: Vec<_> = shares.map(|share| scope.spawn(|| self.visit_all(share))).collect();
                let joined =
                    others.into_iter().map(|other| other.join().unwrap_or_else(|p| panic::resume_unwind(p)));
                [self.visit_all(own)].into_iter().chain(joined).collect()
            });
            level.clear();
            for (part, below) in parts {
                scan.unchanged.extend(part.unchanged);
                scan.changed.extend(part.changed);
                scan.folders.extend(part.folders);
                scan.unseen.extend(part.unseen);
                level.extend(below);
            }
        }
        Ok(scan)
    }

    fn visit_all(&self, folders: &[Folder]) -> (Scan, Vec<Folder>) {
        let (mut scan, mut below) = Default::default();
        for folder in folders {
            if self.visit(folder, &mut scan, &mut below).is_err() {
                scan.unseen.push(folder.path.trim_end_matches('/').to_owned());
            }
        }
        (scan, below)
    }

    fn visit(&self, folder: &Folder, scan: &mut Scan, below: &mut Vec<Folder>) -> io::Result<()> {
        let mut entries: Vec<(String, DirEntry)> = Vec::new();
        let (mut ignores, mut ignored) = (folder.ignores.clone(), folder.ignored.clone());
        for entry in fs::read_dir(self.root.join(&folder.path))? {
            let entry = entry?;
            let Ok(name) = entry.file_name().into_string() else { continue };
            match name.as_str() {
                name if is_git(name) => continue,
                ".gitignore" => ignores = ignores.within(self.disk, &folder.path),
                name if CACHE_MARKS.contains(&name) && !folder.path.is_empty() => {
                    _ = ignored.get_or_insert_with(|| folder.path.clone())
                }
                _ => {}
            }
            entries.push((folder.path.clone() + &name, entry));
        }
        for (path, entry) in entries {
            let hidden = |is_folder| ignored.is_some() || ignores.hide(&path, is_folder);
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                let inner = format!("{path}/");
                let ignored = hidden(true).then(|| ignored.clone().unwrap_or_else(|| inner.clone()));
                if ignored.as_ref().is_none_or(|outermost| self.wants_folder(&inner, outermost)) {
                    scan.folders.push(inner.clone());
                    below.push(Folder { path: inner, ignores: ignores.clone(), ignored });
                } else {
                    scan.unseen.push(path);
                }
                continue;
            }
            let known = self.captured.files.get(&path);
            let wanted = known.is_some() || !hidden(false) || self.wants_file(&path);
            match wanted.then(|| entry.metadata().map(|about| Stamp::of(&about))) {
                Some(Ok(stamp)) if known == Some(&Some(stamp)) => scan.unchanged.push(path),
                Some(Ok(stamp)) => scan.changed.push((path, stamp)),
                Some(Err(_)) | None => scan.unseen.push(path),
            }
        }
        Ok(())
    }

    fn wants_file(&self, path: &str) -> bool {
        self.named.iter().any(|named| named.contains(path))
            || self.promises.iter().any(|wanted| wanted.promise.matches(path))
    }

    fn wants_folder(&self, folder: &str, outermost_ignored: &str) -> bool {
        let holds = |named: &BTreeSet<String>| {
            named.range(folder.to_owned()..).next().is_some_and(|path| path.starts_with(folder))
        };
        self.captured.folders.contains(folder)
            || self.named.into_iter().any(holds)
            || self.promises.iter().any(|wanted| wanted.leads_into(folder, outermost_ignored))
    }
}
