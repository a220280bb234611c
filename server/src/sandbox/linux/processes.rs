//! The processes below a supervisor. Orphans fall to it, so none can leave that family.

use std::{fs, io};

use rustix::io::Errno;
use rustix::process::{Pid, Signal, WaitOptions, getpid, kill_process, wait};

/// Kills generation after generation. Only children are signalled: their ids cannot pass to
/// another process until they are reaped here.
pub fn kill_descendants() {
    while let Ok(reaped) = wait(WaitOptions::NOHANG) {
        if reaped.is_none() {
            let children = all().filter(|&process| parent(process) == Some(getpid()));
            if children.filter(|&child| kill_process(child, Signal::KILL).is_ok()).count() == 0 {
                return;
            }
            _ = wait(WaitOptions::empty());
        }
    }
}

/// Whether all that `kill(target, …)` would reach belongs to the command.
pub fn may_signal(target: i32) -> io::Result<()> {
    let receiver = match target {
        0 => return Ok(()),
        -1 => return Err(Errno::PERM.into()),
        1.. => Pid::from_raw(target).filter(|&process| status(process, "Pid:").is_some()),
        // A group stays within a session, and the command has its own: one member speaks for all.
        _ => all()
            .find(|&process| status(process, "NSpgid:").is_some_and(|group| -group.as_raw_pid() == target)),
    };
    let mut ancestors =
        std::iter::successors(parent(receiver.ok_or(Errno::SRCH)?), |&process| parent(process));
    if ancestors.any(|ancestor| ancestor == getpid()) { Ok(()) } else { Err(Errno::PERM.into()) }
}

pub fn of_thread(thread: u32) -> io::Result<Pid> {
    Ok(Pid::from_raw(thread.cast_signed()).and_then(|thread| status(thread, "Tgid:")).ok_or(Errno::SRCH)?)
}

fn all() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

fn parent(process: Pid) -> Option<Pid> {
    status(process, "PPid:")
}

/// A process chooses its own name, which need not be text.
fn status(process: Pid, field: &str) -> Option<Pid> {
    let status = fs::read(format!("/proc/{}/status", process.as_raw_pid())).ok()?;
    let status = String::from_utf8_lossy(&status);
    let value = status.lines().find_map(|line| line.strip_prefix(field))?;
    Pid::from_raw(value.split_whitespace().next()?.parse().ok()?)
}
