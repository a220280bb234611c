//! Where a path really leads, and the only way that file tools open it.

use std::ffi::OsStr;
use std::fmt;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io::{self, ErrorKind};
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use countersign_store::risk::looks_secret;
use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

use super::gate::{Stop, Tried};
use crate::sandbox::{Link, Place, resolve};

const PATH_LIMIT: usize = 4096;

/// A path in the workspace or the scratch folder, with no symlink on the way. It need not exist.
#[derive(Clone, Debug)]
pub(super) struct Target {
    root: PathBuf,
    within: PathBuf,
    scratch: bool,
    named_as_secret: bool,
}

impl Target {
    pub(super) fn find(place: &Place, path: &str, link: Link) -> Tried<Self> {
        if path.len() > PATH_LIMIT {
            return Err(Stop::Failed(format!("The path is over the limit of {PATH_LIMIT} bytes.")));
        }
        let unreadable = |error| Stop::Failed(format!("Cannot follow the path {path}: {error}."));
        let outside =
            || Stop::Refused(format!("{path} leads outside the workspace; file tools stay inside it."));
        // Models write paths as they would for a shell. Taken literally, these two would make odd folders.
        let written = match path.split_once('/').unwrap_or((path, "")) {
            ("~", _) => return Err(outside()),
            ("$TMPDIR", rest) => place.scratch.join(rest),
            _ => path.into(),
        };
        let folder = place.folder.canonicalize().map_err(unreadable)?;
        let real = resolve(&folder, &written, link).map_err(unreadable)?;
        let under = |root: PathBuf, scratch| {
            let within = real.strip_prefix(&root).ok().filter(|_| root.is_absolute())?.to_owned();
            Some(Self { root, within, scratch, named_as_secret: looks_secret(path) })
        };
        let in_scratch = || under(resolve(Path::new(""), &place.scratch, Link::Destination).ok()?, true);
        let target = under(folder, false).or_else(in_scratch).ok_or_else(outside)?;
        if target.hidden(place).covers(&real) {
            return Err(Stop::Refused(format!("{path} is the server's own, and closed to the agent.")));
        }
        Ok(target)
    }

    /// Something that a walk found at or below this target.
    pub(super) fn descendant(&self, path: &Path) -> Option<Self> {
        let within = path.strip_prefix(&self.root).ok()?.to_owned();
        Some(Self { root: self.root.clone(), within, scratch: self.scratch, named_as_secret: false })
    }

    /// A hidden folder above the root does not count: worktrees and scratch folders lie in the server's data.
    pub(super) fn hidden(&self, place: &Place) -> Hidden {
        let real = place.hidden.iter().map(|path| path.canonicalize().unwrap_or_else(|_| path.clone()));
        Hidden(real.filter(|path| path.starts_with(&self.root) && *path != self.root).collect())
    }

    pub(super) fn root(&self) -> &Path {
        &self.root
    }

    pub(super) fn absolute(&self) -> PathBuf {
        self.root.components().chain(self.within.components()).collect()
    }

    pub(super) fn name(&self) -> &OsStr {
        self.within.file_name().unwrap_or(OsStr::new("."))
    }

    pub(super) fn is_scratch(&self) -> bool {
        self.scratch
    }

    pub(super) fn is_in_git(&self) -> bool {
        self.within.iter().any(is_git)
    }

    /// Git's own files count, since a remote's address often holds a token.
    pub(super) fn is_secret(&self) -> bool {
        self.named_as_secret || self.is_in_git() || looks_secret(&self.within.to_string_lossy())
    }

    pub(super) fn metadata(&self) -> Tried<Metadata> {
        self.metadata_if_any()?.ok_or_else(|| self.missing())
    }

    pub(super) fn metadata_if_any(&self) -> Tried<Option<Metadata>> {
        match fs::symlink_metadata(self.absolute()) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => found.map(Some).map_err(|error| self.failure(error)),
        }
    }

    /// Never blocks, even on a FIFO.
    pub(super) fn open(&self) -> Tried<File> {
        let flags = OFlags::RDONLY | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let opened = rustix::fs::openat(self.parent()?, self.name(), flags, Mode::empty());
        opened.map(File::from).map_err(|error| self.failure(error))
    }

    pub(super) fn parent(&self) -> Tried<OwnedFd> {
        self.descend(|_, _| Ok(()))
    }

    pub(super) fn make_parent(&self) -> Tried<OwnedFd> {
        if self.scratch {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&self.root);
            made.map_err(|error| self.failure(error))?;
        }
        self.descend(|folder, name| match rustix::fs::mkdirat(folder, name, Mode::from_raw_mode(0o777)) {
            Err(Errno::EXIST) => Ok(()),
            made => made,
        })
    }

    /// Follows no link, so a command that swaps one in after the rules were applied gains nothing.
    fn descend(&self, prepare: impl Fn(&OwnedFd, &OsStr) -> Result<(), Errno>) -> Tried<OwnedFd> {
        let flags = OFlags::RDONLY | OFlags::DIRECTORY | OFlags::NOFOLLOW | OFlags::CLOEXEC;
        let step = |folder: OwnedFd, name: &OsStr| {
            prepare(&folder, name)?;
            rustix::fs::openat(folder, name, flags, Mode::empty())
        };
        rustix::fs::open(&self.root, flags, Mode::empty())
            .and_then(|root| self.within.parent().into_iter().flatten().try_fold(root, step))
            .map_err(|error| self.failure(error))
    }

    pub(super) fn failure(&self, error: impl Into<io::Error>) -> Stop {
        Stop::Failed(format!("Cannot use {self}: {}.", error.into()))
    }

    pub(super) fn missing(&self) -> Stop {
        Stop::Failed(format!("{self} does not exist; check the path."))
    }
}

/// As a model or a person would write it again.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.scratch, self.within.as_os_str().is_empty()) {
            (true, _) => self.absolute().display().fmt(f),
            (false, true) => f.write_str("."),
            (false, false) => self.within.display().fmt(f),
        }
    }
}

/// The server's own paths that lie under a root.
pub(super) struct Hidden(Vec<PathBuf>);

impl Hidden {
    /// Case is ignored, as some file systems ignore it.
    pub(super) fn covers(&self, path: &Path) -> bool {
        self.0.iter().any(|hidden| {
            let mut names = path.iter();
            hidden.iter().all(|part| names.next().is_some_and(|name| name.eq_ignore_ascii_case(part)))
        })
    }
}

pub(super) fn is_git(name: &OsStr) -> bool {
    name.eq_ignore_ascii_case(".git")
}
