//! Pipes to other processes.

use std::ffi::CString;
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use super::os_result;

/// Our end of a connection to a child. A read or a write that would have to wait returns
/// `WouldBlock`, so only [`wait_for`] waits.
#[derive(Debug)]
pub struct Pipe(File);

impl Pipe {
    /// Returns a pipe to write to, and the child's end of it.
    pub fn to_child() -> io::Result<(Pipe, Stdio)> {
        let (theirs, ours) = io::pipe()?;
        Pipe::pair(ours.into(), theirs.into())
    }

    /// Returns a pipe to read from, and the child's end of it.
    pub fn from_child() -> io::Result<(Pipe, Stdio)> {
        let (ours, theirs) = io::pipe()?;
        Pipe::pair(ours.into(), theirs.into())
    }

    /// Returns a connection that both ends can read and write, and the child's end of it.
    pub fn two_way() -> io::Result<(Pipe, Stdio)> {
        let (ours, theirs) = UnixStream::pair()?;
        Pipe::pair(ours.into(), theirs.into())
    }

    fn pair(ours: OwnedFd, theirs: OwnedFd) -> io::Result<(Pipe, Stdio)> {
        // SAFETY: this sets a flag on a descriptor that `ours` keeps open.
        os_result(unsafe { libc::fcntl(ours.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) })?;
        Ok((Pipe(ours.into()), theirs.into()))
    }

    /// Reads what has arrived. It returns 0 once the other end has closed.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        (&self.0).read(buffer)
    }

    /// Writes as many of the bytes as there is room for.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        (&self.0).write(bytes)
    }
}

/// Sleeps until one of `readable` has bytes or has closed, `writable` has room, or the time is up.
/// It may also return sooner, so the caller tries its pipes and then waits again.
pub fn wait_for(readable: &[&Pipe], writable: Option<&Pipe>, time: Duration) -> io::Result<()> {
    let watch = |pipe: &Pipe, events| libc::pollfd {
        fd: pipe.0.as_raw_fd(),
        events,
        revents: 0,
    };
    let mut watched = Vec::with_capacity(readable.len() + 1);
    for pipe in readable {
        watched.push(watch(pipe, libc::POLLIN));
    }
    if let Some(pipe) = writable {
        watched.push(watch(pipe, libc::POLLOUT));
    }
    let millis = time.as_micros().div_ceil(1_000);
    let millis = millis.try_into().unwrap_or(libc::c_int::MAX);
    // SAFETY: the pointer and the count are those of one live list.
    match os_result(unsafe { libc::poll(watched.as_mut_ptr(), watched.len() as _, millis) }) {
        Err(error) if error.kind() != ErrorKind::Interrupted => Err(error),
        _ => Ok(()),
    }
}

/// Makes a write to a closed pipe return an error in this thread, instead of raising SIGPIPE.
#[cfg(not(target_vendor = "apple"))]
pub(crate) fn block_sigpipe(_: &Pipe) {
    // SAFETY: the set is plain data, filled in before use, and only this thread's mask changes.
    unsafe {
        let mut signals = std::mem::zeroed();
        libc::sigemptyset(&mut signals);
        libc::sigaddset(&mut signals, libc::SIGPIPE);
        libc::pthread_sigmask(libc::SIG_BLOCK, &signals, std::ptr::null_mut());
    }
}

/// A Mac sends SIGPIPE to the whole process, where any thread may take it. So there a flag is set
/// on the pipe instead. The `libc` crate has no name for that flag.
#[cfg(target_vendor = "apple")]
pub(crate) fn block_sigpipe(pipe: &Pipe) {
    const F_SETNOSIGPIPE: libc::c_int = 73;
    // SAFETY: this sets a flag on a descriptor that `pipe` keeps open.
    unsafe { libc::fcntl(pipe.0.as_raw_fd(), F_SETNOSIGPIPE, 1) };
}

/// A one-way pipe that another process opens as it would a file, at [`NamedPipe::address`].
pub struct NamedPipe(PathBuf);

impl NamedPipe {
    /// Makes the pipe. The last part of `path` must be unique on this machine.
    pub fn create(path: &Path) -> io::Result<NamedPipe> {
        let name = CString::new(path.as_os_str().as_bytes())?;
        // SAFETY: the name ends with a zero, and outlives the call.
        os_result(unsafe { libc::mkfifo(name.as_ptr(), 0o666) })?;
        Ok(NamedPipe(path.into()))
    }

    /// What the other process opens, for the pipe that was created with `path`.
    pub fn address(path: &Path) -> PathBuf {
        path.into()
    }

    /// Waits until another process opens the pipe to write, and returns the end to read from.
    pub fn into_reader(self) -> io::Result<File> {
        File::open(self.0)
    }

    /// Waits until another process opens the pipe to read, and returns the end to write to.
    pub fn into_writer(self) -> io::Result<File> {
        File::options().write(true).open(self.0)
    }
}
