//! Committing the agent's changes, and nobody else's.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use countersign_store::change::FileChange;
use tempfile::TempPath;

use super::disk::{Disk, folders_above};
use super::git::{line, optional, records};
use super::repository::Repository;
use super::separate::{Candidate, separate};
use super::stage::Stage;
use super::{Error, Result, Snapshots};

#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    pub email: String,
}

#[derive(Debug)]
pub struct Commit {
    pub hash: String,
    pub branch: String,
    /// Leaves out ignored files, those of nested repositories, and those that HEAD already had right.
    pub paths: Vec<String>,
}

impl Snapshots {
    /// Commits these changes alone on the current branch. None when HEAD has them all.
    /// The changes to one path come together, in the order that they were made.
    pub fn commit(&self, changes: &[FileChange], message: &str, author: &Identity) -> Result<Option<Commit>> {
        if changes.is_empty() {
            return Ok(None);
        }
        let _writing = self.lock()?;
        let repository = Repository::around(&self.folder)?;
        let index = repository.at.git_folder.join("index");
        let next_index = lock_index(&index)?;
        let (branch, head) = (repository.settled_branch()?, repository.resolve("HEAD")?);
        let stage = Stage::new(&repository, &self.objects, head.as_deref())?;
        let tree = stage.index("commit")?;
        let (committed, staged) = (stage.entries(&tree)?, stage.entries(&index)?);

        let is_tracked = |path: &str| committed.contains_key(path) || staged.contains_key(path);
        let candidates = self.candidates(&repository, changes, is_tracked)?;
        let edits = separate(&stage, &candidates, &committed, &staged)?;
        if edits.paths.is_empty() {
            return Ok(None);
        }
        stage.edit(&tree, &edits.commit)?;
        let hash = write_commit(&repository, &tree, head.as_deref(), message, author)?;
        if !index.exists() {
            fs::copy(&tree, &next_index)?;
        }
        stage.edit(&next_index, &edits.index)?;
        advance(&repository, &branch, head, &hash, author)?;
        next_index.persist(index).map_err(io::Error::from)?;
        Ok(Some(Commit { hash, branch, paths: edits.paths }))
    }

    /// The changes that belong in this repository, each with what its file holds now.
    fn candidates<'a>(
        &self,
        repository: &Repository,
        changes: &'a [FileChange],
        is_tracked: impl Fn(&str) -> bool,
    ) -> Result<Vec<Candidate<'a>>> {
        let files = changes.chunk_by(|a, b| a.path == b.path).filter_map(|all| Some((all, all.last()?)));
        let paths: Vec<&str> = files.clone().map(|(_, last)| last.path.as_str()).collect();
        let found = files.zip(self.objects.save(&Disk::open(&self.folder)?, &paths)?);
        let in_root = |change: &FileChange| format!("{}{}", repository.at.prefix, change.path);
        let mut candidates: Vec<_> = found
            .map(|((stretches, last), now)| Candidate { stretches, last, path: in_root(last), now })
            .collect();
        let is_nested =
            |path| folders_above(path).any(|folder| self.folder.join(folder).join(".git").exists());
        candidates
            .retain(|one| is_tracked(&one.path) || (one.last.after.is_some() && !is_nested(&one.last.path)));

        // This command refuses literal pathspecs, but reads no magic into a name after `./`.
        let untracked =
            candidates.iter().filter(|one| !is_tracked(&one.path)).map(|one| format!("./{}", one.path));
        let check = repository.git("check-ignore --no-index -z --stdin").env("GIT_LITERAL_PATHSPECS", "0");
        let ignored = optional(check.feed_paths(untracked))?.unwrap_or_default();
        let ignored: HashSet<&str> = records(&ignored).filter_map(|path| path.strip_prefix("./")).collect();
        candidates.retain(|one| !ignored.contains(one.path.as_str()));

        repository.refuse_filtered(&candidates.iter().map(|one| one.path.as_str()).collect::<Vec<_>>())?;
        Ok(candidates)
    }
}

/// Takes git's own lock on the index: a copy that replaces it at the end, or is dropped.
fn lock_index(index: &Path) -> Result<TempPath> {
    let path = index.with_extension("lock");
    let mut copy = File::create_new(&path).map_err(|error| match error.kind() {
        io::ErrorKind::AlreadyExists => Error::Conflict(format!(
            "another git command is at work in the workspace; try again, or remove {} if none is",
            path.display()
        )),
        _ => error.into(),
    })?;
    let lock = TempPath::try_from_path(path)?;
    if index.try_exists()? {
        io::copy(&mut File::open(index)?, &mut copy)?;
        // Git tells by the index's age which of its entries may hide an edit.
        copy.set_modified(index.metadata()?.modified()?)?;
    }
    Ok(lock)
}

fn write_commit(
    repository: &Repository,
    index: &Path,
    parent: Option<&str>,
    message: &str,
    author: &Identity,
) -> Result<String> {
    let tree = repository.git("write-tree").index(index).line()?;
    let commit = repository.git("commit-tree --no-gpg-sign").args([tree]).set(author.settings());
    let commit = commit.args(parent.into_iter().flat_map(|parent| ["-p", parent]));
    Ok(line(&commit.feed(format!("{}\n", message.trim_end()).as_bytes())?))
}

/// Moves the branch only if it is still where it was.
fn advance(
    repository: &Repository,
    branch: &str,
    from: Option<String>,
    to: &str,
    by: &Identity,
) -> Result<()> {
    let name = format!("refs/heads/{branch}");
    let update = repository.git("update-ref -m commit").set(by.settings());
    match update.args([&name, to, from.as_deref().unwrap_or_default()]).run() {
        Err(_) if repository.resolve(&name)? != from => {
            Err(Error::Conflict(format!("someone else just moved {branch}; commit again")))
        }
        outcome => outcome.map(drop),
    }
}

impl Identity {
    fn settings(&self) -> [(&str, &str); 5] {
        [
            ("author.name", &self.name),
            ("author.email", &self.email),
            ("committer.name", &self.name),
            ("committer.email", &self.email),
            ("i18n.commitEncoding", "UTF-8"),
        ]
    }
}
