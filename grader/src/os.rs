//! The calls to the operating system that `std` does not offer in a portable form.

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::process::{Pid, Resource, Signal, getrlimit, setrlimit};
use rustix::termios::{self, LocalModes, OptionalActions, SpecialCodeIndex, Termios};
use std::fs::{self, Permissions};
use std::io::{self, stdin};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::Path;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;

pub use std::os::unix::net::UnixStream as Socket;

/// Returns two connected sockets: ours, which never blocks, and one to give to a child.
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
        &mut reads.chain(writes).collect::<Vec<_>>(),
        Timespec::try_from(time).ok().as_ref(),
    );
}

/// Starts `command` in a process group of its own, so that [`kill_group`] can end all of it.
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

/// How many processes the system has killed for lack of memory. Zero on systems that don't say.
pub fn kills_for_memory() -> u64 {
    let counts = fs::read_to_string("/proc/vmstat").unwrap_or_default();
    let count = counts
        .lines()
        .find_map(|line| line.strip_prefix("oom_kill "));
    count.and_then(|count| count.parse().ok()).unwrap_or(0)
}

/// What the scheduler knows of one thread.
#[derive(Clone, Copy, Default)]
pub struct Thread {
    pub id: u32,
    pub running: Duration,
    /// How long it has waited for a processor.
    pub queued: Duration,
    /// How many times it has been given a processor.
    pub turns: u64,
    /// Whether it could run now, and waits only for a processor or for the disk.
    pub is_ready: bool,
}

/// The threads of a process and of its descendants. Empty on systems that don't say.
pub fn threads_of(process: u32) -> Vec<Thread> {
    let mut threads = Vec::new();
    let tasks = fs::read_dir(format!("/proc/{process}/task"));
    for task in tasks.into_iter().flatten().flatten() {
        threads.extend(thread_at(&task.path()));
        let children = fs::read_to_string(task.path().join("children")).unwrap_or_default();
        let children = children.split_whitespace().flat_map(str::parse);
        threads.extend(children.flat_map(threads_of));
    }
    threads
}

fn thread_at(folder: &Path) -> Option<Thread> {
    // The file reads "id (name) state …", and the name may hold any bytes.
    let stat = fs::read(folder.join("stat")).ok()?;
    let stat = String::from_utf8_lossy(&stat);
    let times = fs::read_to_string(folder.join("schedstat")).unwrap_or_default();
    let mut times = times.split_whitespace().flat_map(str::parse);
    Some(Thread {
        id: stat.split(' ').next()?.parse().ok()?,
        running: Duration::from_nanos(times.next()?),
        queued: Duration::from_nanos(times.next()?),
        turns: times.next()?,
        is_ready: stat.rsplit_once(") ")?.1.starts_with(['R', 'D']),
    })
}

/// How long the calling thread has waited for a processor. Zero on systems that don't say.
pub fn own_time_queued() -> Duration {
    let times = fs::read_to_string("/proc/thread-self/schedstat").unwrap_or_default();
    let queued = times.split(' ').nth(1).and_then(|time| time.parse().ok());
    Duration::from_nanos(queued.unwrap_or(0))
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

/// Postpones Ctrl+C, SIGTERM and a closed terminal until this value is dropped, so that a short
/// piece of work always finishes. It covers the calling thread only, so no other may be running.
///
/// To let an interrupt end long work at once, and tidy up after it, use
/// [`mcp_lab::process::with_clean_up_on_interrupt`].
pub struct HeldInterrupts(libc::sigset_t);

pub fn hold_interrupts() -> HeldInterrupts {
    // SAFETY: both sets are plain data that these calls fill in.
    unsafe {
        let mut held = std::mem::zeroed();
        let mut before = std::mem::zeroed();
        libc::sigemptyset(&mut held);
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            libc::sigaddset(&mut held, signal);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, &held, &mut before);
        HeldInterrupts(before)
    }
}

impl Drop for HeldInterrupts {
    fn drop(&mut self) {
        // SAFETY: the set is the one that `hold_interrupts` was given by the system.
        unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, &self.0, std::ptr::null_mut()) };
    }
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

/// The next byte of input, if one comes in time. An error once the input has ended.
pub fn byte_within(time: Duration) -> io::Result<Option<u8>> {
    let input = stdin();
    let mut byte = [0];
    let watched = &mut [PollFd::new(&input, PollFlags::IN)];
    if poll(watched, Timespec::try_from(time).ok().as_ref()).unwrap_or(0) == 0 {
        return Ok(None);
    }
    match rustix::io::read(input.as_fd(), &mut byte)? {
        0 => Err(io::ErrorKind::UnexpectedEof.into()),
        _ => Ok(Some(byte[0])),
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
