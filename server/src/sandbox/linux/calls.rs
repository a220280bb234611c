//! The system calls that a command is refused, and those that its supervisor decides.
//!
//! Each rule closes what this kernel's Landlock, and bubblewrap if present, leave open.

use std::collections::BTreeMap;
use std::io;
use std::os::fd::OwnedFd;

use seccompiler::SeccompCmpOp::{self, Eq, MaskedEq, Ne};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule,
    TargetArch, sock_filter,
};

use super::{broker, kernel};
use crate::sandbox::layers::Abi;
use crate::sandbox::supervisor::Orders;

// Newer than the `libc` crate's tables, or missing from them.
const SYS_SETXATTRAT: i64 = 463;
const SYS_REMOVEXATTRAT: i64 = 466;
const SYS_FILE_SETATTR: i64 = 469;
const FS_IOC_FSSETXATTR: i32 = 0x401c_5820;
const FS_IOC_ENABLE_VERITY: i32 = 0x4080_6685;
const F_SETOWN_EX: i32 = 15;
const FIOSETOWN: i32 = 0x8901;
const SIOCSPGRP: i32 = 0x8902;

/// An argument's position, and what its low half is compared with.
type Test = (u8, SeccompCmpOp, i32);

/// Calls, each matched when all of its tests hold.
#[derive(Default)]
struct Calls(Vec<(i64, Vec<Test>)>);

pub struct Filters {
    refusals: [BpfProgram; 2],
    brokered: Option<BpfProgram>,
}

#[derive(Default)]
struct Rules {
    denied: Calls,
    /// Programs fall back to another way when told that the system has no such thing.
    unsupported: Calls,
    brokered: Calls,
}

pub fn are_filterable() -> bool {
    TargetArch::try_from(std::env::consts::ARCH).is_ok() && kernel::has_seccomp()
}

impl Filters {
    pub fn new(orders: &Orders, abi: Abi) -> Result<Self, BackendError> {
        let mut rules = Rules::default();
        rules.close_side_doors();
        rules.limit_network(orders.network);
        if abi < Abi::SOCKETS {
            rules.guard_unix_sockets();
        }
        if !orders.in_bubblewrap {
            rules.guard_attributes();
            if abi < Abi::SIGNALS {
                rules.guard_signals();
            }
            if abi < Abi::TRUNCATION {
                rules.guard_truncation();
            }
        }
        let failing = |errno: i32| libc::SECCOMP_RET_ERRNO | errno.cast_unsigned();
        let refusals =
            [rules.denied.compile(failing(libc::EPERM))?, rules.unsupported.compile(failing(libc::ENOTSUP))?];
        let brokered = Some(rules.brokered).filter(|calls| !calls.0.is_empty());
        Ok(Self {
            refusals,
            brokered: brokered.map(|calls| calls.compile(libc::SECCOMP_RET_USER_NOTIF)).transpose()?,
        })
    }

    /// Gives the descriptor on which brokered calls arrive, if there are any.
    pub fn install(&self) -> io::Result<Option<OwnedFd>> {
        for refusal in &self.refusals {
            seccompiler::apply_filter(refusal).map_err(io::Error::other)?;
        }
        self.brokered.as_deref().map(kernel::listen_to).transpose()
    }
}

impl Rules {
    fn close_side_doors(&mut self) {
        // A ring's operations pass no filter, and keyrings hold credentials.
        self.unsupported.all(&[
            libc::SYS_io_uring_setup,
            libc::SYS_keyctl,
            libc::SYS_add_key,
            libc::SYS_request_key,
        ]);
        // Lowering another process's limits is as good as killing it.
        self.denied.when(libc::SYS_prlimit64, [(0, Ne, 0), (2, Ne, 0)]);
    }

