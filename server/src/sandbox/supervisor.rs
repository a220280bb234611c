//! The process between the server and a shell or other program, which leaves nothing running.
//!
//! It is this same binary started afresh, so that starting it copies none of the server's memory.
//! Its standard input is a socket to the server. The kernel closes that however the server ends,
//! so a stop, a time-out and a crash all take the same path.

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::Arc;

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, kill_process_group, wait};
use serde::{Deserialize, Serialize};

use super::environment::Environment;
use super::git_controls::GitControls;
use super::layers::Abi;
use super::reach::Reach;
use super::{Exit, platform};

pub const FLAG: &str = "--supervise-command";

#[derive(Default, Serialize, Deserialize)]
pub struct Orders {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    /// The supervisor's own is empty: it starts unconfined, where `LD_LIBRARY_PATH` could lead into a workspace.
    pub environment: Environment,
    pub input: Input,
    pub folder: PathBuf,
    pub network: bool,
    pub reach: Reach,
    pub landlock: Option<Abi>,
    pub in_bubblewrap: bool,
    /// What to put back afterwards.
    pub git: Option<Arc<GitControls>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub enum Input {
    #[default]
    Nothing,
    /// Standard output is a socket, and the program reads from it too.
    Conversation,
}

#[derive(Serialize, Deserialize)]
pub struct Outcome {
    pub exit: Exit,
    pub put_back: Vec<String>,
}

/// Never returns in a process that was started as a supervisor. Call it before any thread starts.
pub fn supervise_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        let supervised = supervise().inspect_err(|error| _ = writeln!(io::stderr(), "\n{error}"));
        std::process::exit(supervised.is_err().into());
    }
}

pub fn command() -> io::Result<Command> {
    let mut command = Command::new(platform::this_binary()?);
    // Under another name, it is spared by whoever kills the server by name.
    command.arg0("supervisor").arg(FLAG).env_clear();
    Ok(command)
}

fn supervise() -> io::Result<()> {
    let Some(orders) = io::stdin().lines().next() else { return Ok(()) };
    let orders: Arc<Orders> = Arc::new(serde_json::from_str(&orders?)?);
    let mut lifeline = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);

    let mut program = Command::new(&orders.program);
    program.args(&orders.arguments).envs(&orders.environment.0).current_dir(&orders.folder);
    program.stdin(match orders.input {
        Input::Nothing => Stdio::null(),
        Input::Conversation => io::stdout().as_fd().try_clone_to_owned()?.into(),
    });
    let child = platform::spawn(program, &orders)
        .map_err(|error| io::Error::other(format!("{} did not start: {error}", orders.program.display())))?;
    let watching = std::thread::Builder::new().spawn(move || {
        _ = io::copy(&mut io::stdin(), &mut io::sink());
        _ = kill_process_group(child, Signal::KILL);
    });
    let exit = watching.and_then(|_| wait_for(child));
    _ = kill_process_group(child, Signal::KILL);
    platform::kill_descendants();

    let put_back = orders.git.as_ref().map(|git| git.put_back(&orders.folder)).transpose()?;
    let outcome = Outcome { exit: exit?, put_back: put_back.unwrap_or_default() };
    lifeline.write_all((serde_json::to_string(&outcome)? + "\n").as_bytes())
}

/// Also reaps the orphans that end meanwhile.
fn wait_for(child: Pid) -> io::Result<Exit> {
    loop {
        match wait(WaitOptions::empty()) {
            Ok(Some((ended, status))) if ended == child => {
                let by_signal = || Exit::Signal(status.terminating_signal().unwrap_or_default());
                return Ok(status.exit_status().map_or_else(by_signal, Exit::Code));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

/// The test harness has a `main` of its own, so there the loader makes the call.
#[cfg(test)]
#[allow(unsafe_code)]
#[used]
// SAFETY: the section holds pointers to C functions, which may ignore their arguments.
#[cfg_attr(target_os = "linux", unsafe(link_section = ".init_array"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
static BEFORE_TESTS: extern "C" fn() = {
    extern "C" fn before_tests() {
        supervise_if_asked();
    }
    before_tests
};
