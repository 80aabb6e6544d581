//! Runs a server as a child process.
//!
//! The client writes to the child's stdin, and reads its stdout. The child's stderr is only for
//! diagnostics. A server may hang, flood a pipe or refuse to exit, so every read and write has a
//! deadline, and [`ChildProcess::close`] ends the child together with every process that it
//! started.

mod pipe;
mod stderr;

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use crate::os::{ENDINGS, Group, Pipe};
pub use crate::os::{is_running, with_clean_up_on_interrupt};
pub use pipe::PipeError;
pub use stderr::MAX_STDERR_BYTES;
use stderr::StderrTail;

/// How long the server has to exit after its input is closed, and again after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(1);

/// SIGKILL can't be ignored, but a busy machine needs a moment to carry it out.
const KILL_WAIT: Duration = Duration::from_secs(5);

/// The steps that were needed to end a server.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Closing {
    /// A short description of each step, in order.
    pub steps: Vec<String>,
}

/// A running program and everything that it starts. Dropping it ends them all.
#[derive(Debug)]
pub struct ChildProcess {
    child: Child,
    /// The child and whatever it starts. This is dropped once they have all ended, since another
    /// group may then get the same id.
    group: Option<Group>,
    /// Our ends of its stdin and stdout, until we close them.
    input: Option<Pipe>,
    output: Option<Pipe>,
    stderr: StderrTail,
    closing: Closing,
}

impl ChildProcess {
    /// Starts `command` in a process group of its own, with its three streams piped to us.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (input, its_stdin) = Pipe::to_child()?;
        let (output, its_stdout) = Pipe::from_child()?;
        let (diagnostics, its_stderr) = Pipe::from_child()?;
        command
            .stdin(its_stdin)
            .stdout(its_stdout)
            .stderr(its_stderr);
        let stderr = StderrTail::drain(diagnostics)?;
        let (child, group) = Group::spawn_watched(command)?;
        Ok(Self {
            child,
            group: Some(group),
            stderr,
            input: Some(input),
            output: Some(output),
            closing: Closing::default(),
        })
    }

    /// The child's process id, which is also its group's.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Writes all of `bytes` to the child's stdin. Writing needs a deadline too, because the pipe
    /// fills up if the child stops reading.
    pub fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError> {
        let input = self.input.as_ref().ok_or(PipeError::Closed)?;
        pipe::write_all(input, bytes, deadline)
    }

    /// Waits for the child to write to stdout, and returns what it wrote. That is at least one
    /// byte, and it is not always a whole line.
    pub fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError> {
        let output = self.output.as_ref().ok_or(PipeError::Closed)?;
        pipe::read(output, deadline)
    }

    /// The last [`MAX_STDERR_BYTES`] that the child has written to stderr.
    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Closes the child's stdin, which tells it that no more is coming. Its output can still be
    /// read.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits until the deadline for the child itself to end, and returns its exit status if it
    /// does.
    pub fn exit_status(&mut self, deadline: Instant) -> Option<ExitStatus> {
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        self.child.try_wait().ok().flatten()
    }

    /// Ends the child's whole process group, and returns the steps that were needed.
    ///
    /// It first closes the pipes, then sends SIGTERM, and at last sends SIGKILL. It stops as soon
    /// as the group has ended. Windows has no SIGTERM, so there the second step kills. A second
    /// call does nothing, and returns the same steps.
    pub fn close(&mut self) -> Closing {
        // Both pipes are closed, because a child that is stuck writing would never notice the end
        // of its input.
        self.close_input();
        if self.output.take().is_some() {
            self.closing.steps = self.end_group();
        }
        self.closing.clone()
    }

    /// Kills the child's whole process group at once, and waits until it has gone.
    pub fn kill(&mut self) {
        if !self.ends_within(Duration::ZERO) {
            self.group.iter().for_each(Group::kill);
            self.ends_within(KILL_WAIT);
        }
    }

    fn end_group(&mut self) -> Vec<String> {
        let mut steps = vec!["closed the server's input".to_string()];
        for (end, words) in ENDINGS {
            if self.ends_within(GRACE) {
                return steps;
            }
            self.group.iter().for_each(end);
            steps.push(format!("waited {GRACE:?}, then {words}"));
        }
        if !self.ends_within(KILL_WAIT) {
            steps.push(format!(
                "gave up: process group {} is still there",
                self.id()
            ));
        }
        steps
    }

    /// Waits for every member of the group to end. The leader may exit while its children still
    /// run.
    fn ends_within(&mut self, wait: Duration) -> bool {
        let deadline = Instant::now() + wait;
        while matches!(self.child.try_wait(), Ok(None))
            || self.group.iter().any(Group::has_running_member)
        {
            if Instant::now() >= deadline {
                return false;
            }
            thread::sleep(Duration::from_millis(2));
        }
        self.group = None;
        true
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.close();
    }
}
