//! Lets a thread of the grader decide the system calls that a seccomp filter can't decide alone.
//!
//! The kernel pauses the process that makes such a call, and asks that thread. `counts` and
//! `network` say which calls those are, and make the decisions.

use super::checked;
use super::system_calls::{Rules, filter};
use anyhow::Result;
use libc::{c_int, c_long};
use seccompiler::{BpfProgram, SeccompAction};
use std::fs::File;
use std::os::fd::{AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::{io, mem};

pub enum Decision {
    /// The kernel carries out the call. This must never depend on the program's memory, which
    /// another of its threads could change after we had looked.
    Allow,
    /// The call fails with this error number.
    Fail(c_int),
    /// The call returns this value, without being carried out.
    Return(c_int),
}

impl From<io::Error> for Decision {
    fn from(error: io::Error) -> Decision {
        Decision::Fail(error.raw_os_error().unwrap_or(libc::EIO))
    }
}

/// A system call that is waiting for a decision.
pub struct Call<'a> {
    listener: &'a OwnedFd,
    request: libc::seccomp_notif,
}

impl Call<'_> {
    pub fn number(&self) -> c_long {
        self.request.data.nr.into()
    }

    /// The arguments, for a call that takes each of them as an `int`.
    pub fn integers(&self) -> [c_int; 6] {
        self.request.data.args.map(|argument| argument as c_int)
    }

    /// The id of the thread that made the call.
    pub fn thread(&self) -> c_int {
        self.request.pid as c_int
    }

    /// The path of one of the kernel's records of that thread, such as `status`.
    pub fn record(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.thread()).into()
    }

    /// The value on one line of such a record.
    pub fn field(&self, record: &str, label: &str) -> Option<String> {
        let text = std::fs::read_to_string(self.record(record)).ok()?;
        let value = text.lines().find_map(|line| line.strip_prefix(label))?;
        Some(value.trim().into())
    }

    /// Copies the memory that the argument with this index points to.
    pub fn copy_memory(&self, argument: usize, copy: &mut [u8]) -> io::Result<()> {
        File::open(self.record("mem"))?.read_exact_at(copy, self.request.data.args[argument])
    }

    /// Closes the program's `descriptor`, and gives that number to a file of ours.
    pub fn replace(&self, descriptor: c_int, ours: BorrowedFd, flags: c_int) -> io::Result<()> {
        let replacement = libc::seccomp_notif_addfd {
            id: self.request.id,
            flags: libc::SECCOMP_ADDFD_FLAG_SETFD as u32,
            srcfd: ours.as_raw_fd() as u32,
            newfd: descriptor as u32,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        let listener = self.listener.as_raw_fd();
        // SAFETY: the call is given the structure that it expects.
        let returned =
            unsafe { libc::ioctl(listener, libc::SECCOMP_IOCTL_NOTIF_ADDFD, &replacement) };
        checked(returned.into()).map(drop)
    }
}

/// What a new process needs in order to put itself under a supervising thread.
pub struct Supervisor {
    socket: UnixStream,
    filter: BpfProgram,
}

impl Supervisor {
    /// Starts a thread that will `decide` each call that matches `questions`.
    pub fn start(
        questions: Rules,
        mut decide: impl FnMut(&Call) -> Decision + Send + 'static,
    ) -> Result<Supervisor> {
        // seccompiler has no action that asks a supervisor, so another stands in for it.
        let mut filter = filter(questions, SeccompAction::Allow, SeccompAction::Trace(0))?;
        for step in &mut filter {
            if u32::from(step.code) == libc::BPF_RET && step.k == libc::SECCOMP_RET_TRACE {
                step.k = libc::SECCOMP_RET_USER_NOTIF;
            }
        }
        let (ours, socket) = UnixStream::pair()?;
        std::thread::Builder::new().spawn(move || {
            if let Ok(listener) = receive_descriptor(&ours) {
                while answer_one(&listener, &mut decide) {}
            }
        })?;
        Ok(Supervisor { socket, filter })
    }

    /// Installs the filter that makes the kernel ask, and sends the thread the descriptor to listen
    /// on. This runs between `fork` and `exec`.
    pub fn attach(&self) -> io::Result<()> {
        let program = libc::sock_fprog {
            len: self.filter.len() as u16,
            filter: self.filter.as_ptr().cast_mut().cast(),
        };
        // SAFETY: `program` outlives the call, both crates lay out a filter as the kernel does, and
        // the message has room for one descriptor.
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
            checked(libc::sendmsg(self.socket.as_raw_fd(), message, 0) as c_long).map(drop)
        })
    }
}

/// Answers one question from the kernel. Returns false once the process has ended. If this thread
/// stops early, the kernel refuses the calls that it would have asked about.
fn answer_one(listener: &OwnedFd, decide: &mut impl FnMut(&Call) -> Decision) -> bool {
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
            match decide(&Call { listener, request }) {
                Decision::Allow => response.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
                Decision::Fail(error) => response.error = -error,
                Decision::Return(value) => response.val = value.into(),
            }
            libc::ioctl(watched.fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &mut response);
        }
    }
    true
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
