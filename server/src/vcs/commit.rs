//! Committing the agent's changes, and nobody else's.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use countersign_store::change::{FileChange, Version};
use tempfile::TempPath;

use super::disk::{Disk, Found, folders_above};
use super::error::some_paths;
use super::git::{line, optional, records};
use super::repository::Repository;
use super::stage::{Entries, Merge, Stage};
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

struct Candidate<'a> {
    /// The agent's changes to one file, in order. A person edited it between any two.
    stretches: &'a [FileChange],
    last: &'a FileChange,
    /// From the repository's root.
    path: String,
    now: Found<Version>,
}

/// What to put in the commit and in the user's index, which differ by what a person has staged.
#[derive(Default)]
struct Edits<'a> {
    paths: Vec<String>,
    commit: Vec<(&'a str, Option<Version>)>,
    index: Vec<(&'a str, Option<Version>)>,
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

/// Carries each change over to HEAD and to the index, or refuses them all.
fn separate<'a>(
    stage: &Stage,
    candidates: &'a [Candidate],
    head: &Entries,
    staged: &Entries,
) -> Result<Edits<'a>> {
    let add = |name: &str, side: &dyn Fn(&'a Candidate) -> Option<&'a Version>| {
        let files: Vec<_> =
            candidates.iter().filter_map(|one| Some((one.path.as_str(), side(one)?))).collect();
        stage.add(name, &files)
    };
    let mut rounds = Vec::new();
    for round in 0..candidates.iter().map(|one| one.stretches.len()).max().unwrap_or_default() {
        let before = add(&format!("before-{round}"), &|one| one.stretches.get(round)?.before.as_ref())?;
        let after = add(&format!("after-{round}"), &|one| one.stretches.get(round)?.after.as_ref())?;
        rounds.push((before, after));
    }
    let edited = add("now", &|one| match &one.now {
        Found::File(now) => Some(now).filter(|now| one.last.after.as_ref() != Some(now)),
        Found::Nothing | Found::Opaque => None,
    })?;

    let (mut edits, mut tangled) = (Edits::default(), Vec::new());
    for Candidate { stretches, last, path, now } in candidates {
        let stored = rounds.iter().take(stretches.len());
        let stretches: Vec<_> = stored.map(|(before, after)| (before.get(path), after.get(path))).collect();
        let Merge::Clean(for_commit) = stage.replay(&stretches, head.get(path))? else {
            tangled.push(&last.path);
            continue;
        };
        if for_commit.as_ref() == head.get(path) {
            continue;
        }
        let is_still_there = match now {
            Found::File(_) => {
                let now = edited.get(path).or(stretches.last().and_then(|(_, after)| *after));
                stage.merge(head.get(path), for_commit.as_ref(), now)? == Merge::Clean(now.cloned())
            }
            Found::Nothing => for_commit.is_none(),
            Found::Opaque => false,
        };
        match stage.replay(&stretches, staged.get(path))? {
            Merge::Clean(for_index) if is_still_there => {
                edits.paths.push(last.path.clone());
                edits.commit.push((path, for_commit));
                edits.index.push((path, for_index));
            }
            Merge::Clean(_) | Merge::Tangled => tangled.push(&last.path),
        }
    }
    if tangled.is_empty() {
        return Ok(edits);
    }
    Err(Error::Conflict(format!(
        "the agent's changes to {} cannot be separated from a person's; commit those by hand, then try again",
        some_paths(&tangled)
    )))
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
