//! Calls a learner's functions in a child process, and survives whatever they do.

mod child;
mod stop;

pub use child::Printed;
pub use stop::Stop;

use crate::compile::Program;
use crate::machine;
use anyhow::{Context, Result, bail};
use child::{Child, Event};
use mcp_lab::ipc::harness::{Cause, Report};
use serde_json::Value;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The time for one check. A right answer needs a few milliseconds.
pub const TIME_LIMIT: Duration = Duration::from_secs(2);
/// For a function that has already run out of time once, so that its other checks end soon.
pub const SHORT_TIME_LIMIT: Duration = Duration::from_millis(400);
/// Not counted, so that many quick calls on a busy machine don't add up to the limit.
const FREE_TIME_PER_CALL: Duration = Duration::from_millis(50);
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_REPORT: Duration = Duration::from_secs(3);
/// What one call may print. Large arguments raise it, since debug lines may print every byte.
const MAX_PRINTED_BYTES: usize = 1 << 20;
const PRINTED_BYTES_PER_ARGUMENT_BYTE: usize = 100;
/// How much of a process's past is kept, to be run again on the way to a crash.
const MAX_HISTORY_BYTES: usize = 1 << 20;

pub type Outcome = Result<Value, Stop>;

pub struct Worker<'a> {
    program: &'a Program,
    child: Option<Child>,
    /// Each function that a child without line tables has been asked to run, with the request.
    history: Option<Vec<(String, String)>>,
    history_bytes: usize,
    limit: Duration,
    spent: Duration,
    /// Finding the line of a stack overflow takes seconds, so it is done once for each function.
    overflows: HashMap<String, Stop>,
    /// What the last call printed.
    pub printed: Printed,
    /// How much of the last call's time was lost to other programs.
    pub(crate) time_lost: Duration,
    /// Once the code has been given a hidden input, no error quotes it and no line is looked for.
    pub(crate) has_seen_hidden: bool,
}

impl<'a> Worker<'a> {
    pub fn new(program: &'a Program) -> Self {
        Worker {
            program,
            child: None,
            history: None,
            history_bytes: 0,
            limit: TIME_LIMIT,
            spent: Duration::ZERO,
            overflows: HashMap::new(),
            printed: Printed::default(),
            time_lost: Duration::ZERO,
            has_seen_hidden: false,
        }
    }

    /// Sets the time that the next calls share.
    pub fn set_time_limit(&mut self, limit: Duration) {
        (self.limit, self.spent) = (limit, Duration::ZERO);
    }

    /// `arguments` is a JSON list, on one line. The outer error is a fault of the grader or the
    /// course, never of the learner.
    pub fn call(&mut self, function: &str, arguments: &str) -> Result<Outcome> {
        self.call_if_it_fits(function, arguments)?
            .with_context(|| format!("`{function}` was called with arguments of other types"))
    }

    /// `None` if the arguments don't fit the function's signature.
    pub fn call_if_it_fits(&mut self, function: &str, arguments: &str) -> Result<Option<Outcome>> {
        let request = format!("[\"{function}\",{arguments}]\n");
        let mut outcome = self.send(function, &request)?;
        if let Some(history) = &mut self.history {
            if self.history_bytes > MAX_HISTORY_BYTES {
                (*history, self.history_bytes) = Default::default();
            }
            self.history_bytes += request.len();
            history.push((function.into(), request));
        }
        if let Some(Err(stop)) = &mut outcome {
            let wants_line = stop.lacks_line() && !self.has_seen_hidden;
            if let Some(history) = self.history.take().filter(|_| wants_line) {
                // The second build is the grader's own work.
                let building = Instant::now();
                self.program.add_line_tables();
                self.time_lost += building.elapsed();
                self.find_line(stop, &history)?;
            }
            if stop.is_overflow() {
                self.overflows.insert(function.into(), stop.clone());
            }
        }
        Ok(outcome)
    }

    /// Repeats the calls that led to `stop` in a build with line tables. The verdict stands.
    fn find_line(&mut self, stop: &mut Stop, history: &[(String, String)]) -> Result<()> {
        let mut again = Worker::new(self.program);
        for (index, (function, request)) in history.iter().enumerate() {
            let is_endless = stop.is_timeout() && index + 1 == history.len();
            again.set_time_limit(if is_endless {
                SHORT_TIME_LIMIT
            } else {
                self.limit
            });
            let outcome = again.send(function, request)?;
            self.time_lost += again.time_lost;
            if let Some(Err(second)) = outcome {
                stop.take_line_from(second);
                break;
            }
        }
        Ok(())
    }

    fn send(&mut self, function: &str, request: &str) -> Result<Option<Outcome>> {
        self.time_lost = Duration::ZERO;
        let mut child = match self.child.take() {
            Some(child) => child,
            None => self.start()?,
        };
        let most_printed = MAX_PRINTED_BYTES + PRINTED_BYTES_PER_ARGUMENT_BYTE * request.len();
        let mut stop = Stop::new(self.program.functions.get(function).cloned());
        let started = Instant::now();
        child.begin(
            request.into(),
            self.limit.saturating_sub(self.spent) + FREE_TIME_PER_CALL,
        );
        let returned = loop {
            match child.next(most_printed)? {
                Event::Message(Report::Misfit) => {
                    self.child = Some(child);
                    return Ok(None);
                }
                Event::Message(Report::Returned(value)) => break Some(value),
                Event::Message(report) => {
                    if stop.record(report, self.program) {
                        if let Some(known) =
                            self.overflows.get(function).filter(|_| stop.is_overflow())
                        {
                            stop = known.clone();
                            break None;
                        }
                        child.wait_longer(TIME_TO_REPORT);
                    }
                }
                Event::TimedOut | Event::Flood if stop.is_final() => break None,
                event @ (Event::TimedOut | Event::Flood) => {
                    stop.set_cause(if matches!(event, Event::TimedOut) {
                        Cause::Time
                    } else {
                        Cause::Flood
                    });
                    child.ask_where(TIME_TO_REPORT);
                }
                Event::Garbled => {
                    stop.set_cause(Cause::Garbled);
                    break None;
                }
                Event::Ended if !stop.is_final() && child.was_killed() => {
                    return Err(machine::killed("the answer's process"));
                }
                Event::Ended => break None,
            }
        };
        let time_lost = child.take_time_lost();
        self.time_lost += time_lost;
        self.spent += started
            .elapsed()
            .saturating_sub(FREE_TIME_PER_CALL + time_lost);
        self.printed = child.take_printed();
        if self.printed.bytes > most_printed {
            stop.set_cause(Cause::Flood);
        }
        match returned {
            Some(value) if !stop.is_final() => {
                self.child = Some(child);
                Ok(Some(Ok(value)))
            }
            _ => Ok(Some(Err(stop))),
        }
    }

    fn start(&mut self) -> Result<Child> {
        self.history = (!self.program.has_line_tables()).then(Vec::new);
        self.history_bytes = 0;
        let mut child = Child::spawn(self.program)?;
        child.begin(Vec::new(), TIME_TO_START);
        let event = child.next(MAX_PRINTED_BYTES)?;
        self.time_lost = child.take_time_lost();
        match event {
            Event::Message(Report::Ready) => Ok(child),
            Event::Ended if child.was_killed() => Err(machine::killed("the answer's process")),
            _ => {
                machine::require_health(self.program.folder())?;
                let printed = child.take_printed().start;
                if self.has_seen_hidden {
                    bail!("the compiled answer did not start");
                }
                bail!("the compiled answer did not start: {printed}")
            }
        }
    }
}
