//! The processes of a learner's program that a driver starts during one check.

use crate::allowance::{Meter, Writes};
use crate::compile::Program;
use crate::usage::{Deadline, Usage};
use crate::{machine, os};
use anyhow::Result;
use mcp_lab::ipc::driver::{Broken, Ports};
use mcp_lab::process::{ChildProcess, PipeError};
use std::collections::HashMap;
use std::mem;
use std::process::Command;
use std::time::{Duration, Instant};

/// Code counts as slowed if it loses at least this much time to other programs, and also loses
/// `SLOWED_RATIO` times as long as it ran.
const SLOWED_FOR: Duration = Duration::from_secs(1);
const SLOWED_RATIO: u32 = 20;
/// Right code can use up a whole time limit only if it waits this long for each turn on a processor.
/// Being slowed is not enough, since on a busy machine an endless loop that sleeps is slowed too.
const STARVED_WAIT: Duration = Duration::from_millis(100);
/// How much of a program's stdout is kept for a driver that is waiting for something else.
const MAX_UNREAD_BYTES: usize = 4 << 20;
/// How long a wait may spend on emptying a program's stdout.
const TIME_TO_READ_AHEAD: Duration = Duration::from_millis(2);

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

/// One running copy of the learner's program.
struct Process {
    child: ChildProcess,
    has_ports: bool,
    was_killed_by_us: bool,
    /// What it wrote to stdout while the driver was waiting for something else.
    unread: Vec<u8>,
}

impl Process {
    fn has_ended(&mut self) -> bool {
        self.child.exit_status(Instant::now()).is_some()
    }

    fn kill(&mut self) {
        self.was_killed_by_us |= !self.has_ended();
        self.child.kill();
    }

    /// Empties its stdout, since a program that logs there would freeze once the pipe was full.
    fn read_ahead(&mut self) {
        let deadline = Instant::now() + TIME_TO_READ_AHEAD;
        while let Ok(bytes) = self.child.read(deadline) {
            if self.unread.len() < MAX_UNREAD_BYTES {
                self.unread.extend(bytes);
            }
        }
    }
}

pub(super) struct Processes<'a> {
    program: &'a Program,
    children: HashMap<u32, Process>,
    usage: Usage,
    /// The id of the driver's process. A program that waits for a starved driver loses time too.
    driver: u32,
    driver_usage: Usage,
    /// The time that has been lost to a busy machine, and not yet added to any wait.
    time_owed: Duration,
    writes: Writes,
    kills_before: u64,
    /// Whether the driver was last told that a program had not yet answered, or not yet ended.
    is_awaited: bool,
    suspicion: Option<Suspicion>,
    /// The stderr of the process that was closed last, and of any server that ran beside it.
    pub stderr: String,
}

