//! The calls that this crate makes to the operating system, for pipes, signals and process groups.
//!
//! It uses `libc` directly. A safe wrapper such as `rustix` would take longer to compile, and the
//! kernel compiles this crate before a learner's first cell runs.

use std::io::{self, ErrorKind, PipeWriter, Read, Write};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};
use std::sync::RwLock;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Instant;

/// The thread that handles an interrupt locks this for writing, and never unlocks it.
static INTERRUPTED: RwLock<()> = RwLock::new(());

#[derive(Clone, Copy)]
pub enum Readiness {
    Read,
    Write,
}

#[derive(Clone, Copy)]
pub enum Signal {
    Terminate,
    Kill,
}

/// Sleeps until the pipe is ready, or its other end closes. It returns false if the deadline comes
/// first.
pub fn wait_until(ready: Readiness, pipe: &impl AsRawFd, deadline: Instant) -> io::Result<bool> {
    let mut watched = libc::pollfd {
        fd: pipe.as_raw_fd(),
        events: match ready {
            Readiness::Read => libc::POLLIN,
            Readiness::Write => libc::POLLOUT,
        },
        revents: 0,
    };
    // The clock comes first, so that a child which is always ready can't outrun the deadline.
    while let Some(left) = deadline.checked_duration_since(Instant::now()) {
        let millis = (left.as_millis() + 1)
            .try_into()
            .unwrap_or(libc::c_int::MAX);
        // SAFETY: the pointer is to one live pollfd, and the count says one.
        match os_result(unsafe { libc::poll(&mut watched, 1, millis) }) {
            Ok(1..) => return Ok(true),
            Err(error) if error.kind() != ErrorKind::Interrupted => return Err(error),
            _ => {}
        }
    }
    Ok(false)
}

/// Makes reads and writes on our end return at once, so that only [`wait_until`] waits.
pub fn never_block(pipe: &impl AsRawFd) -> io::Result<()> {
    // SAFETY: this sets a flag on a descriptor that `pipe` keeps open.
    os_result(unsafe { libc::fcntl(pipe.as_raw_fd(), libc::F_SETFL, libc::O_NONBLOCK) }).map(drop)
}

/// Makes a write to a closed pipe return an error in this thread, instead of raising SIGPIPE.
#[cfg(not(target_vendor = "apple"))]
pub fn block_sigpipe(_: &PipeWriter) {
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
pub fn block_sigpipe(pipe: &PipeWriter) {
    const F_SETNOSIGPIPE: libc::c_int = 73;
    // SAFETY: this sets a flag on a descriptor that `pipe` keeps open.
    unsafe { libc::fcntl(pipe.as_raw_fd(), F_SETNOSIGPIPE, 1) };
}

fn os_result(returned: libc::c_int) -> io::Result<libc::c_int> {
    match returned {
        -1 => Err(io::Error::last_os_error()),
        value => Ok(value),
    }
}

/// Starts `command` as the leader of a new process group, with a watchdog for that group.
pub fn spawn_group(mut command: Command) -> io::Result<(Child, Watchdog)> {
    // A child that started during the clean-up after an interrupt would be missed by it.
    let _not_interrupted = INTERRUPTED.read();
    let (watchdog, mut lifeline) = Watchdog::start()?;
    // The child reports its own id before it runs the program, so it is never unwatched.
    // SAFETY: between fork and exec this only calls getpid and write, and allocates nothing.
    unsafe { command.pre_exec(move || writeln!(lifeline, "{}", process::id())) };
    Ok((command.process_group(0).spawn()?, watchdog))
}

/// Runs `work`. From now on, Ctrl+C, SIGTERM and a closed terminal call `clean_up` before they end
/// this process. After such a signal this function does not return, so that nobody acts on work
/// that was cut short.
pub fn with_clean_up_on_interrupt<T>(clean_up: fn(), work: impl FnOnce() -> T) -> io::Result<T> {
    static SIGNAL_PIPE: AtomicI32 = AtomicI32::new(-1);
    // A handler may do very little, so it only passes the signal's number on to a thread.
    extern "C" fn pass_on(signal: libc::c_int) {
        let pipe = SIGNAL_PIPE.load(Ordering::SeqCst);
        let number = [signal as u8];
        // SAFETY: write is allowed in a handler, and the pipe is never closed.
        unsafe { libc::write(pipe, number.as_ptr().cast(), 1) };
    }

    let (mut signals, writer) = io::pipe()?;
    SIGNAL_PIPE.store(writer.into_raw_fd(), Ordering::SeqCst);
    std::thread::Builder::new().spawn(move || {
        let mut number = [0];
        if signals.read_exact(&mut number).is_ok() {
            let _interrupted = INTERRUPTED.write();
            clean_up();
            // SAFETY: these take integers. With its default action back, the signal ends us.
            unsafe {
                libc::signal(number[0].into(), libc::SIG_DFL);
                libc::raise(number[0].into());
            }
        }
    })?;
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        // SAFETY: the handler does only what a handler may. A signal that was ignored, as under
        // `nohup`, stays ignored.
        unsafe {
            if libc::signal(signal, libc::SIG_IGN) != libc::SIG_IGN {
                libc::signal(signal, pass_on as *const () as libc::sighandler_t);
            }
        }
    }
    let outcome = work();
    drop(INTERRUPTED.read());
    Ok(outcome)
}

