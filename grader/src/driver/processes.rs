//! The processes of a learner's program that a driver starts during one check.

use crate::allowance::{Meter, Writes};
use crate::compile::Program;
use crate::usage::{Deadline, Usage};
use crate::{machine, os};
use anyhow::Result;
use mcp_lab::ipc::driver::Broken;
use mcp_lab::process::{ChildProcess, PipeError};
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Code counts as slowed if it loses at least this much time to other programs, and also loses
/// `SLOWED_RATIO` times as long as it ran.
const SLOWED_FOR: Duration = Duration::from_secs(1);
const SLOWED_RATIO: u32 = 20;
/// Right code can use up a whole time limit only if it waits this long for each turn on a processor.
/// Being slowed is not enough, since on a busy machine an endless loop that sleeps is slowed too.
const STARVED_WAIT: Duration = Duration::from_millis(100);

/// A reason to think that the machine made a check fail, and not the code.
#[derive(Clone, Copy)]
pub(crate) enum Suspicion {
    /// The code complained of a full disk or the like.
    Shortage,
    /// Something killed it, which may have been the code itself.
    Killed,
    /// The system killed some process for lack of memory.
    OutOfMemory,
    /// It spent much of the check waiting for a processor.
    Slowed,
    /// It hardly got a processor at all, and the driver gave up waiting for it.
    Starved,
}

pub(super) struct Processes<'a> {
    program: &'a Program,
    children: HashMap<u32, ChildProcess>,
    usage: Usage,
    writes: Writes,
    kills_before: u64,
    /// Whether the driver was last told that a program had not yet answered, or not yet ended.
    is_awaited: bool,
    suspicion: Option<Suspicion>,
    /// The stderr of the process that was closed last.
    pub stderr: String,
}

impl<'a> Processes<'a> {
    pub fn new(program: &'a Program) -> Self {
        Processes {
            program,
            children: HashMap::new(),
            usage: Usage::start(),
            writes: Writes::default(),
            kills_before: os::kills_for_memory(),
            is_awaited: false,
            suspicion: None,
            stderr: String::new(),
        }
    }

    /// The inner error is the program's own fault, such as an executable that it has removed.
    pub fn start(
        &mut self,
        arguments: Vec<String>,
        environment: Vec<(String, String)>,
        meter: &mut Meter,
    ) -> Result<Result<u32, String>> {
        if self.children.is_empty() {
            self.writes = Writes::from_now(self.program);
        }
        let mut command = self.program.command()?;
        command.args(arguments).envs(environment);
        match ChildProcess::spawn(command) {
            Ok(child) => {
                let id = child.id();
                self.children.insert(id, child);
                self.sample(meter);
                Ok(Ok(id))
            }
            Err(error) if machine::is_fault_message(&error.to_string()) => Err(machine::fault(
                &format!("it cannot start the program ({error}). Mend that, and try again"),
            )),
            Err(error) => Ok(Err(error.to_string())),
        }
    }

    pub fn write(&mut self, id: u32, bytes: &[u8], time: Duration) -> Result<Result<(), Broken>> {
        let outcome = match self.children.get_mut(&id) {
            Some(child) => child.write_all(bytes, Instant::now() + time),
            None => Err(PipeError::Closed),
        };
        for_driver(outcome)
    }

    pub fn read(
        &mut self,
        id: u32,
        time: Duration,
        meter: &mut Meter,
    ) -> Result<Result<Vec<u8>, Broken>> {
        let mut deadline = Deadline::after(time);
        loop {
            let Some(child) = self.children.get_mut(&id) else {
                return Ok(Err(Broken::Closed));
            };
            let outcome = child.read(Instant::now() + deadline.next_wait());
            self.is_awaited = matches!(outcome, Err(PipeError::Deadline));
            if self.is_awaited {
                deadline.excuse(self.sample_if_due(meter))?;
            }
            if !self.is_awaited || deadline.left().is_zero() || meter.overrun().is_some() {
                return for_driver(outcome);
            }
        }
    }

    pub fn stderr_of(&self, id: u32) -> String {
        let child = self.children.get(&id);
        child.map(ChildProcess::stderr).unwrap_or_default()
    }

    pub fn close_input(&mut self, id: u32) -> bool {
        let child = self.children.get_mut(&id);
        child.map(ChildProcess::close_input).is_some()
    }

    pub fn exit_status(&mut self, id: u32) -> Option<i32> {
        let status = self.children.get_mut(&id)?.exit_status(Instant::now());
        self.is_awaited = status.is_none();
        Some(status?.code().unwrap_or(-1))
    }

    /// Ends a process, and returns the steps that were needed, such as closing its input.
    pub fn close(&mut self, id: u32, meter: &mut Meter) -> Vec<String> {
        self.sample(meter);
        let Some(mut child) = self.children.remove(&id) else {
            return Vec::new();
        };
        let steps = child.close().steps;
        self.stderr = child.stderr();
        meter.count_writes(&mut self.writes, self.program);
        let was_killed_by_us = steps.iter().any(|step| step.contains("SIGKILL"));
        let status = child.exit_status(Instant::now());
        if !was_killed_by_us && status.is_some_and(os::was_killed) {
            self.suspicion = Some(Suspicion::Killed);
        } else if machine::shortage_in(&self.stderr).is_some() {
            self.suspicion = Some(Suspicion::Shortage);
        }
        steps
    }

    pub fn close_all(&mut self, meter: &mut Meter) {
        let ids: Vec<u32> = self.children.keys().copied().collect();
        for id in ids {
            self.close(id, meter);
        }
    }

    /// Returns the time that the processes have lost to a busy machine since the last sample.
    pub fn sample_if_due(&mut self, meter: &mut Meter) -> Duration {
        if self.usage.is_due() && !self.children.is_empty() {
            self.sample(meter)
        } else {
            Duration::ZERO
        }
    }

    fn sample(&mut self, meter: &mut Meter) -> Duration {
        let time_lost = self.usage.sample(self.children.keys().copied());
        meter.excuse(time_lost);
        meter.running = self.usage.running;
        meter.count_writes(&mut self.writes, self.program);
        time_lost
    }

    pub fn suspicion(&self, meter: &Meter) -> Option<Suspicion> {
        let time_lost = self.usage.time_lost;
        let is_slowed = time_lost > SLOWED_FOR
            && time_lost > self.usage.running * SLOWED_RATIO
            && time_lost * 3 > meter.elapsed();
        if os::kills_for_memory() > self.kills_before {
            Some(Suspicion::OutOfMemory)
        } else if is_slowed && self.is_awaited && self.usage.average_wait() > STARVED_WAIT {
            Some(Suspicion::Starved)
        } else if is_slowed {
            self.suspicion.or(Some(Suspicion::Slowed))
        } else {
            self.suspicion
        }
    }
}

fn for_driver<T>(outcome: Result<T, PipeError>) -> Result<Result<T, Broken>> {
    match outcome {
        Ok(value) => Ok(Ok(value)),
        Err(PipeError::Deadline) => Ok(Err(Broken::Deadline)),
        Err(PipeError::Closed) => Ok(Err(Broken::Closed)),
        Err(PipeError::Io(error)) => Err(machine::fault(&format!(
            "a pipe to the program failed ({error}). Try again"
        ))),
    }
}