impl<'a> Processes<'a> {
    pub fn new(program: &'a Program, driver: u32) -> Self {
        Processes {
            program,
            children: HashMap::new(),
            usage: Usage::start(),
            driver,
            driver_usage: Usage::start(),
            time_owed: Duration::ZERO,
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
        ports: &Ports,
        meter: &mut Meter,
    ) -> Result<Result<u32, String>> {
        if self.children.is_empty() {
            self.writes = Writes::from_now(self.program);
            self.stderr.clear();
        }
        let mut command = self.program.command(ports)?;
        if !ports.is_empty() {
            avoid_proxies(&mut command);
        }
        command.args(arguments).envs(environment);
        match ChildProcess::spawn(command) {
            Ok(child) => {
                let id = child.id();
                let process = Process {
                    child,
                    has_ports: !ports.is_empty(),
                    was_killed_by_us: false,
                    unread: Vec::new(),
                };
                self.children.insert(id, process);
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
            Some(process) => process.child.write_all(bytes, Instant::now() + time),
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
        self.time_owed = Duration::ZERO;
        loop {
            let Some(process) = self.children.get_mut(&id) else {
                return Ok(Err(Broken::Closed));
            };
            let outcome = if process.unread.is_empty() {
                process.child.read(Instant::now() + deadline.next_wait())
            } else {
                Ok(mem::take(&mut process.unread))
            };
            self.is_awaited = matches!(outcome, Err(PipeError::Deadline));
            if self.is_awaited {
                self.sample_if_due(meter);
                deadline.excuse(mem::take(&mut self.time_owed))?;
            }
            if !self.is_awaited || deadline.left().is_zero() || meter.overrun().is_some() {
                return for_driver(outcome);
            }
        }
    }

    /// Tells a driver that is waiting for a socket whether to go on. If so, this returns the
    /// milliseconds of its wait that are excused.
    pub fn wait(&mut self, id: u32, mut deadline: Deadline) -> Result<Result<u64, Broken>> {
        self.is_awaited = false;
        for process in self.children.values_mut() {
            process.read_ahead();
        }
        if self.children.get_mut(&id).is_none_or(Process::has_ended) {
            return Ok(Err(Broken::Closed));
        }
        deadline.excuse(mem::take(&mut self.time_owed))?;
        self.is_awaited = deadline.left().is_zero();
        if self.is_awaited {
            return Ok(Err(Broken::Deadline));
        }
        Ok(Ok(deadline.excused.as_millis() as u64))
    }

    pub fn stderr_of(&self, id: u32) -> String {
        let process = self.children.get(&id);
        process.map(|own| own.child.stderr()).unwrap_or_default()
    }

    pub fn close_input(&mut self, id: u32) -> bool {
        let process = self.children.get_mut(&id);
        process.map(|own| own.child.close_input()).is_some()
    }

    pub fn exit_status(&mut self, id: u32) -> Option<i32> {
        let status = self
            .children
            .get_mut(&id)?
            .child
            .exit_status(Instant::now());
        self.is_awaited = status.is_none();
        Some(status?.code().unwrap_or(-1))
    }

    pub fn kill(&mut self, id: u32, meter: &mut Meter) -> bool {
        self.sample(meter);
        self.children.get_mut(&id).map(Process::kill).is_some()
    }

    /// Ends a process, and returns the steps that were needed, such as closing its input.
    pub fn close(&mut self, id: u32, meter: &mut Meter) -> Vec<String> {
        self.sample(meter);
        let Some(mut process) = self.children.remove(&id) else {
            return Vec::new();
        };
        if process.has_ports {
            process.kill();
        }
        let child = &mut process.child;
        let steps = child.close().steps;
        let stderr = child.stderr();
        // Any of the servers that ran together may be the one that failed, so all of theirs is kept.
        if !process.has_ports {
            self.stderr.clear();
        }
        self.stderr += &stderr;
        meter.count_writes(&mut self.writes, self.program);
        let was_killed_by_us =
            process.was_killed_by_us || steps.iter().any(|step| step.contains("SIGKILL"));
        let status = child.exit_status(Instant::now());
        if !was_killed_by_us && status.is_some_and(os::was_killed) {
            self.suspicion = Some(Suspicion::Killed);
        } else if machine::shortage_in(&stderr).is_some() {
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

    /// Measures the time that the processes and the driver have lost since the last sample.
    pub fn sample_if_due(&mut self, meter: &mut Meter) {
        if self.usage.is_due() && !self.children.is_empty() {
            self.sample(meter);
        }
        if self.driver_usage.is_due() {
            let time_lost = self.driver_usage.sample([self.driver]);
            meter.excuse(time_lost);
            self.time_owed += time_lost;
        }
    }

    fn sample(&mut self, meter: &mut Meter) {
        let time_lost = self.usage.sample(self.children.keys().copied());
        meter.excuse(time_lost);
        meter.running = self.usage.running;
        meter.count_writes(&mut self.writes, self.program);
        self.time_owed += time_lost;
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

/// Many HTTP clients send even a request for 127.0.0.1 to a proxy that the environment names, and
/// some of them ignore `NO_PROXY`. With that one set, Python does not ask the system for a proxy.
fn avoid_proxies(command: &mut Command) {
    for (name, _) in std::env::vars_os() {
        if name.to_string_lossy().to_lowercase().ends_with("_proxy") {
            command.env_remove(name);
        }
    }
    command.envs(["NO_PROXY", "no_proxy"].map(|name| (name, "127.0.0.1,localhost")));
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
