//! Calls a learner's functions in a child process, so that nothing they do can harm the grader.
//!
//! The child is the learner's code linked to `crates/harness`. It is sent one call at a time over a
//! private channel, and it stays alive between calls. If a call crashes, prints too much or runs out
//! of time, the child is ended, the result is a [`Stop`], and the next call starts a new child.

mod child;
mod stop;

pub use child::Printed;
pub use stop::Stop;

use crate::compile::Program;
use crate::machine;
use anyhow::{Context, Result, bail};
use child::{Child, Event};
use mcp_lab::ipc::{
    self,
    harness::{Cause, Report, returned_line},
};
use serde_json::Value;
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// The time for one check. A right answer needs a few milliseconds.
pub const TIME_LIMIT: Duration = Duration::from_secs(2);
/// The time for each later check of a function that has already timed out once.
pub const SHORT_TIME_LIMIT: Duration = Duration::from_millis(400);
/// This much of each call is not counted, so many quick calls on a busy machine cannot time out.
const FREE_TIME_PER_CALL: Duration = Duration::from_millis(50);
const TIME_TO_START: Duration = Duration::from_secs(60);
const TIME_TO_REPORT: Duration = Duration::from_secs(3);
/// What one call may print. Large arguments raise it, since debug lines may print every byte.
const MAX_PRINTED_BYTES: usize = 1 << 20;
const PRINTED_BYTES_PER_ARGUMENT_BYTE: usize = 100;
/// How many bytes of earlier calls are kept, to be repeated when the line of a crash is looked for.
const MAX_HISTORY_BYTES: usize = 1 << 20;

/// What a function returned, or why it did not return.
pub type Outcome = Result<Value, Stop>;

/// How one call ended.
pub(crate) enum Reply {
    /// The function returned exactly what the caller expected.
    AsExpected,
    Finished(Outcome),
    /// The arguments do not fit the function's signature.
    Misfit,
}

impl Reply {
    /// The outcome, if the function ran and its result was parsed.
    pub fn into_outcome(self) -> Option<Outcome> {
        match self {
            Reply::Finished(outcome) => Some(outcome),
            Reply::AsExpected | Reply::Misfit => None,
        }
    }
}

