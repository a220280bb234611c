//! A working folder's files, reached so that no symlink leads out of it.

use std::ffi::OsStr;
use std::io::{self, Read, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;

use cap_std::fs::{Dir, OpenOptions, OpenOptionsExt, Permissions, PermissionsExt};

/// Checkpoints leave out files of more bytes than this.
pub const FILE_LIMIT: u64 = 32 * 1024 * 1024;

const PLAIN: u32 = 0o100644;
const EXECUTABLE: u32 = 0o100755;
pub(super) const SYMLINK: u32 = 0o120000;

pub(super) struct Content {
    pub bytes: Vec<u8>,
    pub mode: u32,
    /// The permission bits that it denies to others, which a git mode cannot say. None, if all may read it.
    pub denied: u32,
}

/// What stands at a path.
pub(super) enum Found<T> {
    /// No file: nothing at all, or a folder.
    Nothing,
    File(T),
    /// Too large, unreadable, or a device.
    Opaque,
}

impl<T> Found<T> {
    /// The file or its absence, unless neither is known.
    pub fn known(self) -> Option<Option<T>> {
        match self {
            Self::Nothing => Some(None),
            Self::File(file) => Some(Some(file)),
            Self::Opaque => None,
        }
    }
}

pub(super) struct Disk(Dir);

impl Disk {
    pub fn open(folder: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(folder, cap_std::ambient_authority()).map(Self)
    }

    /// Like `read`, for a path that no walk has just reached: a file behind a symlink is not at that path.
    pub fn find(&self, path: &str) -> Found<Content> {
        if path.split('/').any(|name| ["", ".", ".."].contains(&name) || is_git(name)) {
            return Found::Opaque;
        }
        if self.obstacle(path).is_some() { Found::Nothing } else { self.read(path) }
    }

    pub fn read(&self, path: &str) -> Found<Content> {
        self.try_read(path).unwrap_or_else(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Found::Nothing,
            _ => Found::Opaque,
        })
    }

    fn try_read(&self, path: &str) -> io::Result<Found<Content>> {
        let about = self.0.symlink_metadata(path)?;
        if about.is_symlink() {
            let bytes = self.0.read_link_contents(path)?.into_os_string().into_vec();
            return Ok(Found::File(Content { bytes, mode: SYMLINK, denied: 0 }));
        }
        if !about.is_file() || about.len() > FILE_LIMIT {
            return Ok(if about.is_dir() { Found::Nothing } else { Found::Opaque });
        }
        // It may have become a pipe since, or be growing.
        let file = self.0.open_with(path, OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK))?;
        let mut bytes = Vec::with_capacity(about.len() as usize + 1);
        if file.take(FILE_LIMIT + 1).read_to_end(&mut bytes)? as u64 > FILE_LIMIT {
            return Ok(Found::Opaque);
        }
        let bits = about.permissions().mode();
        let mode = if bits & 0o100 == 0 { PLAIN } else { EXECUTABLE };
        let denied = if bits & 0o004 == 0 { !bits & 0o077 } else { 0 };
        Ok(Found::File(Content { bytes, mode, denied }))
    }

    /// A file or symlink that stands where `path` needs a folder.
    pub fn obstacle<'a>(&self, path: &'a str) -> Option<&'a str> {
        folders_above(path).find(|folder| self.0.symlink_metadata(folder).is_ok_and(|about| !about.is_dir()))
    }

    fn is_folder(&self, path: &str) -> bool {
        self.0.symlink_metadata(path).is_ok_and(|about| about.is_dir())
    }

    /// Everything but folders at any depth below `path`; nothing unless it is a folder.
    pub fn files_below(&self, path: &str) -> io::Result<Vec<String>> {
        let mut files = Vec::new();
        let mut folders = Vec::from_iter(self.is_folder(path).then(|| path.to_owned()));
        while let Some(folder) = folders.pop() {
            for entry in self.0.read_dir(&folder)? {
                let path = format!("{folder}/{}", entry?.file_name().to_string_lossy());
                if self.is_folder(&path) { folders.push(path) } else { files.push(path) }
            }
        }
        Ok(files)
    }

    /// Replaces the file in one step. It keeps its permissions, but for a change of the executable bit.
    pub fn write(&self, path: &str, content: &Content, durable: bool) -> io::Result<()> {
        let folder = folders_above(path).next_back().unwrap_or(".");
        self.0.create_dir_all(folder)?;
        let draft = format!("{folder}/.countersign-{:016x}", rand::random::<u64>());
        let old = self.0.symlink_metadata(path).ok().filter(|about| about.is_file());
        let written = self
            .create(&draft, content, old.map(|about| about.permissions().mode() & 0o777), durable)
            .and_then(|()| self.remove_empty_folders(path))
            .and_then(|()| self.0.rename(&draft, &self.0, path));
        written.inspect_err(|_| _ = self.0.remove_file(&draft))
    }

    fn create(&self, path: &str, content: &Content, old_bits: Option<u32>, durable: bool) -> io::Result<()> {
        if content.mode == SYMLINK {
            return self.0.symlink_contents(OsStr::from_bytes(&content.bytes), path);
        }
        let executable = content.mode == EXECUTABLE;
        let usual = if executable { 0o777 } else { 0o666 } & !content.denied;
        let mut options = OpenOptions::new();
        let mut file =
            self.0.open_with(path, options.write(true).create_new(true).mode(old_bits.unwrap_or(usual)))?;
        if let Some(bits) = old_bits {
            file.set_permissions(Permissions::from_mode(match (bits & 0o100 != 0, executable) {
                (true, false) => bits & !0o111,
                (false, true) => bits | (bits & 0o444) >> 2,
                (true, true) | (false, false) => bits,
            }))?;
        }
        file.write_all(&content.bytes)?;
        if durable { file.sync_data() } else { Ok(()) }
    }

    fn remove_empty_folders(&self, path: &str) -> io::Result<()> {
        if !self.is_folder(path) {
            return Ok(());
        }
        for entry in self.0.read_dir(path)? {
            self.remove_empty_folders(&format!("{path}/{}", entry?.file_name().to_string_lossy()))?;
        }
        self.0.remove_dir(path)
    }

    /// Removes the file, and the folders that this leaves empty.
    pub fn remove(&self, path: &str) -> io::Result<()> {
        self.0.remove_file(path)?;
        _ = folders_above(path).rev().try_for_each(|folder| self.0.remove_dir(folder));
        Ok(())
    }
}

/// `a` and `a/b`, for `a/b/c`.
pub(super) fn folders_above(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').filter_map(|(end, _)| path.get(..end))
}

pub(super) fn is_git(name: &str) -> bool {
    name.eq_ignore_ascii_case(".git")
}

pub(super) fn unless_gone(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
