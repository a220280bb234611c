//! Our own object store: packs and nothing else, so it has no index, no refs and no lock to go stale.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, BufRead, Read};
use std::path::PathBuf;

use countersign_store::change::Version;
use jiff::Timestamp;

use super::disk::{Disk, Found, unless_gone};
use super::git::{Git, line, read_all};
use super::import::Import;
use super::{Result, journal};

/// Each write adds a pack, and each pack slows every lookup a little.
const MOST_PACK_FILES: usize = 200;

pub(super) struct Objects {
    pub folder: PathBuf,
}

impl Objects {
    /// Makes the store, or finishes making it, and clears away what a killed git left behind.
    pub fn prepare(&self) -> Result<()> {
        fs::create_dir_all(self.folder.join("objects/pack"))?;
        fs::create_dir_all(self.folder.join("refs"))?;
        // A reader may be at work, so HEAD must never be seen half written.
        fs::write(self.folder.join("HEAD.new"), "ref: refs/heads/none\n")?;
        fs::rename(self.folder.join("HEAD.new"), self.folder.join("HEAD"))?;
        unless_gone(fs::remove_dir_all(self.scratch()))?;
        fs::create_dir(self.scratch())?;
        self.remove_pack_files(|name| name.contains("tmp") || name.ends_with(".keep"))
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    pub fn git(&self, line: &'static str) -> Git {
        Git::new(&self.folder, line).env("GIT_CONFIG_NOSYSTEM", "1").set([
            ("core.compression", "1"),
            ("core.protectHFS", "false"),
            ("core.protectNTFS", "false"),
            ("fastimport.unpackLimit", "0"),
        ])
    }

    /// Returns the names that `write` asked for, which are safe from pruning for a while.
    pub fn import(&self, write: impl FnOnce(&mut Import) -> io::Result<()> + Send) -> Result<Vec<String>> {
        if self.pack_files()?.len() > MOST_PACK_FILES {
            self.git("repack -d -n -q --geometric=2 --no-write-bitmap-index --window=0").run()?;
        }
        // Without this glibc returns zlib's buffers to the kernel after each object.
        let git = self.git("fast-import --quiet --done --depth=0").env("MALLOC_TRIM_THRESHOLD_", "8388608");
        let mut private = Vec::new();
        let write = |git: &mut dyn io::Write| {
            write(&mut Import { git, private: &mut private })?;
            git.write_all(b"done\n")
        };
        let answers = line(&git.stream(write, read_all)?);
        journal::append(&self.folder.join("private"), private)?;
        let names: Vec<String> =
            answers.lines().filter_map(|answer| answer.rsplit(' ').next()).map(Into::into).collect();
        let now = Timestamp::now();
        journal::append(&self.folder.join("recent"), names.iter().map(|name| (now, name)))?;
        Ok(names)
    }

    /// Stores what is at each path now. Starts no process unless one of them is a file.
    pub fn save(&self, disk: &Disk, paths: &[&str]) -> Result<Vec<Found<Version>>> {
        if paths.iter().all(|path| matches!(disk.find(path), Found::Nothing)) {
            return Ok(paths.iter().map(|_| Found::Nothing).collect());
        }
        let mut found = Vec::new();
        let blobs = self.import(|import| {
            for path in paths {
                found.push(match disk.find(path) {
                    Found::File(content) => {
                        import.blob(path, &content)?;
                        Found::File(Version { blob: String::new(), mode: content.mode })
                    }
                    Found::Nothing => Found::Nothing,
                    Found::Opaque => Found::Opaque,
                });
            }
            Ok(())
        })?;
        let files = found
            .iter_mut()
            .filter_map(|found| if let Found::File(version) = found { Some(version) } else { None });
        files.zip(blobs).for_each(|(version, blob)| version.blob = blob);
        Ok(found)
    }

    /// Where a private file was ever saved from, and the bits that it denied, so that restoring it does not publish it.
    pub fn private_paths(&self) -> io::Result<BTreeMap<String, u32>> {
        Ok(journal::read(&self.folder.join("private"))?.into_iter().collect())
    }

    pub fn read<T>(&self, names: &[&str], read: impl FnOnce(&mut Blobs) -> io::Result<T>) -> Result<T> {
        Blobs::read(self.git("cat-file --batch"), names, read)
    }

    /// Drops everything but `roots`, what was written after `since`, and what those hold.
    pub fn retain<'a>(&self, roots: impl Iterator<Item = &'a str>, since: Timestamp) -> Result<()> {
        let log = self.folder.join("recent");
        let mut recent: Vec<(Timestamp, String)> = journal::read(&log)?;
        recent.retain(|(at, _)| *at > since);
        let mut names: String = roots.map(|name| format!("{name}\n")).collect();
        names.extend(recent.iter().map(|(_, name)| format!("{name}\n")));
        let listing = line(&self.git("cat-file --batch-check=%(objectname)").feed(names.as_bytes())?);
        let present: String =
            listing.lines().filter(|name| !name.contains(' ')).map(|name| format!("{name}\n")).collect();
        let pack =
            self.git("pack-objects -q --revs --window=0").args([self.folder.join("objects/pack/pack")]);
        let pack = line(&pack.feed(present.as_bytes())?);
        fs::File::open(self.folder.join("objects/pack"))?.sync_all()?;
        self.remove_pack_files(|name| !name.contains(&pack))?;
        journal::replace(&self.folder.join("private"), self.private_paths()?)?;
        Ok(journal::replace(&log, recent)?)
    }

    fn pack_files(&self) -> io::Result<Vec<fs::DirEntry>> {
        fs::read_dir(self.folder.join("objects/pack"))?.collect()
    }

    fn remove_pack_files(&self, unwanted: impl Fn(&str) -> bool) -> Result<()> {
        let mut files =
            self.pack_files()?.into_iter().filter(|file| unwanted(&file.file_name().to_string_lossy()));
        Ok(files.try_for_each(|file| fs::remove_file(file.path()))?)
    }
}

/// The answers of `git cat-file --batch`, one at a time so that only one is in memory.
pub(super) struct Blobs<'a>(&'a mut dyn BufRead);

impl Blobs<'_> {
    pub fn read<T>(
        cat_file: Git,
        names: &[&str],
        read: impl FnOnce(&mut Blobs) -> io::Result<T>,
    ) -> Result<T> {
        let ask = |input: &mut dyn io::Write| names.iter().try_for_each(|name| writeln!(input, "{name}"));
        cat_file.stream(ask, |output| read(&mut Blobs(output)))
    }

    pub fn next(&mut self) -> io::Result<Vec<u8>> {
        let mut header = String::new();
        self.0.read_line(&mut header)?;
        let size = header.trim_end().rsplit(' ').next().and_then(|size| size.parse().ok());
        let size: u64 = size.ok_or_else(|| io::Error::other("a saved version is no longer stored"))?;
        let mut bytes = Vec::new();
        (&mut self.0).take(size).read_to_end(&mut bytes)?;
        // The line end that follows shows that git did not stop short.
        self.0.read_exact(&mut [0])?;
        Ok(bytes)
    }
}
