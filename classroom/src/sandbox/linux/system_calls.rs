//! Says which system calls each phase may make.

use anyhow::Result;
use grader::compile::launcher::Phase;
use libc::*;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};
use std::collections::BTreeMap;

/// "No such call" is the one refusal that makes the C library fall back from `clone3` to `clone`.
pub const REFUSE: SeccompAction = SeccompAction::Errno(ENOSYS as u32);

/// These are enough to compute, print, use threads and files, and take a backtrace.
#[rustfmt::skip]
const ANSWER_MAY: &[c_long] = &[
    SYS_execve, SYS_exit, SYS_exit_group, SYS_set_tid_address, SYS_set_robust_list, SYS_rseq,
    SYS_brk, SYS_mmap, SYS_mremap, SYS_munmap, SYS_mprotect,
    SYS_read, SYS_readv, SYS_pread64, SYS_write, SYS_writev, SYS_pwrite64, SYS_lseek, SYS_close,
    SYS_sendto, SYS_recvfrom, SYS_pipe2, SYS_dup, SYS_dup3, SYS_ppoll, SYS_fsync, SYS_fdatasync,
    SYS_fstat, SYS_newfstatat, SYS_statx, SYS_readlinkat, SYS_faccessat, SYS_getdents64, SYS_getcwd,
    SYS_rt_sigaction, SYS_rt_sigprocmask, SYS_rt_sigreturn, SYS_sigaltstack, SYS_restart_syscall,
    SYS_futex, SYS_sched_yield, SYS_sched_getaffinity, SYS_nanosleep, SYS_clock_nanosleep,
    SYS_clock_gettime, SYS_gettimeofday, SYS_getrandom, SYS_getpid, SYS_getppid, SYS_gettid,
    // The supervisor sees to it that the signal is for the process itself.
    SYS_tgkill,
];
#[cfg(target_arch = "x86_64")]
const ANSWER_MAY_ON_X86: &[c_long] =
    &[SYS_arch_prctl, SYS_poll, SYS_dup2, SYS_readlink, SYS_access];
#[cfg(not(target_arch = "x86_64"))]
const ANSWER_MAY_ON_X86: &[c_long] = &[];

/// What a whole program needs as well: an async runtime, a database, and a child to talk to.
#[rustfmt::skip]
const PROGRAM_MAY: &[c_long] = &[
    SYS_epoll_create1, SYS_epoll_ctl, SYS_epoll_pwait, SYS_eventfd2, SYS_recvmsg,
    SYS_unlinkat, SYS_ftruncate, SYS_getuid, SYS_geteuid, SYS_wait4, SYS_waitid, SYS_pidfd_open,
    // Where Landlock refuses a new folder, this call can still report that one exists already.
    SYS_mkdirat,
    // The supervisor keeps these inside the program's own process group.
    SYS_kill, SYS_setpgid, SYS_setsid,
];
#[cfg(target_arch = "x86_64")]
const PROGRAM_MAY_ON_X86: &[c_long] = &[SYS_epoll_wait, SYS_unlink, SYS_mkdir];
#[cfg(not(target_arch = "x86_64"))]
const PROGRAM_MAY_ON_X86: &[c_long] = &[];

/// What Python and Node need as well. None of these changes anything outside the process.
#[rustfmt::skip]
const INTERPRETER_MAY: &[c_long] = &[
    SYS_getgid, SYS_getegid, SYS_uname, SYS_sysinfo, SYS_getrusage, SYS_times, SYS_clock_getres,
    SYS_pselect6, SYS_setitimer, SYS_rt_sigtimedwait, SYS_close_range, SYS_chdir,
    SYS_sched_getparam, SYS_sched_getscheduler,
    // With no ports, a program's only sockets are its own pairs. Node's pipes are such pairs.
    SYS_getsockname, SYS_getsockopt, SYS_shutdown,
    // The supervisor answers this one.
    SYS_getpgid,
];
#[cfg(target_arch = "x86_64")]
const INTERPRETER_MAY_ON_X86: &[c_long] = &[
    SYS_stat,
    SYS_lstat,
    SYS_pipe,
    SYS_select,
    SYS_alarm,
    SYS_pause,
    SYS_getpgrp,
];
#[cfg(not(target_arch = "x86_64"))]
const INTERPRETER_MAY_ON_X86: &[c_long] = &[];