pub fn signal_group(group: u32, signal: Signal) {
    match signal {
        Signal::Terminate => send_to_group(group, libc::SIGTERM),
        Signal::Kill => send_to_group(group, libc::SIGKILL),
    };
}

/// Sends a signal to a process group, and returns whether the group has any member. Signal 0 sends
/// nothing, and only asks that question.
fn send_to_group(group: u32, signal: libc::c_int) -> bool {
    // SAFETY: killpg takes two integers and touches no memory.
    unsafe { libc::killpg(group.cast_signed(), signal) == 0 }
}

pub fn has_running_member(group: u32) -> bool {
    // On Linux a signal is also delivered to zombies, and in a container nobody may ever collect
    // those.
    #[cfg(target_os = "linux")]
    if let (true, Ok(entries)) = (send_to_group(group, 0), std::fs::read_dir("/proc")) {
        return entries
            .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
            .any(|pid| group_if_running(pid) == Some(group));
    }
    send_to_group(group, 0)
}

/// Ends a process group if our own process is killed.
///
/// A killed program runs no `Drop`, but the system still closes its pipes. The watchdog is a shell
/// that reads from one of our pipes, and kills the group when that pipe closes.
#[derive(Debug)]
pub struct Watchdog {
    shell: Child,
    _lifeline: PipeWriter,
}

impl Watchdog {
    const SCRIPT: &str =
        r#"trap '' HUP INT TERM; read group || exit; read nothing; kill -s KILL -- "-$group""#;

    /// Starts the watchdog, and returns it with the pipe on which it expects the group's id.
    fn start() -> io::Result<(Self, PipeWriter)> {
        let (its_stdin, lifeline) = io::pipe()?;
        let copy = lifeline.try_clone()?;
        let shell = Command::new("/bin/sh")
            .args(["-c", Self::SCRIPT])
            .stdin(its_stdin)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // The watchdog gets a group of its own, so that whatever kills our group spares it.
            .process_group(0)
            .spawn()?;
        Ok((
            Self {
                shell,
                _lifeline: lifeline,
            },
            copy,
        ))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // These fail only if the shell has gone already.
        let _ = self.shell.kill();
        let _ = self.shell.wait();
    }
}

/// Whether a process exists and has not ended. A zombie, which has ended but whose parent has not
/// yet collected its exit status, is not running.
pub fn is_running(pid: u32) -> bool {
    group_if_running(pid).is_some()
}

#[cfg(target_os = "linux")]
fn group_if_running(pid: u32) -> Option<u32> {
    // The file reads "pid (name) state parent group …", and the name may hold any bytes.
    let stat = std::fs::read(format!("/proc/{pid}/stat")).ok()?;
    group_in_status(String::from_utf8_lossy(&stat).rsplit_once(')')?.1)
}

#[cfg(not(target_os = "linux"))]
fn group_if_running(pid: u32) -> Option<u32> {
    let columns = ["-o", "stat=", "-o", "ppid=", "-o", "pgid="];
    let ps = Command::new("ps")
        .args(columns)
        .args(["-p", &pid.to_string()])
        .output();
    group_in_status(&String::from_utf8_lossy(&ps.ok()?.stdout))
}

/// Reads the group from a text of the form "state parent group", unless the process has ended.
fn group_in_status(status: &str) -> Option<u32> {
    let mut fields = status.split_whitespace();
    if fields.next()?.starts_with(['Z', 'X']) {
        return None;
    }
    fields.nth(1)?.parse().ok()
}
