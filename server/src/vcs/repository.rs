//! The user's repository, found and used without trusting anything that the agent could have written.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::git::{Git, optional};
use super::{Error, Result, worktree};

/// Where a working folder's repository is. Finding it starts no process.
pub(super) struct Location {
    pub git_folder: PathBuf,
    pub root: PathBuf,
    /// From the root to the working folder: empty, or ending in `/`.
    pub prefix: String,
}

impl Location {
    pub fn of(folder: &Path) -> Option<Self> {
        let folder = folder.canonicalize().ok()?;
        if let Ok(git_folder) = fs::read_link(worktree::record(&folder)) {
            return Some(Self { git_folder, root: folder, prefix: String::new() });
        }
        let root = folder.ancestors().find(|root| root.join(".git").symlink_metadata().is_ok())?;
        let below = folder.strip_prefix(root).ok()?.to_str()?;
        let prefix = if below.is_empty() { String::new() } else { format!("{below}/") };
        Some(Self { git_folder: git_folder(root)?, root: root.to_owned(), prefix })
    }

    /// What a worktree shares with the repository that it belongs to.
    pub fn main_git_folder(&self) -> PathBuf {
        named_in(&self.git_folder.join("commondir"), "").unwrap_or_else(|| self.git_folder.clone())
    }

    pub fn open(self) -> Result<Repository> {
        let mut repository = Repository { at: self, overrides: Vec::new() };
        repository.overrides = overrides(&repository.git("config --list --show-scope -z").run()?);
        Ok(repository)
    }
}

/// A `.git` that leads elsewhere counts only if that place is a worktree's that names this folder in
/// return, or a submodule's in a repository above.
fn git_folder(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if dot_git.symlink_metadata().ok()?.is_dir() {
        return (dot_git.join("HEAD").exists() && !dot_git.join("commondir").exists()).then_some(dot_git);
    }
    let target = named_in(&dot_git, "gitdir: ")?;
    let is_worktree = named_in(&target.join("gitdir"), "") == Some(dot_git)
        && named_in(&target.join("commondir"), "").is_some_and(|main| target.starts_with(main));
    let is_submodule = root.ancestors().skip(1).any(|above| target.starts_with(above.join(".git/modules")));
    (!target.starts_with(root) && (is_worktree || is_submodule)).then_some(target)
}

/// The path that one of git's one-line files holds.
pub(super) fn named_in(file: &Path, label: &str) -> Option<PathBuf> {
    file.symlink_metadata().ok().filter(|about| about.is_file() && about.len() < 8192)?;
    let text = fs::read_to_string(file).ok()?;
    file.parent()?.join(text.strip_prefix(label)?.trim_end_matches(['\r', '\n'])).canonicalize().ok()
}

/// Blanks every setting that names a program, and brings back only the account's own ways to log in.
fn overrides(listing: &[u8]) -> Vec<(OsString, OsString)> {
    let mut overrides = Vec::new();
    let mut fields = listing.split(|byte| *byte == 0);
    while let (Some(scope), Some(setting)) = (fields.next(), fields.next()) {
        let mut parts = setting.splitn(2, |byte| *byte == b'\n');
        let (key, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let logs_in = key == b"core.sshcommand" || key.starts_with(b"credential.");
        if key.starts_with(b"filter.") || key.starts_with(b"hook.") || key.ends_with(b".mergeoptions") {
            overrides.push((OsStr::from_bytes(key).into(), OsString::new()));
        } else if logs_in && matches!(scope, b"system" | b"global") {
            overrides.push((OsStr::from_bytes(key).into(), OsStr::from_bytes(value).into()));
        }
    }
    overrides
}

pub(super) struct Repository {
    pub at: Location,
    overrides: Vec<(OsString, OsString)>,
}

impl Repository {
    pub fn around(folder: &Path) -> Result<Self> {
        let advice = "this workspace is not in a git repository; run `git init` in it on the server";
        Location::of(folder).ok_or_else(|| Error::Unsupported(advice.into()))?.open()
    }

    /// For what would reach the whole repository, of which a workspace may be only a part.
    pub fn whole(folder: &Path) -> Result<Self> {
        let repository = Self::around(folder)?;
        if !repository.at.prefix.is_empty() {
            let advice = "this workspace is only a part of its git repository, and this would reach the rest; \
                          make the repository's top folder the workspace";
            return Err(Error::Unsupported(advice.into()));
        }
        Ok(repository)
    }

    pub fn git(&self, line: &'static str) -> Git {
        Git::new(&self.at.git_folder, line)
            .work_tree(&self.at.root)
            .inherit(&["HOME", "XDG_CONFIG_HOME"])
            .set(self.overrides.iter().cloned())
    }

    /// None on a detached HEAD.
    pub fn branch(&self) -> Result<Option<String>> {
        let name = optional(self.git("symbolic-ref -q HEAD").line())?;
        Ok(name.and_then(|name| name.strip_prefix("refs/heads/").map(str::to_owned)))
    }

    /// None when nothing has that name, as `HEAD` before the first commit.
    pub fn resolve(&self, name: &str) -> Result<Option<String>> {
        optional(self.git("rev-parse -q --verify --end-of-options").args([name]).line())
    }

    /// The current branch, provided that nobody is in the middle of something on it.
    pub fn settled_branch(&self) -> Result<String> {
        const UNDER_WAY: [(&str, &str); 5] = [
            ("MERGE_HEAD", "merge"),
            ("rebase-merge", "rebase"),
            ("rebase-apply", "rebase"),
            ("CHERRY_PICK_HEAD", "cherry-pick"),
            ("REVERT_HEAD", "revert"),
        ];
        if let Some((_, what)) = UNDER_WAY.iter().find(|(file, _)| self.at.git_folder.join(file).exists()) {
            return Err(Error::Conflict(format!(
                "a {what} is under way in the workspace; finish or abort it"
            )));
        }
        let advice = "the workspace is on a detached HEAD; switch to a branch first";
        self.branch()?.ok_or_else(|| Error::Conflict(advice.into()))
    }

    /// Refuses paths whose stored form only a filter program, such as Git LFS, can make.
    pub fn refuse_filtered(&self, paths: &[&str]) -> Result<()> {
        let listing = self.git("check-attr -z --stdin filter").feed_paths(paths)?;
        let listing = String::from_utf8_lossy(&listing);
        let fields: Vec<&str> = listing.split('\0').collect();
        let filtered =
            fields.as_chunks().0.iter().find(|[_, _, name]| !["unspecified", "unset"].contains(name));
        filtered.map_or(Ok(()), |[path, _, name]| {
            Err(Error::Unsupported(format!(
                "{path:?} needs the git filter {name:?}, and the server runs no filters; use git by hand for this"
            )))
        })
    }
}
