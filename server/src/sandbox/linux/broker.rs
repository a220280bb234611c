//! Decides the calls that seccomp cannot judge by their numbers: is the target the command's own?
//!
//! A caller could change its memory or its files between our look and the kernel's. So for a file
//! or a socket, the supervisor opens the target once, checks that, and makes the call itself.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::{AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{AtFlags, CWD, Gid, Mode, OFlags, Timespec, Timestamps, Uid};
use rustix::io::Errno;
use rustix::net::SocketAddrUnix;
use rustix::process::{PidfdFlags, PidfdGetfdFlags, getpid, pidfd_getfd, pidfd_open};

use super::kernel::{self, Answer, Call};
use super::processes;
use crate::sandbox::reach::is_within;

pub const SYS_FCHMODAT2: i64 = 452;

/// Their first argument names the receiver.
pub const SIGNALLING: [i64; 5] = [
    libc::SYS_kill,
    libc::SYS_tkill,
    libc::SYS_tgkill,
    libc::SYS_rt_sigqueueinfo,
    libc::SYS_rt_tgsigqueueinfo,
];

/// Container engines often forbid this.
pub fn can_borrow_sockets() -> bool {
    pidfd_open(getpid(), PidfdFlags::empty())
        .and_then(|own| pidfd_getfd(own, 0, PidfdGetfdFlags::empty()))
        .is_ok()
}

pub fn serve(listener: &OwnedFd, writable: &[PathBuf]) {
    std::thread::scope(|scope| {
        while let Some(call) = kernel::next_call(listener) {
            let answer = move || kernel::answer(listener, &call, Request { call, writable }.decide());
            // A connection can take minutes, or wait for another caller.
            if call.number != libc::SYS_connect
                || std::thread::Builder::new().spawn_scoped(scope, answer).is_err()
            {
                answer();
            }
        }
    });
}

struct Request<'a> {
    call: Call,
    writable: &'a [PathBuf],
}

impl Request<'_> {
    fn decide(&self) -> io::Result<Answer> {
        let [a, b, c, d, e, _] = self.call.arguments;
        match self.call.number {
            number if SIGNALLING.contains(&number) => {
                return processes::may_signal(a as i32).map(|()| Answer::Proceed);
            }
            libc::SYS_fcntl => return processes::may_signal(c as i32).map(|()| Answer::Proceed),
            libc::SYS_connect => self.connect(a as i32, b, c as u32)?,
            libc::SYS_fchmod => chmod(&self.own_file(a as i32, 0, 0)?, b)?,
            libc::SYS_fchmodat => chmod(&self.own_file(a as i32, b, 0)?, c)?,
            SYS_FCHMODAT2 => chmod(&self.own_file(a as i32, b, d as i32)?, c)?,
            libc::SYS_fchown => chown(&self.own_file(a as i32, 0, 0)?, b, c)?,
            libc::SYS_fchownat => chown(&self.own_file(a as i32, b, e as i32)?, c, d)?,
            libc::SYS_utimensat => self.set_times(&self.own_file(a as i32, b, d as i32)?, c)?,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chmod => chmod(&self.own_file(AT_FDCWD, a, 0)?, b)?,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_chown => chown(&self.own_file(AT_FDCWD, a, 0)?, b, c)?,
            #[cfg(target_arch = "x86_64")]
            libc::SYS_lchown => chown(&self.own_file(AT_FDCWD, a, AT_SYMLINK_NOFOLLOW)?, b, c)?,
            _ => return Err(Errno::NOSYS.into()),
        }
        Ok(Answer::Done)
    }

    fn connect(&self, socket: i32, address: u64, length: u32) -> io::Result<()> {
        let process = pidfd_open(processes::of_thread(self.call.thread)?, PidfdFlags::empty())?;
        let socket = pidfd_getfd(process, socket, PidfdGetfdFlags::empty())?;
        let address = self.memory(address, size_of::<libc::sockaddr_storage>().min(length as usize))?;
        match address.strip_prefix(&(libc::AF_UNIX as u16).to_ne_bytes()).map(until_nul) {
            None => kernel::connect(&socket, &address),
            // An abstract name does not say whose socket it is.
            Some(path) if path.as_os_str().is_empty() => Err(Errno::PERM.into()),
            Some(path) => {
                let target = self.open_own(AT_FDCWD, path, 0)?;
                Ok(rustix::net::connect(socket, &SocketAddrUnix::new(path_to(&target))?)?)
            }
        }
    }

    fn set_times(&self, file: &OwnedFd, address: u64) -> io::Result<()> {
        let now = Timespec { tv_sec: 0, tv_nsec: rustix::fs::UTIME_NOW };
        let mut times = Timestamps { last_access: now, last_modification: now };
        if address != 0 {
            let given = self.memory(address, 2 * size_of::<Timespec>())?;
            let (&[a, b, c, d], _) = given.as_chunks() else { return Err(Errno::FAULT.into()) };
            let time = |seconds, nanos| Timespec {
                tv_sec: i64::from_ne_bytes(seconds),
                tv_nsec: i64::from_ne_bytes(nanos),
            };
            times = Timestamps { last_access: time(a, b), last_modification: time(c, d) };
        }
        Ok(rustix::fs::utimensat(CWD, path_to(file), &times, AtFlags::empty())?)
    }

    /// The file that a call names by a descriptor and the address of a path, if any.
    fn own_file(&self, from: i32, path: u64, flags: i32) -> io::Result<OwnedFd> {
        let path = if path == 0 { Vec::new() } else { self.memory(path, libc::PATH_MAX as usize)? };
        self.open_own(from, until_nul(&path), flags)
    }

    /// Opens what the path means to the caller, provided that the caller may write there.
    fn open_own(&self, from: i32, path: &Path, flags: i32) -> io::Result<OwnedFd> {
        let caller = PathBuf::from(format!("/proc/{}", self.call.thread));
        let start = if from == AT_FDCWD { caller.join("cwd") } else { caller.join(format!("fd/{from}")) };
        let last_link = if flags & AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
        let (path, last_link) = match path.strip_prefix("/proc/self") {
            Ok(rest) => (caller.join(rest), last_link),
            Err(_) if path.as_os_str().is_empty() => (start, OFlags::empty()),
            Err(_) => (start.join(path), last_link),
        };
        let file = rustix::fs::open(path, OFlags::PATH | OFlags::CLOEXEC | last_link, Mode::empty())?;
        if is_within(&fs::read_link(path_to(&file))?, self.writable) {
            Ok(file)
        } else {
            Err(Errno::ACCESS.into())
        }
    }

    /// Up to `length` bytes: a path may end just before unmapped memory.
    fn memory(&self, address: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let read = File::open(format!("/proc/{}/mem", self.call.thread))?.read_at(&mut bytes, address)?;
        bytes.truncate(read);
        Ok(bytes)
    }
}

fn chmod(file: &OwnedFd, mode: u64) -> io::Result<()> {
    Ok(rustix::fs::chmod(path_to(file), Mode::from_raw_mode(mode as u32))?)
}

fn chown(file: &OwnedFd, user: u64, group: u64) -> io::Result<()> {
    let given = |id: u64| Some(id as u32).filter(|&id| id != u32::MAX);
    Ok(rustix::fs::chown(path_to(file), given(user).map(Uid::from_raw), given(group).map(Gid::from_raw))?)
}

/// Leads to that very file, whatever is renamed meanwhile.
fn path_to(file: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}

fn until_nul(bytes: &[u8]) -> &Path {
    Path::new(OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()))
}
