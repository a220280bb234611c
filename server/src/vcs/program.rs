//! Which `git` the server runs. It runs unconfined, so neither it nor what it starts may be the agent's work.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use rustix::fs::{Access, access};

use crate::sandbox::resolve_avoiding;

/// Where git finds `ssh` and `sh`, after its own folder.
const SYSTEM_FOLDERS: [&str; 3] = ["/usr/local/bin", "/usr/bin", "/bin"];

static PROGRAM: OnceLock<PathBuf> = OnceLock::new();

/// The first call holds for the life of the process. With a project's virtual environment active, `PATH`
/// begins in a workspace.
pub fn choose_git(workspaces: &[PathBuf]) -> &'static Path {
    let is_avoided = |step: &Path| workspaces.iter().any(|workspace| step.starts_with(workspace));
    let runs = |path: &PathBuf| path.is_absolute() && path.is_file() && access(path, Access::EXEC_OK).is_ok();
    PROGRAM.get_or_init(|| {
        let folders = env::var_os("PATH").unwrap_or_default();
        let mut programs = env::split_paths(&folders).map(|folder| folder.join("git")).filter(runs);
        programs.find(|git| resolve_avoiding(git, is_avoided).is_some()).unwrap_or_else(|| "git".into())
    })
}

/// By its full path: given a bare name and a new environment, `Command` forks, which halts every thread
/// while memory is copied.
pub fn git() -> Command {
    let program = choose_git(&[]);
    let beside = program.parent().filter(|folder| folder.is_absolute());
    let folders = env::join_paths(beside.into_iter().chain(SYSTEM_FOLDERS.map(Path::new)));
    let mut command = Command::new(program);
    command.env_clear().env("PATH", folders.unwrap_or_default());
    command
}