/// What a program that has ports needs as well. `network` decides what becomes of the first row.
#[rustfmt::skip]
const WITH_PORTS_MAY: &[c_long] = &[
    SYS_socket, SYS_setsockopt, SYS_bind, SYS_listen, SYS_connect, SYS_sendmsg,
    SYS_accept, SYS_accept4, SYS_getpeername, SYS_timerfd_create, SYS_timerfd_settime,
    // Two copies of a server share a folder of data.
    SYS_renameat, SYS_flock, SYS_pwritev,
];
#[cfg(target_arch = "x86_64")]
const WITH_PORTS_MAY_ON_X86: &[c_long] = &[SYS_rename, SYS_rmdir];
#[cfg(not(target_arch = "x86_64"))]
const WITH_PORTS_MAY_ON_X86: &[c_long] = &[];

// A program that has ports may make these calls too, and `counts` decides them.
#[cfg(target_arch = "x86_64")]
pub const CHANGE_MODE: &[c_long] = &[SYS_fchmod, SYS_fchmodat, SYS_chmod];
#[cfg(target_arch = "x86_64")]
pub const MAKE_ENTRY: &[c_long] = &[SYS_mkdirat, SYS_linkat, SYS_mkdir, SYS_link];
#[cfg(not(target_arch = "x86_64"))]
pub const CHANGE_MODE: &[c_long] = &[SYS_fchmod, SYS_fchmodat];
#[cfg(not(target_arch = "x86_64"))]
pub const MAKE_ENTRY: &[c_long] = &[SYS_mkdirat, SYS_linkat];

/// The compiler and linker run no submitted code, and their needs vary, so this list is of refusals.
#[rustfmt::skip]
const COMPILER_MAY_NOT: &[c_long] = &[
    SYS_socket, SYS_connect, SYS_io_uring_setup, SYS_kill, SYS_tkill, SYS_pidfd_send_signal,
    SYS_ptrace, SYS_process_vm_writev, SYS_setsid, SYS_setpgid, SYS_unshare, SYS_truncate,
];

pub fn for_compiler() -> Result<BpfProgram> {
    filter(
        with_any_arguments(COMPILER_MAY_NOT),
        SeccompAction::Allow,
        REFUSE,
    )
}

pub fn for_running(phase: Phase) -> Result<BpfProgram> {
    filter(while_running(phase)?, REFUSE, SeccompAction::Allow)
}

/// This is safe only under a supervisor that has the questions of both `network` and `counts`.
pub fn for_running_with_ports() -> Result<BpfProgram> {
    let mut rules = while_running(Phase::RunProgram)?;
    let more = [
        WITH_PORTS_MAY,
        WITH_PORTS_MAY_ON_X86,
        CHANGE_MODE,
        MAKE_ENTRY,
    ];
    rules.extend(with_any_arguments(&more.concat()));
    for lock in [F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW] {
        rules
            .entry(SYS_fcntl)
            .or_default()
            .push(masked(1, !0, lock)?);
    }
    // One of the other flags leaves a device file behind.
    rules.insert(
        SYS_renameat2,
        vec![masked(4, !(RENAME_NOREPLACE as c_int), 0)?],
    );
    // A new folder must stay open to its owner.
    rules.insert(SYS_umask, vec![masked(0, 0o700, 0)?]);
    filter(rules, REFUSE, SeccompAction::Allow)
}

