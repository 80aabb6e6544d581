//! The server as a child process: three pipes, a deadline on every wait, and a sure end.

mod pipe;
mod stderr;

use std::io::{self, PipeReader, PipeWriter};
use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

use crate::os::{self, Signal, Watchdog};
pub use crate::os::{is_running, with_clean_up_on_interrupt};
pub use pipe::PipeError;
pub use stderr::MAX_STDERR_BYTES;
use stderr::StderrTail;

/// How long the server gets to leave after the end of its input, and again after SIGTERM.
pub const GRACE: Duration = Duration::from_secs(1);

/// SIGKILL can't be ignored, but a busy machine needs a moment to carry it out.
const KILL_WAIT: Duration = Duration::from_secs(5);

/// What it took to end the server, in order and in plain words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Closing {
    /// A sentence for each step.
    pub steps: Vec<String>,
}

/// A running program and everything that it starts. Dropping it ends them all.
#[derive(Debug)]
pub struct ChildProcess {
    /// It leads a process group, so that one signal reaches whatever it starts.
    child: Child,
    /// Dismissed once the group has ended, since its number may then go to a stranger.
    watchdog: Option<Watchdog>,
    /// Our ends of its stdin and stdout, until we close them.
    input: Option<PipeWriter>,
    output: Option<PipeReader>,
    stderr: StderrTail,
    closing: Closing,
}

impl ChildProcess {
    /// Starts `command` in a process group of its own, with its three streams piped to us.
    pub fn spawn(mut command: Command) -> io::Result<Self> {
        let (its_stdin, input) = io::pipe()?;
        let (output, its_stdout) = io::pipe()?;
        let (diagnostics, its_stderr) = io::pipe()?;
        os::never_block(&input)?;
        os::never_block(&output)?;
        command
            .stdin(its_stdin)
            .stdout(its_stdout)
            .stderr(its_stderr);
        let stderr = StderrTail::drain(diagnostics)?;
        let (child, watchdog) = os::spawn_group(command)?;
        Ok(Self {
            child,
            watchdog: Some(watchdog),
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

    /// Writing needs a deadline too: a child that stops reading lets the pipe fill up.
    pub fn write_all(&mut self, bytes: &[u8], deadline: Instant) -> Result<(), PipeError> {
        let input = self.input.as_ref().ok_or(PipeError::Closed)?;
        pipe::write_all(input, bytes, deadline)
    }

    /// Whatever the child has written to stdout: at least a byte, and not always whole lines.
    pub fn read(&mut self, deadline: Instant) -> Result<Vec<u8>, PipeError> {
        let output = self.output.as_ref().ok_or(PipeError::Closed)?;
        pipe::read(output, deadline)
    }

    /// The last [`MAX_STDERR_BYTES`] that the child has written to stderr.
    pub fn stderr(&self) -> String {
        self.stderr.text()
    }

    /// Tells the child that no more is coming. What it writes can still be read.
    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// How the child itself ended, if it has by the deadline.
    pub fn exit_status(&mut self, deadline: Instant) -> Option<ExitStatus> {
        while matches!(self.child.try_wait(), Ok(None)) && Instant::now() < deadline {
            thread::sleep(Duration::from_millis(1));
        }
        self.child.try_wait().ok().flatten()
    }

    /// Ends the whole group, as gently as it allows. Closing again returns the same record.
    pub fn close(&mut self) -> Closing {
        // Its stdout closes with its stdin, or a child stuck writing would never see the end.
        self.close_input();
        if self.output.take().is_some() {
            self.closing.steps = self.end_group();
        }
        self.closing.clone()
    }

    fn end_group(&mut self) -> Vec<String> {
        let mut steps = vec!["closed the server's input".to_string()];
        let mut wait = GRACE;
        for (signal, name, next_wait) in [
            (Signal::Terminate, "SIGTERM", GRACE),
            (Signal::Kill, "SIGKILL", KILL_WAIT),
        ] {
            if self.ends_within(wait) {
                return steps;
            }
            os::signal_group(self.id(), signal);
            steps.push(format!(
                "waited {wait:?}, then sent {name} to its process group"
            ));
            wait = next_wait;
        }
        if !self.ends_within(wait) {
            steps.push(format!(
                "gave up: process group {} is still there",
                self.id()
            ));
        }
        steps
    }

    /// Waits for every member of the group to end. The leader's exit says nothing of its children.
    fn ends_within(&mut self, wait: Duration) -> bool {
        let deadline = Instant::now() + wait;
        while matches!(self.child.try_wait(), Ok(None)) || os::has_running_member(self.id()) {
            if Instant::now() >= deadline {
                return false;
            }
            thread::sleep(Duration::from_millis(2));
        }
        self.watchdog = None;
        true
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        self.close();
    }
}
