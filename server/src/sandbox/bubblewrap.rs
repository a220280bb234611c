//! The optional outer layer: read-only mounts, and processes and devices of a command's own.

use std::fs::File;
use std::os::fd::{AsRawFd, OwnedFd};
use std::path::Path;
use std::process::{Command, Stdio};

use super::reach::Reach;
use super::supervisor;

/// Not `PATH`, which may lead into a workspace: this program runs before any confinement.
const INSTALLED_AT: [&str; 3] =
    ["/usr/bin/bwrap", "/usr/local/bin/bwrap", "/run/current-system/sw/bin/bwrap"];

#[derive(Debug)]
pub struct Bubblewrap {
    program: &'static str,
    /// This very binary, which an upgrade may take from its path. Children inherit the descriptor.
    supervisor: OwnedFd,
}

impl Bubblewrap {
    pub fn probe() -> Result<Self, String> {
        let program = INSTALLED_AT.into_iter().find(|program| Path::new(program).exists());
        let program = program.ok_or("install the bubblewrap package (Linux only)")?;
        let refused = |why: &str| format!("allow {program} to make user namespaces ({})", why.trim());
        let inheritable = File::open("/proc/self/exe").and_then(|binary| Ok(rustix::io::dup(binary)?));
        let bubblewrap =
            Self { program, supervisor: inheritable.map_err(|error| refused(&error.to_string()))? };
        match bubblewrap.supervisor(&Reach::default()).stdin(Stdio::null()).output() {
            Ok(tried) if tried.status.success() => Ok(bubblewrap),
            Ok(tried) => {
                Err(refused(String::from_utf8_lossy(&tried.stderr).lines().next().unwrap_or_default()))
            }
            Err(error) => Err(refused(&error.to_string())),
        }
    }

    /// The supervisor is the first process of its namespace: nothing in there can signal or outlive it.
    pub fn supervisor(&self, reach: &Reach) -> Command {
        let mut command = Command::new(self.program);
        command.env_clear();
        command.args(["--unshare-pid", "--as-pid-1", "--unshare-ipc", "--cap-drop", "ALL"]);
        command.args(["--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"]);
        for path in &reach.write {
            command.arg("--dev-bind").args([path, path]);
        }
        if let Some(git) = &reach.frozen_git {
            command.arg("--ro-bind").args([git, git]);
        }
        for path in &reach.masked {
            command.args(["--ro-bind", "/dev/null"]).arg(path);
        }
        command.arg(format!("/proc/self/fd/{}", self.supervisor.as_raw_fd())).arg(supervisor::FLAG);
        command
    }
}