pub struct Worker<'a> {
    program: &'a Program,
    child: Option<Child>,
    /// The function and the request of each call so far. They are kept only while a crash could
    /// still lead to a second run with line tables.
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
        self.limit = limit;
        self.spent = Duration::ZERO;
    }

    /// Calls a function. `arguments` is a JSON list, on one line. The outer error is a fault of the
    /// grader or the course, never of the learner.
    pub fn call(&mut self, function: &str, arguments: &str) -> Result<Outcome> {
        self.call_if_it_fits(function, arguments)?
            .with_context(|| format!("`{function}` was called with arguments of other types"))
    }

    /// Like [`Worker::call`], but gives `None` if the arguments do not fit the function's signature.
    pub fn call_if_it_fits(&mut self, function: &str, arguments: &str) -> Result<Option<Outcome>> {
        let reply = self.call_expecting(function, arguments, None)?;
        Ok(reply.into_outcome())
    }

    /// If the result is exactly the JSON text `expected`, it is not parsed. Parsing and comparing
    /// are most of the cost of a case that passes. The child is never sent `expected`.
    pub(crate) fn call_expecting(
        &mut self,
        function: &str,
        arguments: &str,
        expected: Option<&str>,
    ) -> Result<Reply> {
        let request = format!("[\"{function}\",{arguments}]\n");
        let mut reply = self.send(function, &request, expected)?;
        if self.has_seen_hidden {
            self.history = None;
        }
        if let Some(history) = &mut self.history {
            if self.history_bytes > MAX_HISTORY_BYTES {
                history.clear();
                self.history_bytes = 0;
            }
            self.history_bytes += request.len();
            history.push((function.into(), request));
        }
        if let Reply::Finished(Err(stop)) = &mut reply {
            if let Some(history) = self.history.take()
                && stop.lacks_line()
            {
                // The second build is the grader's own work, so its time is not charged.
                let building = Instant::now();
                self.program.add_line_tables();
                self.time_lost += building.elapsed();
                self.find_line(stop, &history)?;
            }
            if stop.is_overflow() {
                self.overflows.insert(function.into(), stop.clone());
            }
        }
        Ok(reply)
    }

    /// Repeats the calls that led to `stop` in a build with line tables. Only the line is taken
    /// from this second run: the first run's verdict does not change.
    fn find_line(&mut self, stop: &mut Stop, history: &[(String, String)]) -> Result<()> {
        let mut again = Worker::new(self.program);
        for (index, (function, request)) in history.iter().enumerate() {
            let is_endless = stop.is_timeout() && index + 1 == history.len();
            again.set_time_limit(if is_endless {
                SHORT_TIME_LIMIT
            } else {
                self.limit
            });
            let reply = again.send(function, request, None)?;
            self.time_lost += again.time_lost;
            if let Reply::Finished(Err(second)) = reply {
                stop.take_line_from(second);
                break;
            }
        }
        Ok(())
    }

    fn send(&mut self, function: &str, request: &str, expected: Option<&str>) -> Result<Reply> {
        let expected_line = expected.map(|json| returned_line(json).into_bytes());
        self.time_lost = Duration::ZERO;
        let mut child = match self.child.take() {
            Some(child) => child,
            None => self.start()?,
        };
        let max_printed = MAX_PRINTED_BYTES + PRINTED_BYTES_PER_ARGUMENT_BYTE * request.len();
        let mut stop = Stop::new(self.program.functions.get(function).cloned());
        let started = Instant::now();
        child.begin(
            request.into(),
            self.limit.saturating_sub(self.spent) + FREE_TIME_PER_CALL,
        );
        let returned = loop {
            match child.next(max_printed)? {
                Event::Line(line) if Some(&line) == expected_line.as_ref() => {
                    break Some(Reply::AsExpected);
                }
                Event::Line(line) => match ipc::decode(&line) {
                    Some(Report::Returned(value)) => break Some(Reply::Finished(Ok(value))),
                    Some(Report::Misfit) => {
                        self.child = Some(child);
                        return Ok(Reply::Misfit);
                    }
                    Some(report) => {
                        if !stop.record(report, self.program) {
                            continue;
                        }
                        if stop.is_overflow()
                            && let Some(known) = self.overflows.get(function)
                        {
                            stop = known.clone();
                            break None;
                        }
                        child.wait_longer(TIME_TO_REPORT);
                    }
                    None => {
                        stop.set_cause(Cause::Garbled);
                        break None;
                    }
                },
                Event::TimedOut | Event::Flood if stop.is_final() => break None,
                event @ (Event::TimedOut | Event::Flood) => {
                    stop.set_cause(if matches!(event, Event::TimedOut) {
                        Cause::Time
                    } else {
                        Cause::Flood
                    });
                    child.ask_where(TIME_TO_REPORT);
                }
                Event::Overlong => {
                    stop.set_cause(Cause::Garbled);
                    break None;
                }
                Event::Ended if !stop.is_final() && child.was_killed() => {
                    return Err(machine::killed("the answer's process"));
                }
                Event::Ended if stop.is_final() => break None,
                Event::Ended => {
                    if let Some(cause) = child.unreported_cause() {
                        stop.set_cause(cause);
                    }
                    break None;
                }
            }
        };
        let time_lost = child.take_time_lost();
        self.time_lost += time_lost;
        self.spent += started
            .elapsed()
            .saturating_sub(FREE_TIME_PER_CALL + time_lost);
        self.printed = child.take_printed();
        if self.printed.bytes > max_printed {
            stop.set_cause(Cause::Flood);
        }
        match returned {
            Some(reply) if !stop.is_final() => {
                self.child = Some(child);
                Ok(reply)
            }
            _ => Ok(Reply::Finished(Err(stop))),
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
            Event::Line(line) if matches!(ipc::decode(&line), Some(Report::Ready)) => Ok(child),
            Event::Ended if child.was_killed() => Err(machine::killed("the answer's process")),
            _ => {
                machine::require_health(self.program.folder())?;
                let printed = child.take_printed().start;
                if self.has_seen_hidden {
                    bail!("the compiled answer did not start. Run `check doctor`");
                }
                bail!(
                    "the compiled answer did not start. Run `check doctor`. It printed: {printed}"
                )
            }
        }
    }
}
