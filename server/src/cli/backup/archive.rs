//! Archives folders that a running server and its agents are changing.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, DirEntry, OpenOptions, OpenOptionsExt};
use tar::{Builder, EntryType, Header};

use super::progress::Watched;

pub(super) struct Archive<W: Write> {
    tar: Builder<Watched<W>>,
    added: HashSet<PathBuf>,
}

/// Says whether to leave an entry out.
type Skip = fn(&DirEntry) -> bool;

impl<W: Write> Archive<W> {
    pub(super) fn new(file: W) -> Self {
        Self { tar: Builder::new(Watched::new("Saved", file)), added: HashSet::new() }
    }

    /// The file fills the length that it had at first, whatever happens to it meanwhile.
    pub(super) fn add(&mut self, name: &Path, file: &File) -> io::Result<()> {
        let mut header = Header::new_gnu();
        header.set_metadata(&file.metadata()?);
        let content = file.chain(io::repeat(0)).take(header.size()?);
        self.tar.append_data(&mut header, name, content)
    }

    /// Git writes a new pack before it removes the old ones, so a pass that finds nothing new has them all.
    pub(super) fn add_snapshots(&mut self, data: &Path) -> io::Result<()> {
        let unfinished: Skip =
            |entry| entry.file_name().to_str().is_none_or(|name| name == "scratch" || name.contains("tmp"));
        loop {
            let before = self.added.len();
            self.add_top(data, "snapshots", unfinished)?;
            if self.added.len() == before {
                return Ok(());
            }
        }
    }

    /// Ignored files too, as they may be the only copy; but no folder that declares itself a cache.
    pub(super) fn add_worktrees(&mut self, data: &Path) -> io::Result<()> {
        self.add_top(data, "worktrees", |entry| {
            entry.file_type().is_ok_and(|kind| kind.is_dir())
                && entry.open_dir().is_ok_and(|it| it.exists("CACHEDIR.TAG"))
        })
    }

    pub(super) fn finish(self) -> io::Result<()> {
        let (mut file, digest) = self.tar.into_inner()?.finish();
        file.write_all(&digest)?;
        file.flush()
    }

    fn add_top(&mut self, data: &Path, name: &str, skip: Skip) -> io::Result<()> {
        let top = Dir::open_ambient_dir(data.join(name), cap_std::ambient_authority());
        unless_gone(top.and_then(|top| self.add_folder(&top, Path::new(name), skip)))
    }

    /// No symlink that an agent makes meanwhile can lead out of `folder`.
    fn add_folder(&mut self, folder: &Dir, name: &Path, skip: Skip) -> io::Result<()> {
        for entry in folder.entries()? {
            let entry = entry?;
            if !skip(&entry) {
                unless_gone(self.add_entry(folder, &entry, &name.join(entry.file_name()), skip))?;
            }
        }
        Ok(())
    }

    fn add_entry(&mut self, folder: &Dir, entry: &DirEntry, name: &Path, skip: Skip) -> io::Result<()> {
        let named = |error: io::Error| io::Error::new(error.kind(), format!("{}: {error}", name.display()));
        let (kind, is_new) = (entry.file_type()?, self.added.insert(name.to_owned()));
        let mut header = Header::new_gnu();
        header.set_size(0);
        header.set_mode(0o755);
        if kind.is_dir() {
            header.set_entry_type(EntryType::Directory);
            if is_new {
                self.tar.append_data(&mut header, name, io::empty())?;
            }
            self.add_folder(&entry.open_dir().map_err(named)?, name, skip)
        } else if is_new && kind.is_symlink() {
            header.set_entry_type(EntryType::Symlink);
            self.tar.append_link(&mut header, name, folder.read_link_contents(entry.file_name())?)
        } else if is_new && kind.is_file() {
            let file = entry.open_with(OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK));
            self.add(name, &file.map_err(named)?.into_std())
        } else {
            Ok(())
        }
    }
}

fn unless_gone(added: io::Result<()>) -> io::Result<()> {
    added.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
