//! Every call that this crate makes to the operating system, beyond files and plain processes.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Signal};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use std::fs::{self, Permissions};
use std::io::{self, stdin};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

pub use std::os::unix::net::UnixStream as Socket;

/// Our end, which never blocks, and the child's.
pub fn socket_pair() -> io::Result<(Socket, OwnedFd)> {
    let (ours, theirs) = Socket::pair()?;
    ours.set_nonblocking(true)?;
    Ok((ours, theirs.into()))
}

/// Sleeps until one of `readable` has bytes, `writable` has room, or the time is up.
pub fn wait_for(readable: &[&Socket], writable: Option<&Socket>, time: Duration) {
    let reads = readable
        .iter()
        .map(|socket| PollFd::new(socket, PollFlags::IN));
    let writes = writable
        .iter()
        .map(|socket| PollFd::new(socket, PollFlags::OUT));
    let _ = poll(
        &mut Vec::from_iter(reads.chain(writes)),
        Timespec::try_from(time).ok().as_ref(),
    );
}

/// Starts `command` in a process group of its own, for [`kill_group`].
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Kills a child that has not been waited for, and all that it started.
pub fn kill_group(leader: &Child) {
    let _ = rustix::process::kill_process_group(Pid::from_child(leader), Signal::KILL);
}

/// From now on, a process whose parent ends becomes our child, even if it has left its group.
/// Only Linux has this.
pub fn adopt_orphans() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::set_child_subreaper(Some(rustix::process::getpid()));
}

/// Kills every child that this process still has, and then those that it inherits from them.
pub fn end_children() {
    let is_child = |pid: &i32| {
        let status = fs::read(format!("/proc/{pid}/status")).unwrap_or_default();
        String::from_utf8_lossy(&status).contains(&format!("\nPPid:\t{}\n", std::process::id()))
    };
    // Each round takes one generation.
    for _ in 0..100 {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut children = Vec::from_iter(pids.filter(is_child).filter_map(Pid::from_raw));
        children.retain(|child| rustix::process::kill_process(*child, Signal::KILL).is_ok());
        if children.is_empty() {
            return;
        }
        for child in children {
            let _ = rustix::process::waitpid(Some(child), rustix::process::WaitOptions::empty());
        }
    }
}

/// Makes the harness report the line that is running, and end.
pub fn interrupt(harness: &Child) {
    let _ = rustix::process::kill_process(Pid::from_child(harness), Signal::USR1);
}

/// Of the time below. However busy the machine is, a wait ends.
pub const MAX_TIME_EXCUSED: Duration = Duration::from_secs(30);

/// How long a process has waited for a processor. Zero on systems that don't say.
pub fn time_queued(process: u32) -> Duration {
    let stats = fs::read_to_string(format!("/proc/{process}/schedstat")).ok();
    let nanoseconds = stats.and_then(|stats| stats.split(' ').nth(1)?.parse().ok());
    Duration::from_nanos(nanoseconds.unwrap_or(0))
}

/// Becomes `command`. It returns only if that fails.
pub fn replace_with(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn link_to(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

pub fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o755))
}

/// Changes whenever a file is written or replaced, whatever time it is given.
pub fn edition_of(file: &Path) -> Option<(u64, u64, i64, i64)> {
    let file = fs::metadata(file).ok()?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    // Some shared folders report no size at all.
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// Rows and columns. `None` if the output is not a terminal, or one that doesn't know its size.
pub fn screen_size() -> Option<(usize, usize)> {
    let size = termios::tcgetwinsize(io::stdout()).ok()?;
    (size.ws_row > 0 && size.ws_col > 0).then_some((size.ws_row.into(), size.ws_col.into()))
}

/// While this lives, keys arrive without Enter and are not echoed. Ctrl+C is a key like any other,
/// so that `drop` gets to restore the terminal.
pub struct SingleKeys(Termios);

impl SingleKeys {
    /// `None` if the input is not a terminal.
    pub fn begin() -> Option<SingleKeys> {
        let original = termios::tcgetattr(stdin()).ok()?;
        let mut settings = original.clone();
        settings.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG;
        settings.special_codes[SpecialCodeIndex::VMIN] = 1;
        settings.special_codes[SpecialCodeIndex::VTIME] = 0;
        termios::tcsetattr(stdin(), OptionalActions::Now, &settings).ok()?;
        Some(SingleKeys(original))
    }
}

impl Drop for SingleKeys {
    fn drop(&mut self) {
        let _ = termios::tcsetattr(stdin(), OptionalActions::Now, &self.0);
    }
}

/// The next byte of input, if one comes in time. An error once the input has ended.
pub fn byte_within(time: Duration) -> io::Result<Option<u8>> {
    let (input, mut byte) = (stdin(), [0]);
    let watched = &mut [PollFd::new(&input, PollFlags::IN)];
    if poll(watched, Timespec::try_from(time).ok().as_ref()).unwrap_or(0) == 0 {
        return Ok(None);
    }
    match rustix::io::read(input.as_fd(), &mut byte)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(Some(byte[0])),
    }
}
