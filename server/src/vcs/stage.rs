//! Versions of files in the form that the user's repository stores, and three-way merges of them.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use countersign_store::change::Version;
use tempfile::TempDir;

use super::Result;
use super::compare::version;
use super::disk::{Content, Disk, Found, SYMLINK};
use super::git::{line, optional, records};
use super::objects::{Blobs, Objects};
use super::repository::Repository;

/// An index's files, by their path from the repository's root.
pub(super) type Entries = HashMap<String, Version>;

/// Scratch indexes and work trees, so that the user's own are not involved.
pub(super) struct Stage<'a> {
    repository: &'a Repository,
    objects: &'a Objects,
    head: Option<&'a str>,
    scratch: TempDir,
}

#[derive(PartialEq)]
pub(super) enum Merge {
    Clean(Option<Version>),
    Tangled,
}

impl<'a> Stage<'a> {
    pub fn new(repository: &'a Repository, objects: &'a Objects, head: Option<&'a str>) -> Result<Self> {
        Ok(Self { repository, objects, head, scratch: TempDir::new_in(objects.scratch())? })
    }

    /// A new index that holds HEAD.
    pub fn index(&self, name: &str) -> Result<PathBuf> {
        let index = self.scratch.path().join(format!("{name}.index"));
        self.repository.git("read-tree").args([self.head.unwrap_or("--empty")]).index(&index).run()?;
        Ok(index)
    }

    pub fn entries(&self, index: &Path) -> Result<Entries> {
        let listing = self.repository.git("ls-files -s -z").index(index).run()?;
        let entry = |record: &str| {
            let (about, path) = record.split_once('\t')?;
            let mut fields = about.split(' ');
            Some((path.to_owned(), version(fields.next()?, fields.next()?)?))
        };
        Ok(records(&listing).filter_map(entry).collect())
    }

    pub fn edit(&self, index: &Path, edits: &[(&str, Option<Version>)]) -> Result<()> {
        // A removal, too, needs an object name of the repository's length.
        let any_name = self.head.map(str::to_owned).map_or_else(|| self.store(&[]), Ok)?;
        let records = edits.iter().map(|(path, version)| match version {
            Some(Version { blob, mode }) => format!("{mode:o} {blob}\t{path}"),
            None => format!("0 {any_name}\t{path}"),
        });
        self.repository.git("update-index -z --index-info").index(index).feed_paths(records).map(drop)
    }

    /// Copies saved versions into the repository as `git add` would, line ends converted.
    pub fn add(&self, name: &str, files: &[(&str, &Version)]) -> Result<Entries> {
        if files.is_empty() {
            return Ok(Entries::new());
        }
        let (index, root) = (self.index(name)?, self.scratch.path().join(name));
        fs::create_dir(&root)?;
        let disk = Disk::open(&root)?;
        let names: Vec<&str> = files.iter().map(|(_, version)| version.blob.as_str()).collect();
        self.objects.read(&names, |blobs| {
            let mut write =
                |path, mode| disk.write(path, &Content { bytes: blobs.next()?, mode, denied: 0 }, false);
            files.iter().try_for_each(|(path, version)| write(path, version.mode))
        })?;
        let add =
            self.repository.git("update-index --add --replace -z --stdin").work_tree(&root).index(&index);
        add.set([("core.fsyncMethod", "batch")]).feed_paths(files.iter().map(|(path, _)| path))?;
        let mut entries = self.entries(&index)?;
        Ok(files.iter().filter_map(|(path, _)| entries.remove_entry(*path)).collect())
    }

    /// Saves these files of HEAD as a checkout would write them, line ends converted.
    pub fn check_out(&self, paths: &[String]) -> Result<Vec<Found<Version>>> {
        let (index, root) = (self.index("checkout")?, self.scratch.path().join("checkout"));
        fs::create_dir(&root)?;
        let entries = self.entries(&index)?;
        let write = self.repository.git("checkout-index -z --stdin").work_tree(&root).index(&index);
        write.feed_paths(paths.iter().filter(|path| entries.contains_key(*path)))?;
        self.objects.save(&Disk::open(&root)?, &paths.iter().map(String::as_str).collect::<Vec<_>>())
    }

    /// Makes each change, from one version to another, in `onto`. If `onto` is itself one of those
    /// versions, all that came before it is already there, or was thrown away.
    pub fn replay(
        &self,
        changes: &[(Option<&Version>, Option<&Version>)],
        onto: Option<&Version>,
    ) -> Result<Merge> {
        let reached = changes.iter().rposition(|&(from, to)| from == onto || to == onto).unwrap_or_default();
        let mut onto = onto.cloned();
        for &(from, to) in changes.iter().skip(reached) {
            match self.merge(from, to, onto.as_ref())? {
                Merge::Clean(merged) => onto = merged,
                Merge::Tangled => return Ok(Merge::Tangled),
            }
        }
        Ok(Merge::Clean(onto))
    }

    /// Makes the change from `from` to `to` in `onto`.
    pub fn merge(
        &self,
        from: Option<&Version>,
        to: Option<&Version>,
        onto: Option<&Version>,
    ) -> Result<Merge> {
        if let Some(whole) = pick(from, to, onto) {
            return Ok(Merge::Clean(whole.cloned()));
        }
        let (Some(from), Some(to), Some(onto)) = (from, to, onto) else { return Ok(Merge::Tangled) };
        let are_files = [from, to, onto].iter().all(|version| version.mode < SYMLINK);
        let Some(mode) = pick(from.mode, to.mode, onto.mode).filter(|_| are_files) else {
            return Ok(Merge::Tangled);
        };
        let blob = match pick(&from.blob, &to.blob, &onto.blob) {
            Some(blob) => Some(blob.clone()),
            None => self.merge_lines([&onto.blob, &from.blob, &to.blob])?,
        };
        Ok(blob.map_or(Merge::Tangled, |blob| Merge::Clean(Some(Version { blob, mode }))))
    }

    fn merge_lines(&self, blobs: [&str; 3]) -> Result<Option<String>> {
        let cat_file = self.repository.git("cat-file --batch");
        let texts = Blobs::read(cat_file, &blobs, |blobs| Ok([blobs.next()?, blobs.next()?, blobs.next()?]))?;
        if texts.iter().any(|text| text.contains(&0)) {
            return Ok(None);
        }
        let files = ["onto", "from", "to"].map(|name| self.scratch.path().join(format!("{name}.text")));
        files.iter().zip(texts).try_for_each(|(file, text)| fs::write(file, text))?;
        let merged = optional(self.repository.git("merge-file -p").args(files).run())?;
        merged.map(|text| self.store(&text)).transpose()
    }

    fn store(&self, bytes: &[u8]) -> Result<String> {
        Ok(line(&self.repository.git("hash-object -w --no-filters --stdin").feed(bytes)?))
    }
}

/// The outcome of a merge in which at most one side differs from the base.
fn pick<T: PartialEq>(from: T, to: T, onto: T) -> Option<T> {
    if from == to { Some(onto) } else { (onto == from || onto == to).then_some(to) }
}
