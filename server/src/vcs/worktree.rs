//! A session's own checkout and branch.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io, path};

use super::disk::unless_gone;
use super::git::records;
use super::repository::{Repository, named_in};
use super::{Error, Result};

/// A branch that does not exist yet: a renamed or deleted session may have left one of this name.
pub fn new_branch(repository: &Path, session: &str) -> Result<String> {
    let (repository, stem) = (Repository::whole(repository)?, branch_for(session));
    let (mut branch, mut number) = (stem.clone(), 1);
    while repository.resolve(&format!("refs/heads/{branch}"))?.is_some() {
        number += 1;
        branch = format!("{stem}-{number}");
    }
    Ok(branch)
}

/// Git refuses some dots that a session's name may have.
fn branch_for(session: &str) -> String {
    let refused = session.contains("..") || session.ends_with('.') || session.ends_with(".lock");
    format!("countersign/{}", if refused { session.replace('.', "-") } else { session.to_owned() })
}

/// The agent can rewrite a worktree's `.git` file, so a link beside the worktree says where it really leads.
/// No session's name has a `+`.
pub(super) fn record(worktree: &Path) -> PathBuf {
    let mut name = worktree.file_name().unwrap_or_default().to_owned();
    name.push("+git");
    worktree.with_file_name(name)
}

/// Checks `branch` out at `path`. A branch that does not exist starts at the repository's HEAD.
pub fn add(repository: &Path, path: &Path, branch: &str) -> Result<()> {
    let (repository, path) = (Repository::whole(repository)?, path::absolute(path)?);
    if repository.resolve("HEAD")?.is_none() {
        return Err(Error::Unsupported("a worktree needs a commit to start from; commit first".into()));
    }
    let add = repository.git("worktree add -q --no-checkout");
    match repository.resolve(&format!("refs/heads/{branch}"))? {
        Some(_) => add.args(["--"]).args([&path]).args([branch]).run()?,
        None => add.args(["-b", branch, "--"]).args([&path]).run()?,
    };
    let git_folder =
        named_in(&path.join(".git"), "gitdir: ").ok_or(io::Error::from(io::ErrorKind::NotFound))?;
    unless_gone(fs::remove_file(record(&path)))?;
    symlink(&git_folder, record(&path))?;
    // A separate step, since the configuration may differ on the new branch.
    Repository::around(&path)?.git("read-tree --reset -u HEAD").run().map(drop)
}

/// Ties a worktree that has moved, or whose repository was cloned anew, to it again. Its files stay as they are.
pub fn reattach(repository: &Path, path: &Path, branch: &str) -> Result<()> {
    let Ok(mut git_folder) = fs::read_link(record(path)) else { return Ok(()) };
    if !path.exists() || named_in(&git_folder.join("gitdir"), "") == Some(path.join(".git")) {
        return Ok(());
    }
    if !git_folder.exists() {
        let stand_in = tempfile::tempdir_in(path.with_file_name(""))?;
        let checkout = stand_in.path().join(path.file_name().unwrap_or_default());
        add(repository, &checkout, branch)?;
        git_folder = fs::read_link(record(&checkout))?;
        fs::rename(checkout.join(".git"), path.join(".git"))?;
        fs::rename(record(&checkout), record(path))?;
    }
    // Renamed into place, so that no link that the agent left there is followed.
    let link = tempfile::NamedTempFile::new_in(&git_folder)?;
    fs::write(&link, [path.join(".git").as_os_str().as_encoded_bytes(), b"\n"].concat())?;
    link.persist(git_folder.join("gitdir")).map_err(io::Error::from)?;
    Ok(())
}

/// Whether removing the worktree would lose nothing but ignored files. What a commit cannot save is an error.
pub fn is_clean(path: &Path) -> Result<bool> {
    if !path.try_exists()? {
        return Ok(true);
    }
    let repository = Repository::around(path)?;
    let refuse = |what: &str| Err(Error::Conflict(format!("the worktree {} {what}", path.display())));
    if repository.branch()?.is_none()
        && !repository.git("rev-list -1 HEAD --not --branches --tags --remotes --").line()?.is_empty()
    {
        return refuse("has commits that are on no branch; run `git switch -c NAME` there first");
    }
    // A submodule's files are not in the status, and its commits are deleted with the worktree.
    let listing = repository.git("ls-files -s -z").run()?;
    let mut submodules =
        records(&listing).filter_map(|record| record.strip_prefix("160000 ")?.split_once('\t'));
    let has_files = |name: &str| fs::read_dir(path.join(name)).is_ok_and(|mut files| files.next().is_some());
    if let Some((_, name)) = submodules.find(|(_, name)| has_files(name)) {
        return refuse(&format!(
            "has files in the submodule {name:?}; save them and empty that folder first"
        ));
    }
    Ok(repository.uncommitted()?.is_empty())
}

/// Deletes the worktree, whatever it holds. Its branch stays, with any commits.
pub fn remove(repository: &Path, path: &Path) -> Result<()> {
    let Ok(git_folder) = fs::read_link(record(path)) else {
        let advice = format!("{} is not a session's worktree; remove it by hand", path.display());
        return if path.try_exists()? { Err(Error::Unsupported(advice)) } else { Ok(()) };
    };
    unless_gone(fs::remove_dir_all(path))?;
    if git_folder.exists() {
        Repository::around(repository)?
            .git("worktree remove --force --")
            .args([path::absolute(path)?])
            .run()?;
    }
    Ok(fs::remove_file(record(path))?)
}
