//! The calls for Linux and macOS.

use mcp_lab::ipc::harness::Cause;
use rustix::process::{Pid, Resource, Signal, getrlimit, setrlimit};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use std::fs::{self, Permissions};
use std::io::{self, stdin};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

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
    // Each round kills one generation, whose orphans then become our children.
    for _ in 0..100 {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let mut children: Vec<_> = pids.filter(is_child).filter_map(Pid::from_raw).collect();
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

/// Whether something killed the process outright, as the system does when memory runs out.
pub fn was_killed(status: ExitStatus) -> bool {
    status.signal() == Some(Signal::KILL.as_raw())
}

/// Whether a process was ended from outside, or crashed on a mapped file because the disk is full.
pub fn was_stopped(status: ExitStatus) -> bool {
    let signals = [Signal::KILL, Signal::TERM, Signal::BUS].map(Signal::as_raw);
    status.signal().is_some_and(|own| signals.contains(&own))
}

/// Why a harness ended without a word. Here it can report every cause itself.
pub fn unreported_cause(_: ExitStatus) -> Option<Cause> {
    None
}

/// The exit status of a child that has closed its streams, or `None` if it is still running.
pub fn last_status(child: &mut Child) -> Option<ExitStatus> {
    // The signal changes nothing for a process that is ending already.
    let _ = rustix::process::kill_process(Pid::from_child(child), Signal::TERM);
    for _ in 0..1_000 {
        if let Ok(Some(status)) = child.try_wait() {
            return Some(status);
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    None
}

/// Raises the limit on open files, which many systems start at only 256 or 1,024.
pub fn allow_more_open_files() {
    const WANTED: u64 = 10_000;
    let mut limit = getrlimit(Resource::Nofile);
    if limit.current.is_some_and(|current| current < WANTED) {
        limit.current = Some(limit.maximum.map_or(WANTED, |most| most.min(WANTED)));
        let _ = setrlimit(Resource::Nofile, limit);
    }
}

/// Gives `folder` the same owner as `model`. A sandbox may run code as that user.
pub fn copy_owner(model: &Path, folder: &Path) -> io::Result<()> {
    let owner = fs::metadata(model)?.uid();
    if fs::metadata(folder)?.uid() != owner {
        std::os::unix::fs::chown(folder, Some(owner), None)?;
    }
    Ok(())
}

/// Replaces this process with `command`. It returns only if that fails.
pub fn exec(command: &mut Command) -> io::Error {
    command.exec()
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

pub fn symlink(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

pub fn make_executable(file: &Path) -> io::Result<()> {
    fs::set_permissions(file, Permissions::from_mode(0o755))
}

/// A value that changes whenever the file is written or replaced, even if its time is set back.
pub fn file_version(file: &Path) -> Option<(u64, u64, i64, i64)> {
    let file = fs::metadata(file).ok()?;
    Some((file.ino(), file.len(), file.ctime(), file.ctime_nsec()))
}

pub fn free_bytes(folder: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(folder).ok()?;
    // Some shared folders report no size at all.
    (disk.f_blocks > 0).then(|| disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// The terminal's rows and columns, or `None` if the output is not a terminal of a known size.
pub fn screen_size() -> Option<(usize, usize)> {
    let size = termios::tcgetwinsize(io::stdout()).ok()?;
    (size.ws_row > 0 && size.ws_col > 0).then_some((size.ws_row.into(), size.ws_col.into()))
}

/// Until this value is dropped, keys arrive without Enter and are not echoed. Ctrl+C arrives as an
/// ordinary key and does not end the process, so `drop` can always restore the terminal.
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

/// Gives freed memory back to the system. glibc would otherwise keep it for the thread that used
/// it, even after that thread has ended.
pub(crate) fn release_freed_memory() {
    // SAFETY: `malloc_trim` takes the allocator's own locks, and touches only memory that is free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
