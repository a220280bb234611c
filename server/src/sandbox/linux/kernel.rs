//! The few kernel interfaces that no library wraps safely.
#![allow(unsafe_code)]

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, ptr};

use rustix::process::Pid;
use seccompiler::sock_filter;

/// A system call that waits for the supervisor's answer.
#[derive(Clone, Copy)]
pub struct Call {
    id: u64,
    pub thread: u32,
    pub number: i64,
    pub arguments: [u64; 6],
}

pub enum Answer {
    /// The supervisor has made the call.
    Done,
    /// The kernel is to make it.
    Proceed,
}

pub fn landlock_version() -> io::Result<i32> {
    const ASK_VERSION: u32 = 1;
    // SAFETY: with this flag the call reads no memory and creates nothing.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0usize, ASK_VERSION) };
    checked(version as i32)
}

pub fn has_seccomp() -> bool {
    let action = libc::SECCOMP_RET_USER_NOTIF;
    // SAFETY: the call reads one `u32`, which outlives it.
    unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_GET_ACTION_AVAIL, 0, &raw const action) == 0 }
}

/// Runs `prepare` in the child, before the program. Only a supervisor with one thread calls this.
pub fn spawn_after(
    mut command: Command,
    prepare: impl FnMut() -> io::Result<()> + Send + Sync + 'static,
) -> io::Result<Pid> {
    // SAFETY: no other thread can hold a lock at the fork, so the child may run any code.
    unsafe { command.pre_exec(prepare) };
    Ok(Pid::from_child(&command.spawn()?))
}

/// Every kernel that can confine a command has this call.
pub fn close_extra_descriptors_on_exec() {
    // SAFETY: the call takes no pointer, and with this flag it closes nothing yet.
    unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}

/// Installs a filter, and gives the descriptor on which the calls that it holds arrive.
pub fn listen_to(filter: &[sock_filter]) -> io::Result<OwnedFd> {
    let len = filter.len().try_into().map_err(io::Error::other)?;
    let program = libc::sock_fprog { len, filter: filter.as_ptr().cast_mut().cast() };
    // A call that the supervisor is already making must not be restarted by a signal.
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
    // SAFETY: the kernel only reads the program, whose instructions have the C layout.
    let listener =
        unsafe { libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &raw const program) };
    // SAFETY: the descriptor is new, so nothing else owns it.
    checked(listener as i32).map(|listener| unsafe { OwnedFd::from_raw_fd(listener) })
}

pub fn next_call(listener: &OwnedFd) -> Option<Call> {
    loop {
        let data = libc::seccomp_data { nr: 0, arch: 0, instruction_pointer: 0, args: [0; 6] };
        let mut held = libc::seccomp_notif { id: 0, pid: 0, flags: 0, data };
        let mut ready = libc::pollfd { fd: listener.as_raw_fd(), events: libc::POLLIN, revents: 0 };
        // SAFETY: the call writes to one `pollfd`, which outlives it.
        if unsafe { libc::poll(&raw mut ready, 1, -1) } > 0 && ready.revents & libc::POLLHUP != 0 {
            return None;
        }
        // SAFETY: this request writes one `seccomp_notif`, which outlives it.
        match checked(unsafe {
            libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut held)
        }) {
            Ok(_) => {
                return Some(Call {
                    id: held.id,
                    thread: held.pid,
                    number: held.data.nr.into(),
                    arguments: held.data.args,
                });
            }
            Err(error) if matches!(error.raw_os_error(), Some(libc::EINTR | libc::ENOENT)) => {}
            Err(_) => return None,
        }
    }
}

/// A caller that died meanwhile needs no answer.
pub fn answer(listener: &OwnedFd, call: &Call, answer: io::Result<Answer>) {
    let (error, flags) = match answer {
        Ok(Answer::Done) => (0, 0),
        Ok(Answer::Proceed) => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
        Err(error) => (-error.raw_os_error().unwrap_or(libc::EPERM), 0),
    };
    let response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
    // SAFETY: this request reads one `seccomp_notif_resp`, which outlives it.
    unsafe { libc::ioctl(listener.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw const response) };
}

/// Connects to an address of any family, as its caller spelled it.
pub fn connect(socket: &OwnedFd, address: &[u8]) -> io::Result<()> {
    let length = address.len().try_into().map_err(io::Error::other)?;
    // SAFETY: the kernel copies `length` bytes, all of them within `address`.
    checked(unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), length) }).map(drop)
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
