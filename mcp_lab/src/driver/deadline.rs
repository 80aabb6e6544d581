//! Waiting for something that the grader does not carry, such as bytes on a socket.

use std::time::{Duration, Instant};

use super::{ask, pipe_error};
use crate::ipc::driver::{Broken, Request};
use crate::process::PipeError;

/// How long a wait goes on before the grader is asked about it. Most waits are over sooner.
const ASK_EVERY: Duration = Duration::from_millis(20);
/// A socket refuses a timeout of zero.
const LAST_TRY: Duration = Duration::from_millis(1);

/// A time limit, which any number of waits can share.
///
/// One from [`Program::deadline`](super::Program::deadline) goes by the grader's clock. It is
/// extended by the time that a busy machine takes from the program or the driver, and it ends as
/// soon as the program does. Use it only on the thread that runs the check.
#[derive(Debug)]
pub struct Deadline {
    program: Option<u32>,
    began: Instant,
    last_asked: Instant,
    time: Duration,
    excused_millis: u64,
    has_passed: bool,
}

impl Deadline {
    /// A limit by the wall clock, for a wait in which no learner's program takes part.
    pub fn after(time: Duration) -> Deadline {
        Deadline::new(None, time)
    }

    pub(super) fn new(program: Option<u32>, time: Duration) -> Deadline {
        let now = Instant::now();
        Deadline {
            program,
            began: now,
            last_asked: now,
            time,
            excused_millis: 0,
            has_passed: false,
        }
    }

    /// Calls `attempt` until it returns a value. Each call is told how long it may block.
    ///
    /// The error is [`PipeError::Closed`] if the program has ended, and [`PipeError::Deadline`] if
    /// the time is up. Either way there is one more attempt, since what it waits for may have just come.
    pub fn wait_for<T>(
        &mut self,
        mut attempt: impl FnMut(Duration) -> Option<T>,
    ) -> Result<T, PipeError> {
        // Without this, a program that sends without a pause would win every last attempt.
        if self.has_passed {
            return Err(PipeError::Deadline);
        }
        loop {
            if let Err(broken) = self.check_if_due() {
                self.has_passed = matches!(broken, Broken::Deadline);
                return attempt(LAST_TRY).ok_or(pipe_error(broken));
            }
            if let Some(value) = attempt(ASK_EVERY) {
                return Ok(value);
            }
        }
    }

    fn check_if_due(&mut self) -> Result<(), Broken> {
        let waited = self.began.elapsed();
        let Some(program) = self.program else {
            return (waited < self.time).then_some(()).ok_or(Broken::Deadline);
        };
        if self.last_asked.elapsed() >= ASK_EVERY {
            self.excused_millis = ask::<Result<u64, Broken>>(&Request::Wait {
                program,
                millis: self.time.as_millis() as u64,
                waited: waited.as_millis() as u64,
                excused: self.excused_millis,
            })?;
            self.last_asked = Instant::now();
        }
        Ok(())
    }
}
