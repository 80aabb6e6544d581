//! The process that runs a compiled answer: its channel, what it prints, and its clock.

use crate::compile::Program;
use crate::compile::launcher::Ports;
use crate::os::{self, Group, Pipe};
use crate::usage::{Deadline, Usage};
use anyhow::{Context, Result};
use mcp_lab::ipc::harness::Cause;
use std::io::{self, BufRead, ErrorKind};
use std::process;
use std::time::Duration;

const MAX_MESSAGE_BYTES: usize = 2 << 20;
const PRINTED_BYTES_KEPT: usize = 2_000;

/// What the code printed, on stdout and stderr together.
#[derive(Clone, Default)]
pub struct Printed {
    /// The first `PRINTED_BYTES_KEPT` bytes.
    pub start: String,
    pub bytes: usize,
    pub on_stdout: bool,
}

pub(super) enum Event {
    /// One line from the harness.
    Line(Vec<u8>),
    TimedOut,
    /// The code has printed too much.
    Flood,
    /// A line from the harness is too long to be read.
    Overlong,
    Ended,
}

pub(super) struct Child {
    process: process::Child,
    group: Group,
    /// The harness's channel, then stdout, then stderr. `None` once closed.
    streams: [Option<Pipe>; 3],
    unsent: Vec<u8>,
    unread: Vec<u8>,
    /// Space for one read, which is kept so that it need not be cleared for every call.
    buffer: Vec<u8>,
    printed: Printed,
    deadline: Deadline,
    usage: Usage,
    asked_where: bool,
}

impl Child {
    pub fn spawn(program: &Program) -> Result<Child> {
        let mut streams = [None, None, None];
        let mut connect = |index: usize| {
            let (ours, theirs) = Pipe::two_way()?;
            streams[index] = Some(ours);
            io::Result::Ok(theirs)
        };
        let mut command = program.command(&Ports::NONE)?;
        command
            .stdin(connect(0)?)
            .stdout(connect(1)?)
            .stderr(connect(2)?);
        let (process, group) = Group::spawn(&mut command)
            .context("cannot start the compiled answer. Run `check doctor`")?;
        Ok(Child {
            process,
            group,
            streams,
            unsent: Vec::new(),
            unread: Vec::new(),
            buffer: vec![0; 1 << 16],
            printed: Printed::default(),
            deadline: Deadline::after(Duration::ZERO),
            usage: Usage::start(),
            asked_where: false,
        })
    }

    /// Queues a request, and starts the time that the process has to answer it.
    pub fn begin(&mut self, request: Vec<u8>, time: Duration) {
        self.unsent = request;
        self.wait_longer(time);
    }

    pub fn wait_longer(&mut self, time: Duration) {
        self.deadline = Deadline::after(time);
    }

    /// The time that it has lost to other programs since this was last asked.
    pub fn take_time_lost(&mut self) -> Duration {
        std::mem::take(&mut self.usage.time_lost)
    }

    /// Whether the process was killed from outside. Ask this only after its channel has closed.
    pub fn was_killed(&mut self) -> bool {
        os::last_status(&mut self.process).is_some_and(os::was_killed)
    }

    /// Why the process ended, if its exit status says. Ask this only after its channel has closed.
    pub fn unreported_cause(&mut self) -> Option<Cause> {
        os::unreported_cause(self.process.try_wait().ok()??)
    }

    /// Makes the harness report the line that is running, and end.
    pub fn ask_where(&mut self, time: Duration) {
        self.asked_where = true;
        self.wait_longer(time);
        os::interrupt(&self.process);
    }

    pub fn take_printed(&mut self) -> Printed {
        std::mem::take(&mut self.printed)
    }

    /// Sends what is queued, and waits until there is something to report.
    pub fn next(&mut self, max_printed: usize) -> Result<Event> {
        let mut searched = 0;
        loop {
            if self.unread[searched..].contains(&b'\n') {
                let mut line = Vec::new();
                self.unread.as_slice().read_until(b'\n', &mut line)?;
                self.unread.drain(..line.len());
                return Ok(Event::Line(line));
            }
            searched = self.unread.len();
            if searched > MAX_MESSAGE_BYTES {
                return Ok(Event::Overlong);
            } else if self.streams[0].is_none() {
                return Ok(Event::Ended);
            } else if self.printed.bytes > max_printed && !self.asked_where {
                return Ok(Event::Flood);
            }
            // The streams are read once more after the deadline, in case the grader itself was late.
            let was_due = self.deadline.left().is_zero();
            self.exchange()?;
            if was_due || self.usage.is_due() {
                let time_lost = self.usage.sample([self.process.id()]);
                self.deadline.excuse(time_lost)?;
            }
            let has_line = self.unread[searched..].contains(&b'\n');
            if was_due && !has_line && self.deadline.left().is_zero() {
                return Ok(Event::TimedOut);
            }
        }
    }

    /// Waits until a stream is ready or the deadline comes, and moves what can be moved.
    fn exchange(&mut self) -> Result<()> {
        if let Some(channel) = &self.streams[0]
            && !self.unsent.is_empty()
        {
            match channel.write(&self.unsent) {
                Ok(sent) => self.unsent = self.unsent.split_off(sent),
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                Err(_) => self.unsent.clear(),
            }
        }
        let writable = self.streams[0].as_ref().filter(|_| !self.unsent.is_empty());
        let left = self.deadline.next_wait();
        os::wait_for(
            &self.streams.iter().flatten().collect::<Vec<_>>(),
            writable,
            left,
        )?;
        let buffer = &mut self.buffer[..];
        // The channel is read first, so that all that was printed before a reply is read with it.
        for (index, slot) in self.streams.iter_mut().enumerate() {
            let Some(stream) = slot else { continue };
            match stream.read(buffer) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
                Ok(0) | Err(_) => *slot = None,
                Ok(count) if index == 0 => self.unread.extend_from_slice(&buffer[..count]),
                Ok(count) => self.printed.add(&buffer[..count], index == 1),
            }
        }
        Ok(())
    }
}

impl Printed {
    fn add(&mut self, bytes: &[u8], on_stdout: bool) {
        let room = PRINTED_BYTES_KEPT
            .saturating_sub(self.bytes)
            .min(bytes.len());
        self.start += &String::from_utf8_lossy(&bytes[..room]);
        self.bytes += bytes.len();
        self.on_stdout |= on_stdout;
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.group.kill();
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