    fn limit_network(&mut self, network: bool) {
        let internet = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].into_iter().filter(|_| network);
        self.denied.when(libc::SYS_socket, internet.chain([libc::AF_UNIX]).map(|family| (0, Ne, family)));
    }

    fn guard_unix_sockets(&mut self) {
        // A datagram names its receiver without connecting.
        for call in [libc::SYS_socket, libc::SYS_socketpair] {
            for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
                self.denied.when(call, [(0, Eq, libc::AF_UNIX), (1, MaskedEq(0xf), kind)]);
            }
        }
        if broker::can_borrow_sockets() {
            self.brokered.all(&[libc::SYS_connect]);
        } else {
            self.denied.when(libc::SYS_socket, [(0, Eq, libc::AF_UNIX)]);
        }
    }

    fn guard_attributes(&mut self) {
        self.brokered.all(&[libc::SYS_fchmod, libc::SYS_fchmodat, broker::SYS_FCHMODAT2]);
        self.brokered.all(&[libc::SYS_fchown, libc::SYS_fchownat, libc::SYS_utimensat]);
        self.unsupported.all(&[libc::SYS_setxattr, libc::SYS_lsetxattr, libc::SYS_fsetxattr, SYS_SETXATTRAT]);
        self.unsupported.all(&[libc::SYS_removexattr, libc::SYS_lremovexattr, libc::SYS_fremovexattr]);
        self.unsupported.all(&[SYS_REMOVEXATTRAT, SYS_FILE_SETATTR]);
        for request in [libc::FS_IOC_SETFLAGS as i32, FS_IOC_FSSETXATTR, FS_IOC_ENABLE_VERITY] {
            self.unsupported.when(libc::SYS_ioctl, [(1, Eq, request)]);
        }
        #[cfg(target_arch = "x86_64")]
        {
            self.brokered.all(&[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown]);
            self.denied.all(&[libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat]);
        }
    }

    fn guard_signals(&mut self) {
        self.brokered.all(&broker::SIGNALLING);
        self.brokered.when(libc::SYS_fcntl, [(1, Eq, libc::F_SETOWN)]);
        self.unsupported.all(&[libc::SYS_pidfd_send_signal]);
        self.denied.when(libc::SYS_fcntl, [(1, Eq, F_SETOWN_EX)]);
        for request in [FIOSETOWN, SIOCSPGRP] {
            self.denied.when(libc::SYS_ioctl, [(1, Eq, request)]);
        }
    }

    fn guard_truncation(&mut self) {
        self.denied.all(&[libc::SYS_truncate, libc::SYS_openat2]);
        // With either of these access modes, Landlock sees no write.
        for mode in [libc::O_RDONLY, libc::O_ACCMODE] {
            let mask = MaskedEq((libc::O_ACCMODE | libc::O_TRUNC).cast_unsigned().into());
            self.denied.when(libc::SYS_openat, [(2, mask.clone(), mode | libc::O_TRUNC)]);
            #[cfg(target_arch = "x86_64")]
            self.denied.when(libc::SYS_open, [(1, mask, mode | libc::O_TRUNC)]);
        }
    }
}

impl Calls {
    fn all(&mut self, calls: &[i64]) {
        self.0.extend(calls.iter().map(|&call| (call, Vec::new())));
    }

    fn when(&mut self, call: i64, tests: impl IntoIterator<Item = Test>) {
        self.0.push((call, tests.into_iter().collect()));
    }

    fn compile(self, verdict: u32) -> Result<BpfProgram, BackendError> {
        let mut rules = BTreeMap::<i64, Vec<SeccompRule>>::new();
        for (call, tests) in self.0 {
            let conditions = tests.into_iter().map(|(position, comparison, value)| {
                SeccompCondition::new(
                    position,
                    SeccompCmpArgLen::Dword,
                    comparison,
                    value.cast_unsigned().into(),
                )
            });
            let conditions = conditions.collect::<Result<Vec<_>, _>>()?;
            let rule = (!conditions.is_empty()).then(|| SeccompRule::new(conditions)).transpose()?;
            rules.entry(call).or_default().extend(rule);
        }
        // seccompiler has no verdict for asking a supervisor, so ours replaces a stand-in.
        let arch = std::env::consts::ARCH.try_into()?;
        let mut program: BpfProgram =
            SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Trap, arch)?.try_into()?;
        let stand_in = instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_TRAP);
        program.iter_mut().filter(|step| **step == stand_in).for_each(|step| step.k = verdict);
        Ok(REFUSE_X32.into_iter().chain(program).collect())
    }
}

/// x32 has every call again under a higher number, and passes for x86-64.
const REFUSE_X32: [sock_filter; 3] = [
    instruction(libc::BPF_LD | libc::BPF_ABS, 0, 0),
    instruction(libc::BPF_JMP | libc::BPF_JGE, 1, 0x4000_0000),
    instruction(libc::BPF_RET, 0, libc::SECCOMP_RET_ERRNO | libc::ENOSYS.cast_unsigned()),
];

const fn instruction(code: u32, skip_if_false: u8, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: skip_if_false, k }
}
