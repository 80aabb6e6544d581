//! Applies the limits that a seccomp filter can't, because they need counting or a process's id.
//!
//! When an answer starts a thread or a process, creates a file or sends a signal, the kernel pauses it
//! and asks a thread of ours. `RLIMIT_NPROC` can't do this job: it doesn't apply to root, and it
//! counts all of a user's other programs.

use super::checked;
use libc::{c_int, c_long, sock_filter};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::{fs, io, mem};

const MAX_THREADS: u64 = 64;
/// This many files may be made each time the process starts. The engine
/// limits what all the starts write together.
const MAX_NEW_FILES: usize = 16;

/// A whole program may start this many processes each time it runs. A function may start none.
const MAX_NEW_PROCESSES: usize = 4;

struct Allowance {
    scratch: PathBuf,
    files: usize,
    processes: usize,
}

enum Decision {
    Allow,
    /// The call fails with this error number.
    Fail(c_int),
    /// The call returns this value, without being carried out.
    Return(c_int),
}

/// Returns the socket that the new process must pass to [`attach`].
pub fn start(scratch: &Path) -> io::Result<UnixStream> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut allowance = Allowance {
        scratch: scratch.into(),
        files: count_files(scratch)? + MAX_NEW_FILES,
        processes: MAX_NEW_PROCESSES,
    };
    std::thread::Builder::new().spawn(move || {
        if let Ok(listener) = receive_descriptor(&ours) {
            while answer_one(&listener, &mut allowance) {}
        }
    })?;
    Ok(theirs)
}

/// Answers one question from the kernel. Returns false once the process has ended. If this thread
/// stops early, the kernel refuses the calls that it would have asked about.
fn answer_one(listener: &OwnedFd, allowance: &mut Allowance) -> bool {
    let mut watched = libc::pollfd {
        fd: listener.as_raw_fd(),
        events: libc::POLLIN,
        revents: 0,
    };
    // SAFETY: each call is given the structure that it expects, and all zeroes is a valid one.
    unsafe {
        if libc::poll(&mut watched, 1, -1) == -1 {
            return io::Error::last_os_error().kind() == io::ErrorKind::Interrupted;
        } else if watched.revents & libc::POLLIN == 0 {
            return false;
        }
        let mut request: libc::seccomp_notif = mem::zeroed();
        if libc::ioctl(watched.fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut request) == 0 {
            let mut response = libc::seccomp_notif_resp {
                id: request.id,
                ..mem::zeroed()
            };
            match decide(&request, allowance) {
                Decision::Allow => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
                Decision::Fail(error) => response.error = -error,
                Decision::Return(value) => response.val = value.into(),
            }
            libc::ioctl(watched.fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
        }
    }
    true
}

/// This reads only registers and the kernel's own records, since the answer could change its memory
/// after we had looked.
fn decide(request: &libc::seccomp_notif, allowance: &mut Allowance) -> Decision {
    let status = |field: &str| -> Option<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", request.pid)).ok()?;
        status
            .lines()
            .find_map(|line| line.strip_prefix(field)?.trim().parse().ok())
    };
    let (allowed, error) = match c_long::from(request.data.nr) {
        libc::SYS_clone if request.data.args[0] & libc::CLONE_THREAD as u64 == 0 => {
            let left = allowance.processes.checked_sub(1);
            allowance.processes = left.unwrap_or(0);
            (left.is_some(), libc::EAGAIN)
        }
        // These calls seem to succeed, but every child stays in the group that the grader will kill.
        libc::SYS_setpgid | libc::SYS_setsid => return Decision::Return(0),
        libc::SYS_getpgid if request.data.args[0] as c_int == 0 => return Decision::Allow,
        libc::SYS_kill | libc::SYS_getpgid => return about_own_group(request),
        libc::SYS_clone => (
            status("Threads:").is_some_and(|threads| threads < MAX_THREADS),
            libc::EAGAIN,
        ),
        libc::SYS_tgkill => (status("Tgid:") == Some(request.data.args[0]), libc::EPERM),
        // The call creates a file. The error is not "no space left", which would be taken for a fault
        // of the machine.
        _ => match count_files(&allowance.scratch) {
            Ok(files) => (files < allowance.files, libc::EPERM),
            Err(error) => (false, error.raw_os_error().unwrap_or(libc::EIO)),
        },
    };
    if allowed {
        Decision::Allow
    } else {
        Decision::Fail(error)
    }
}

/// A program can also write in the folders of its own source files.
fn count_files(folder: &Path) -> io::Result<usize> {
    let mut count = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        count += match entry.file_type() {
            Ok(kind) if kind.is_dir() => count_files(&entry.path())?,
            _ => 1,
        };
    }
    Ok(count)
}

