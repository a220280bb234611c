//! The workspace and other repositories: bringing upstream in, and letting people fetch.

use std::path::Path;

use countersign_store::text;

use super::error::some_paths;
use super::git::{Git, records};
use super::repository::Repository;
use super::{Error, Result};

/// What a fetch needs of the server's environment to reach its remote and log in.
const NETWORK: [&str; 9] = [
    "SSH_AUTH_SOCK",
    "GIT_SSH_COMMAND",
    "GIT_SSL_CAINFO",
    "SSL_CERT_FILE",
    "http_proxy",
    "https_proxy",
    "HTTPS_PROXY",
    "no_proxy",
    "NO_PROXY",
];

/// Fast-forwards the current branch from its upstream, and says what happened.
pub fn update(folder: &Path) -> Result<String> {
    let repository = Repository::whole(folder)?;
    let branch = repository.settled_branch()?;
    let dirty: Vec<String> = repository.uncommitted()?.into_keys().collect();
    if !dirty.is_empty() {
        let dirty = some_paths(&dirty);
        return Err(Error::Conflict(format!("uncommitted changes in {dirty}; commit or undo them first")));
    }
    let upstream = repository.git("for-each-ref --format=%(upstream:short)");
    let upstream = upstream.args([format!("refs/heads/{branch}")]).line()?;
    if upstream.is_empty() {
        let advice = "set one on the server with `git branch --set-upstream-to`";
        return Err(Error::Unsupported(format!("{branch} has no upstream; {advice}")));
    }
    let fetch = repository.git("fetch -q --no-recurse-submodules --upload-pack=git-upload-pack");
    fetch.env("GIT_ALLOW_PROTOCOL", "file:http:https:ssh").inherit(&NETWORK).run()?;

    let behind = repository.git("rev-list HEAD..@{upstream} --").line()?.lines().count();
    if behind == 0 {
        return Ok(format!("{branch} is up to date with {upstream}"));
    }
    if !repository.git("rev-list -1 @{upstream}..HEAD --").line()?.is_empty() {
        let advice = "merge or rebase by hand";
        return Err(Error::Conflict(format!("{branch} and {upstream} both have new commits; {advice}")));
    }
    let incoming = repository.git("diff-tree -r -z --name-only HEAD @{upstream} --").run()?;
    repository.refuse_filtered(&records(&incoming).collect::<Vec<_>>())?;
    repository.git("merge -q --ff-only --no-overwrite-ignore @{upstream}").run()?;
    Ok(format!("{branch} took {} from {upstream}", text::count(behind, "commit")))
}

/// The server's side of a clone or fetch, which can only read. `protocol` is the client's `GIT_PROTOCOL`.
pub fn upload_pack(folder: &Path, protocol: Option<&str>) -> Result<tokio::process::Command> {
    let git_folder = Repository::whole(folder)?.at.git_folder;
    let version = protocol.and_then(|asked| asked.split(':').find(|part| *part == "version=2"));
    let git = Git::new(&git_folder, "upload-pack --strict --timeout=600").args([&git_folder]);
    let git = git.set([("transfer.hideRefs", "refs/stash")]).env("GIT_PROTOCOL", version.unwrap_or_default());
    let mut command = tokio::process::Command::from(git.into_command());
    command.kill_on_drop(true);
    Ok(command)
}
