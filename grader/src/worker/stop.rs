//! Why a function stopped without returning a value, and how to tell the learner.

use crate::compile::Program;
use crate::machine;
use crate::report::{Place, Status};
use crate::text::one_line;
use mcp_lab::ipc::harness::{Cause, Report};
use std::mem::discriminant;

/// A call that ended in a crash, a timeout or a `todo!()`.
#[derive(Clone, Debug)]
pub struct Stop {
    cause: Cause,
    /// The line that was running, or else the function's first.
    pub place: Option<Place>,
    /// Whether `place` is the line that was running.
    is_exact: bool,
}

impl Stop {
    pub(super) fn new(function_starts: Option<Place>) -> Stop {
        Stop {
            cause: Cause::Vanished,
            place: function_starts,
            is_exact: false,
        }
    }

    /// Whether the cause is settled. A panic is not final, since the learner's code may catch it.
    pub(super) fn is_final(&self) -> bool {
        !matches!(self.cause, Cause::Vanished | Cause::Panic(_))
    }

    pub(super) fn is_overflow(&self) -> bool {
        self.cause == Cause::Stack
    }

    /// Whether a backtrace would say more.
    pub(super) fn lacks_line(&self) -> bool {
        !self.is_exact && !matches!(self.cause, Cause::Vanished | Cause::Garbled)
    }

    pub(super) fn is_timeout(&self) -> bool {
        self.cause == Cause::Time
    }

    /// Takes the line from a second run, if that stopped in the same way.
    pub(super) fn take_line_from(&mut self, again: Stop) {
        let is_alike = discriminant(&self.cause) == discriminant(&again.cause);
        if is_alike {
            self.place = again.place;
            self.is_exact = again.is_exact;
        } else if self.is_timeout() && again.cause == Cause::Stdin {
            *self = again;
        }
    }

    pub(super) fn set_cause(&mut self, cause: Cause) {
        if !self.is_final() {
            self.cause = cause;
        }
    }

    /// Records one of the harness's messages. Returns true if that message settled the cause.
    pub(super) fn record(&mut self, report: Report, program: &Program) -> bool {
        let was_final = self.is_final();
        // If an earlier panic was caught, its line is not the line of this new stop.
        self.is_exact &= !matches!(report, Report::Stopping(_));
        match report {
            Report::Stopping(Cause::Panic(text)) => {
                self.set_cause(Cause::Panic(one_line(&text, 200)))
            }
            Report::Stopping(cause) => self.set_cause(cause),
            Report::At { place, in_stdin } => {
                self.is_exact = true;
                self.place = program.place(&place).or(self.place.take());
                if in_stdin && self.cause == Cause::Time {
                    self.cause = Cause::Stdin;
                }
            }
            _ => {}
        }
        self.is_final() && !was_final
    }

    fn placeholder(&self) -> Option<&'static str> {
        match &self.cause {
            Cause::Panic(text) => mcp_lab::rules::placeholder(text),
            _ => None,
        }
    }

    pub fn status(&self) -> Status {
        match self.cause {
            _ if self.placeholder().is_some() => Status::NotWritten,
            Cause::Time | Cause::Stdin => Status::TimedOut,
            _ => Status::Crashed,
        }
    }

    /// Whether it panicked over a shortage, such as a full disk.
    pub(crate) fn names_a_shortage(&self) -> bool {
        matches!(&self.cause, Cause::Panic(text) if machine::shortage_in(text).is_some())
    }

    /// Describes the stop. For a holdout, `may_quote` is false and only the status is given. The
    /// code controls its message, its line and even its cause, and could leak an input through any.
    pub fn describe(&self, may_quote: bool) -> String {
        if !may_quote {
            return match self.status() {
                Status::NotWritten => "not written yet".into(),
                Status::TimedOut => "timed out".into(),
                _ => "crashed".into(),
            };
        }
        let place = self
            .place
            .as_ref()
            .map_or("your code".into(), Place::to_string);
        if let Some(placeholder) = self.placeholder() {
            return format!("not written yet (replace the {placeholder} at {place})");
        }
        let (what, advice) = match &self.cause {
            Cause::Panic(text) => (format!("crashed with {text}"), ""),
            Cause::Exit => (
                "crashed with a call to exit".into(),
                ". Return a value instead",
            ),
            Cause::Abort => ("crashed with an abort".into(), ". Return a value instead"),
            Cause::Vanished => ("crashed with no explanation: its process ended".into(), ""),
            Cause::Stack => (
                "crashed with a stack overflow".into(),
                ". Does it call itself for ever?",
            ),
            Cause::Memory(limit) => (
                format!("crashed with over {limit} MB of memory in use"),
                ". Does something grow without end?",
            ),
            Cause::Flood => (
                "crashed with over 1 MB printed in one call".into(),
                ". Print less",
            ),
            Cause::Garbled => (
                "crashed with a result too large or too deep to read".into(),
                "",
            ),
            Cause::Time => ("timed out".into(), ". Is there a loop that never ends?"),
            Cause::Stdin => (
                "timed out waiting for keyboard input".into(),
                ". Use only the arguments",
            ),
        };
        format!("{what} ({place}){advice}")
    }
}
