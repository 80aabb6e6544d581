//! Starts and ends a tree of processes, as a process group.

use std::io::{self, PipeWriter, Write};
use std::os::unix::process::CommandExt;
use std::process::{self, Child, Command, Stdio};

use super::interrupt::INTERRUPTED;

/// A way to end a group, and the words that tell of it.
pub(crate) type Ending = (fn(&Group), &'static str);

/// The ways to end a group, with the gentlest first.
pub(crate) const ENDINGS: &[Ending] = &[
    (Group::terminate, "sent SIGTERM to its process group"),
    (Group::kill, "sent SIGKILL to its process group"),
];

/// A child, and every process that it starts. Dropping this value leaves them running.
#[derive(Debug)]
pub struct Group {
    id: u32,
    _watchdog: Option<Watchdog>,
}

impl Group {
    /// Starts `command` as the leader of a new group.
    pub fn spawn(command: &mut Command) -> io::Result<(Child, Group)> {
        Group::spawn_with(command, None)
    }

    /// Like [`Group::spawn`], but the group is sure to end if our own process is killed.
    pub fn spawn_watched(mut command: Command) -> io::Result<(Child, Group)> {
        // A child that started during the clean-up after an interrupt would be missed by it.
        let _not_interrupted = INTERRUPTED.read();
        let (watchdog, mut lifeline) = Watchdog::start()?;
        // The child reports its own id before it runs the program, so it is never unwatched.
        // SAFETY: between fork and exec this only calls getpid and write, and allocates nothing.
        unsafe { command.pre_exec(move || writeln!(lifeline, "{}", process::id())) };
        Group::spawn_with(&mut command, Some(watchdog))
    }

    fn spawn_with(command: &mut Command, watchdog: Option<Watchdog>) -> io::Result<(Child, Group)> {
        let child = command.process_group(0).spawn()?;
        let group = Group {
            id: child.id(),
            _watchdog: watchdog,
        };
        Ok((child, group))
    }

    fn terminate(&self) {
        self.send(libc::SIGTERM);
    }

    /// Ends every member. Do not call it once they have all been waited for, since another group
    /// may then have the same id.
    pub fn kill(&self) {
        self.send(libc::SIGKILL);
    }

    /// Whether any member has not yet ended.
    pub fn has_running_member(&self) -> bool {
        // On Linux a signal is also delivered to zombies, and in a container nobody may ever
        // collect those.
        #[cfg(target_os = "linux")]
        if let (true, Ok(entries)) = (self.send(0), std::fs::read_dir("/proc")) {
            return entries
                .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
                .any(|pid| group_if_running(pid) == Some(self.id));
        }
        self.send(0)
    }

    /// Sends a signal, and returns whether the group has any member. Signal 0 sends nothing, and
    /// only asks that question.
    fn send(&self, signal: libc::c_int) -> bool {
        // SAFETY: killpg takes two integers and touches no memory.
        unsafe { libc::killpg(self.id.cast_signed(), signal) == 0 }
    }
}

/// Ends a process group if our own process is killed.
///
/// A killed program runs no `Drop`, but the system still closes its pipes. The watchdog is a shell
/// that reads from one of our pipes, and kills the group when that pipe closes.
#[derive(Debug)]
struct Watchdog {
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
