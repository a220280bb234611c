//! Confinement on Linux: Landlock for files, seccomp for the rest, and no capabilities.

mod broker;
mod calls;
mod files;
mod kernel;
mod processes;

use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use rustix::net::{
    self, RecvAncillaryBuffer, RecvAncillaryMessage, SendAncillaryBuffer, SendAncillaryMessage,
};
use rustix::process::{self, DumpableBehavior, Pid, Signal};
use rustix::thread::{self, CapabilitySet, CapabilitySets};

#[cfg(test)]
pub use self::broker::can_borrow_sockets;
use self::calls::Filters;
pub use self::processes::kill_descendants;
use super::layers::Abi;
use super::supervisor::Orders;

const NICENESS: i32 = 10;

/// The first version of Landlock that covers each thing.
impl Abi {
    const MOVES: Self = Self(2);
    const TRUNCATION: Self = Self(3);
    const SIGNALS: Self = Self(6);
    const SOCKETS: Self = Self(9);
}

pub fn probe() -> Result<Abi, &'static str> {
    match kernel::landlock_version().map(Abi) {
        Ok(abi) if abi >= Abi::MOVES && calls::are_filterable() => Ok(abi),
        Ok(abi) if abi >= Abi::MOVES => {
            Err("seccomp is missing; use a kernel that has it, on x86-64, ARM64 or RISC-V")
        }
        Err(error) if error.raw_os_error() == Some(libc::EOPNOTSUPP) => {
            Err("Landlock is turned off; add `landlock` to the kernel's `lsm=` boot option")
        }
        _ => Err("Landlock is missing or too old; use Linux 5.19 or later, and let a container call it"),
    }
}

/// This link holds even after an upgrade has replaced the file.
pub fn this_binary() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Starts the shell in a session of its own, confined as ordered. The caller has a single thread.
pub fn spawn(shell: Command, orders: &Arc<Orders>) -> io::Result<Pid> {
    process::set_child_subreaper(Some(process::getpid()))?;
    let Some(abi) = orders.landlock else { return kernel::spawn_after(shell, detach) };
    // The supervisor acts for the shell, so it gives up the same privileges.
    let none = CapabilitySet::empty();
    thread::set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
    thread::set_no_new_privs(true)?;
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;

    let ruleset = files::ruleset(orders, abi).map_err(io::Error::other)?;
    let filters = Filters::new(orders, abi).map_err(io::Error::other)?;
    let (ours, theirs) = UnixStream::pair()?;
    let pid = kernel::spawn_after(shell, move || {
        detach()?;
        ruleset.try_clone()?.restrict_self().map_err(io::Error::other)?;
        filters.install()?.map_or(Ok(()), |listener| send(&theirs, &listener))
    })?;
    if let Some(listener) = receive(&ours)? {
        let orders = Arc::clone(orders);
        std::thread::Builder::new().spawn(move || broker::serve(&listener, &orders.reach.write))?;
    }
    Ok(pid)
}

/// Leaves the server's terminal behind, and any descriptor that it was started with.
fn detach() -> io::Result<()> {
    process::setsid()?;
    process::set_parent_process_death_signal(Some(Signal::KILL))?;
    kernel::close_extra_descriptors_on_exec();
    // A container may forbid this, which is no reason not to run.
    _ = give_way();
    Ok(())
}

/// The server gets the processor first, and when memory runs out the kernel kills the command.
fn give_way() -> io::Result<()> {
    process::nice(NICENESS)?;
    // Only then are a process's files in `/proc` its own. Starting the program would do the same.
    process::set_dumpable_behavior(DumpableBehavior::Dumpable)?;
    std::fs::write("/proc/self/oom_score_adj", "1000")
}

fn send(socket: &UnixStream, descriptor: &OwnedFd) -> io::Result<()> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let descriptors = [descriptor.as_fd()];
    let mut attached = SendAncillaryBuffer::new(&mut space);
    attached.push(SendAncillaryMessage::ScmRights(&descriptors));
    net::sendmsg(socket, &[IoSlice::new(&[0])], &mut attached, net::SendFlags::empty())?;
    Ok(())
}

fn receive(socket: &UnixStream) -> io::Result<Option<OwnedFd>> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
    let mut attached = RecvAncillaryBuffer::new(&mut space);
    net::recvmsg(socket, &mut [IoSliceMut::new(&mut [0])], &mut attached, net::RecvFlags::CMSG_CLOEXEC)?;
    Ok(attached.drain().find_map(|message| match message {
        RecvAncillaryMessage::ScmRights(mut descriptors) => descriptors.next(),
        _ => None,
    }))
}