/// Carries out `kill` or `getpgid` on the program's behalf, if the target is in its own process group.
/// No child really leads a group. But each seems to, and a signal to its group goes to that child.
fn about_own_group(request: &libc::seccomp_notif) -> Decision {
    let [target, signal, ..] = request.data.args.map(|argument| argument as c_int);
    let target = target.saturating_abs();
    // SAFETY: these calls take integers, and touch no memory.
    let returned = unsafe {
        let group = libc::getpgid(request.pid as c_int);
        // If the program were in the grader's own group, this would let it signal the grader.
        let is_own =
            group > 0 && group != libc::getpgrp() && target > 1 && libc::getpgid(target) == group;
        match c_long::from(request.data.nr) {
            libc::SYS_getpgid => is_own.then_some(target),
            _ => (is_own && libc::kill(target, signal) == 0).then_some(0),
        }
    };
    returned.map_or(Decision::Fail(libc::ESRCH), Decision::Return)
}

/// Installs the filter that makes the kernel ask, and sends the supervisor the descriptor to listen
/// on. It runs between `fork` and `exec`. The main filter checks the processor's architecture.
pub fn attach(supervisor: &UnixStream) -> io::Result<()> {
    use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W};
    const NUMBER_AT: u32 = 0;
    const THIRD_ARGUMENT_AT: u32 = 32;
    // A jump skips `jt` steps if its test holds, and `jf` if not.
    let step = |code: u32, k: u32, jt, jf| sock_filter {
        code: code as u16,
        jt,
        jf,
        k,
    };
    let mut steps = [
        step(BPF_LD | BPF_W | BPF_ABS, NUMBER_AT, 0, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_getpgid as u32, 8, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_kill as u32, 7, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_setpgid as u32, 6, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_setsid as u32, 5, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_clone as u32, 4, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_tgkill as u32, 3, 0),
        step(BPF_JMP | BPF_JEQ, libc::SYS_openat as u32, 0, 3),
        step(BPF_LD | BPF_W | BPF_ABS, THIRD_ARGUMENT_AT, 0, 0),
        step(
            BPF_JMP | BPF_JSET,
            (libc::O_CREAT | (libc::O_TMPFILE & !libc::O_DIRECTORY)) as u32,
            0,
            1,
        ),
        step(BPF_RET, libc::SECCOMP_RET_USER_NOTIF, 0, 0),
        step(BPF_RET, libc::SECCOMP_RET_ALLOW, 0, 0),
    ];
    let program = libc::sock_fprog {
        len: steps.len() as u16,
        filter: steps.as_mut_ptr(),
    };
    // SAFETY: `program` outlives the call, and the message has room for one descriptor.
    with_message(|message| unsafe {
        let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER;
        let listener = checked(libc::syscall(
            libc::SYS_seccomp,
            libc::SECCOMP_SET_MODE_FILTER,
            flags,
            &program,
        ))?;
        let header = libc::CMSG_FIRSTHDR(message);
        (*header).cmsg_level = libc::SOL_SOCKET;
        (*header).cmsg_type = libc::SCM_RIGHTS;
        (*header).cmsg_len = libc::CMSG_LEN(size_of::<c_int>() as u32) as _;
        libc::CMSG_DATA(header)
            .cast::<c_int>()
            .write(listener as c_int);
        checked(libc::sendmsg(supervisor.as_raw_fd(), message, 0) as c_long).map(drop)
    })
}

fn receive_descriptor(socket: &UnixStream) -> io::Result<OwnedFd> {
    // SAFETY: only `attach` writes to this socket, so a header holds one new descriptor.
    with_message(|message| unsafe {
        checked(libc::recvmsg(socket.as_raw_fd(), message, libc::MSG_CMSG_CLOEXEC) as c_long)?;
        let header = libc::CMSG_FIRSTHDR(message)
            .as_ref()
            .ok_or(io::ErrorKind::UnexpectedEof)?;
        Ok(OwnedFd::from_raw_fd(
            libc::CMSG_DATA(header).cast::<c_int>().read(),
        ))
    })
}

/// A message of one byte, with room for one descriptor beside it.
fn with_message<T>(exchange: impl FnOnce(&mut libc::msghdr) -> T) -> T {
    let mut byte = 0_u8;
    let mut room = [0_u64; 3];
    let mut data = libc::iovec {
        iov_base: (&raw mut byte).cast(),
        iov_len: 1,
    };
    // SAFETY: all zeroes is an empty message.
    let mut message: libc::msghdr = unsafe { mem::zeroed() };
    message.msg_iov = &mut data;
    message.msg_iovlen = 1;
    message.msg_control = room.as_mut_ptr().cast();
    message.msg_controllen = size_of_val(&room) as _;
    exchange(&mut message)
}
