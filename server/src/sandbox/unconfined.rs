//! Systems other than Linux, where a shell gets a process group and no confinement.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use rustix::process::Pid;

use super::layers::Abi;
use super::supervisor::Orders;

pub fn probe() -> Result<Abi, &'static str> {
    Err("only Linux can confine commands; run the server in a Linux container or virtual machine")
}

pub fn this_binary() -> io::Result<PathBuf> {
    std::env::current_exe()
}

pub fn spawn(mut shell: Command, _: &Arc<Orders>) -> io::Result<Pid> {
    Ok(Pid::from_child(&shell.process_group(0).spawn()?))
}

/// A process that left the shell's group cannot be found again here.
pub fn kill_descendants() {}
