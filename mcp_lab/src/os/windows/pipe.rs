//! Pipes to other processes. Windows cannot wait for several ordinary pipes at once, so we poll.

use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind, Read, Write};
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, FromRawHandle};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::ptr::{null, null_mut};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{ERROR_NO_DATA, ERROR_PIPE_CONNECTED, INVALID_HANDLE_VALUE};
use windows_sys::Win32::Storage::FileSystem::{FILE_FLAG_FIRST_PIPE_INSTANCE, PIPE_ACCESS_DUPLEX};
use windows_sys::Win32::System::Pipes::{
    ConnectNamedPipe, CreateNamedPipeW, PIPE_NOWAIT, PIPE_REJECT_REMOTE_CLIENTS, PIPE_WAIT,
    PeekNamedPipe,
};

use super::{os_result, pause};

/// A pipe holds as much as one on Linux does.
const CAPACITY_BYTES: u32 = 1 << 16;
/// A pipe that never waits takes nothing of a write that does not fit, so writes are kept small.
const PIECE_BYTES: usize = 1 << 13;

/// Our end of a connection to a child. A read or a write that would have to wait returns
/// `WouldBlock`, so only [`wait_for`] waits.
#[derive(Debug)]
pub struct Pipe(File);

impl Pipe {
    /// Returns a pipe to write to, and the child's end of it.
    pub fn to_child() -> io::Result<(Pipe, Stdio)> {
        Pipe::two_way()
    }

    /// Returns a pipe to read from, and the child's end of it.
    pub fn from_child() -> io::Result<(Pipe, Stdio)> {
        Pipe::two_way()
    }

    /// Returns a connection that both ends can read and write, and the child's end of it.
    pub fn two_way() -> io::Result<(Pipe, Stdio)> {
        let name = format!("{:016x}", RandomState::new().hash_one(std::process::id()));
        let address = NamedPipe::address(name.as_ref());
        let ours = create(&address, PIPE_NOWAIT)?;
        let theirs = File::options().read(true).write(true).open(address)?;
        Ok((Pipe(ours), theirs.into()))
    }

    /// Reads what has arrived. It returns 0 once the other end has closed.
    pub fn read(&self, buffer: &mut [u8]) -> io::Result<usize> {
        // `std` would take an empty pipe for a closed one.
        if self.is_readable() {
            (&self.0).read(buffer)
        } else {
            Err(ErrorKind::WouldBlock.into())
        }
    }

    /// Writes as many of the bytes as there is room for.
    pub fn write(&self, bytes: &[u8]) -> io::Result<usize> {
        let mut written = 0;
        for piece in bytes.chunks(PIECE_BYTES) {
            let count = (&self.0).write(piece)?;
            written += count;
            if count < piece.len() {
                break;
            }
        }
        match written {
            0 => Err(ErrorKind::WouldBlock.into()),
            _ => Ok(written),
        }
    }

    /// Whether bytes have arrived, or the other end has closed.
    fn is_readable(&self) -> bool {
        let pipe = self.0.as_raw_handle();
        let mut waiting = 0;
        // SAFETY: the handle is open, and the one pointer that is given is to a live number.
        let peeked =
            unsafe { PeekNamedPipe(pipe, null_mut(), 0, null_mut(), &mut waiting, null_mut()) };
        peeked == 0 || waiting > 0
    }
}

/// Sleeps until one of `readable` has bytes or has closed, `writable` has room, or the time is up.
/// It may also return sooner, so the caller tries its pipes and then waits again.
pub fn wait_for(readable: &[&Pipe], writable: Option<&Pipe>, time: Duration) -> io::Result<()> {
    // Only a write can tell whether there is room, so the caller is soon sent to try one.
    let time = writable.map_or(time, |_| time.min(Duration::from_micros(500)));
    let began = Instant::now();
    while !readable.iter().any(|pipe| pipe.is_readable()) && began.elapsed() < time {
        pause(began);
    }
    Ok(())
}

/// Windows has no SIGPIPE. A write to a closed pipe always returns an error.
pub(crate) fn block_sigpipe(_: &Pipe) {}

/// A one-way pipe that another process opens as it would a file, at [`NamedPipe::address`].
pub struct NamedPipe(pub(super) File);

impl NamedPipe {
    /// Makes the pipe. The last part of `path` must be unique on this machine.
    pub fn create(path: &Path) -> io::Result<NamedPipe> {
        create(&NamedPipe::address(path), PIPE_WAIT).map(NamedPipe)
    }

    /// What the other process opens, for the pipe that was created with `path`.
    pub fn address(path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().display();
        format!(r"\\.\pipe\mcp-lab-{name}").into()
    }

    /// Waits until another process opens the pipe to write, and returns the end to read from.
    pub fn into_reader(self) -> io::Result<File> {
        // These two errors mean that the other process was there first.
        let was_first = [ERROR_PIPE_CONNECTED, ERROR_NO_DATA].map(|code| Some(code as i32));
        // SAFETY: the handle is open, and is not for overlapped use.
        match os_result(unsafe { ConnectNamedPipe(self.0.as_raw_handle(), null_mut()) }) {
            Err(error) if !was_first.contains(&error.raw_os_error()) => Err(error),
            _ => Ok(self.0),
        }
    }

    /// Waits until another process opens the pipe to read, and returns the end to write to.
    pub fn into_writer(self) -> io::Result<File> {
        self.into_reader()
    }
}

/// Makes a pipe that one process of this machine can open. It fails if the address is taken.
fn create(address: &Path, waiting: u32) -> io::Result<File> {
    let name: Vec<u16> = address.as_os_str().encode_wide().chain([0]).collect();
    let access = PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE;
    let mode = waiting | PIPE_REJECT_REMOTE_CLIENTS;
    let size = CAPACITY_BYTES;
    // SAFETY: the name ends with a zero, and nothing else owns the handle that is returned.
    unsafe {
        match CreateNamedPipeW(name.as_ptr(), access, mode, 1, size, size, 0, null()) {
            INVALID_HANDLE_VALUE => Err(io::Error::last_os_error()),
            pipe => Ok(File::from_raw_handle(pipe)),
        }
    }
}