fn while_running(phase: Phase) -> Result<Rules> {
    let mut rules = with_any_arguments(&[ANSWER_MAY, ANSWER_MAY_ON_X86].concat());
    // An answer may start threads, but not processes.
    rules.insert(SYS_clone, vec![masked(0, CLONE_THREAD, CLONE_THREAD)?]);
    // It may use its own limits, but not another process's.
    rules.insert(SYS_prlimit64, vec![masked(0, !0, 0)?]);
    // Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
    let opens = [
        masked(2, O_TRUNC, 0)?,
        masked(2, O_ACCMODE, O_WRONLY)?,
        masked(2, O_ACCMODE, O_RDWR)?,
    ];
    rules.insert(SYS_openat, opens.into());
    // `F_SETOWN` is left out, because it aims signals at other processes.
    let controls =
        [F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL].map(|command| masked(1, !0, command));
    rules.insert(SYS_fcntl, controls.into_iter().collect::<Result<_, _>>()?);
    // Allocators need this advice. Other kinds can push shared pages out of memory.
    rules.insert(SYS_madvise, vec![masked(2, !0, MADV_DONTNEED)?]);
    if phase == Phase::RunProgram {
        // An interpreter can load compiled code, so every language has the same rules.
        let more = [
            PROGRAM_MAY,
            PROGRAM_MAY_ON_X86,
            INTERPRETER_MAY,
            INTERPRETER_MAY_ON_X86,
        ];
        rules.extend(with_any_arguments(&more.concat()));
        let mut allow = |call, more: Vec<_>| {
            rules
                .entry(call)
                .or_default()
                .extend(more.into_iter().collect::<Result<Vec<_>, _>>()?);
            anyhow::Ok(())
        };
        let namespaces = CLONE_NEWUSER
            | CLONE_NEWNS
            | CLONE_NEWPID
            | CLONE_NEWNET
            | CLONE_NEWIPC
            | CLONE_NEWUTS
            | CLONE_NEWCGROUP;
        allow(SYS_clone, vec![masked(0, namespaces | CLONE_PARENT, 0)])?;
        allow(
            SYS_fcntl,
            [F_SETFL, F_GETLK, F_SETLK, F_DUPFD]
                .map(|command| masked(1, !0, command))
                .into(),
        )?;
        allow(
            SYS_ioctl,
            [FIONBIO, FIOCLEX, FIONCLEX, FIONREAD]
                .map(|request| masked(1, !0, request as c_int))
                .into(),
        )?;
        // A datagram socket could be aimed at any address, even one of a pair.
        allow(
            SYS_socketpair,
            [SOCK_STREAM, SOCK_SEQPACKET]
                .map(|kind| masked(1, 0xf, kind))
                .into(),
        )?;
    }
    Ok(rules)
}

pub type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Matches a call if the bits of `mask` in one of its arguments have this value.
pub fn masked(argument: u8, mask: c_int, value: c_int) -> Result<SeccompRule, BackendError> {
    let operation = SeccompCmpOp::MaskedEq(u64::from(mask as u32));
    let condition =
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, operation, value as u64)?;
    SeccompRule::new(vec![condition])
}

pub fn with_any_arguments(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

pub fn filter(
    rules: Rules,
    otherwise: SeccompAction,
    on_match: SeccompAction,
) -> Result<BpfProgram> {
    let machine = std::env::consts::ARCH.try_into()?;
    let rest: BpfProgram = SeccompFilter::new(rules, otherwise, on_match, machine)?.try_into()?;
    // Some x86-64 kernels give each call a second number, which a list of refusals would miss.
    const SECOND_NUMBERS: u32 = 0x4000_0000;
    // A jump skips `jf` steps if its test fails. The call's number is at offset 0.
    let step = |code: u32, k, jf| seccompiler::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    let first = vec![
        step(BPF_LD | BPF_W | BPF_ABS, 0, 0),
        step(BPF_JMP | BPF_JGE, SECOND_NUMBERS, 1),
        step(BPF_RET, REFUSE.into(), 0),
    ];
    Ok([first, rest].concat())
}
