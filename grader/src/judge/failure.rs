//! Why a check failed, and how much of that its report may show.

use crate::allowance::Overrun;
use crate::cases::UNKNOWN_RULE;
use crate::driver::{Driver, Suspicion};
use crate::language::Diagnosis;
use crate::report::{CheckResult, Example, Place, Status, WireMessage};
use crate::text::one_line;
use crate::worker::Stop;
use mcp_lab::ipc::driver;

/// A driver's hint is cut to this length, because it may quote the learner's program.
pub const MAX_HINT_CHARS: usize = 600;

pub struct Failure {
    pub status: Status,
    pub rule: String,
    /// For a hidden check, this holds only text that the course's author wrote.
    pub hint: String,
    pub stop: Option<Stop>,
    /// The learner's line, as the traceback of a whole program gave it.
    pub place: Option<Place>,
    pub example: Option<Example>,
    pub messages: Vec<WireMessage>,
    pub suspicion: Option<Suspicion>,
}

impl From<Overrun> for Failure {
    fn from(overrun: Overrun) -> Failure {
        Failure {
            status: overrun.status(),
            rule: overrun.rule().into(),
            hint: overrun.hint(),
            stop: None,
            place: None,
            example: None,
            messages: Vec::new(),
            suspicion: None,
        }
    }
}

impl From<driver::Failure> for Failure {
    fn from(failure: driver::Failure) -> Failure {
        Failure {
            status: match failure.status {
                driver::Status::Wrong => Status::Wrong,
                driver::Status::NotWritten => Status::NotWritten,
                driver::Status::Crashed => Status::Crashed,
                driver::Status::TimedOut => Status::TimedOut,
            },
            rule: failure.rule,
            hint: one_line(&failure.hint, MAX_HINT_CHARS),
            stop: None,
            place: None,
            example: None,
            messages: failure.lines.into_iter().map(Into::into).collect(),
            suspicion: None,
        }
    }
}

impl Failure {
    /// Adds what a program's traceback says. A hidden check learns only that it is not written yet,
    /// since the program could have put a hidden input in the traceback.
    pub fn explain(&mut self, diagnosis: Diagnosis, is_hidden: bool) {
        if diagnosis.status == Status::Crashed && !is_hidden {
            // A driver quotes the end of stderr after a crash, and the diagnosis says it better.
            let what_happened = self.hint.split(". On stderr it said").next();
            let what_happened = what_happened.unwrap_or_default();
            self.hint = format!("{what_happened}. It raised {}", diagnosis.message);
        } else if diagnosis.status == Status::NotWritten || !is_hidden {
            self.status = diagnosis.status;
            self.hint = diagnosis.message;
            self.messages.clear();
            if let Some(rule) = diagnosis.rule {
                self.rule = rule.into();
            }
        }
        self.place = diagnosis.place;
    }

    /// A hidden driver's hint may quote a hidden input, or what the program wrote. So the hint is
    /// kept only if the same text is in the `visible` driver, which learners can already read.
    pub fn keep_public_hint(&mut self, visible: Option<&Driver>) {
        if visible.is_some_and(|driver| driver.contains_text(&self.hint)) {
            return;
        }
        self.hint = match self.status {
            Status::NotWritten => "not written yet".into(),
            Status::Crashed => "the program stopped too soon".into(),
            Status::TimedOut => format!("timed out, under the rule `{}`", self.rule),
            _ => format!("it breaks the rule `{}`", self.rule),
        };
    }

    pub fn suspicion(&self) -> Option<Suspicion> {
        let names_a_shortage = self.stop.as_ref().is_some_and(Stop::names_a_shortage);
        self.suspicion
            .or(names_a_shortage.then_some(Suspicion::Shortage))
    }

    /// Fills in `result`. A hidden check gets a status and a rule, but nothing that the code wrote.
    pub fn write_to(self, result: &mut CheckResult) {
        let is_visible = !result.holdout;
        result.status = self.stop.as_ref().map_or(self.status, Stop::status);
        let is_unwritten = self.stop.is_some() && result.status == Status::NotWritten;
        result.message = match &self.stop {
            None => self.hint,
            Some(stop) if is_visible || is_unwritten => stop.describe(is_visible),
            Some(stop) if self.rule == UNKNOWN_RULE => {
                format!("{}; {}", stop.describe(false), self.hint)
            }
            // With the case hidden, the rule is the only clue to what set off a crash.
            Some(stop) => format!("{}; the rule: {}", stop.describe(false), self.hint),
        };
        if !is_unwritten {
            result.rule = Some(self.rule);
        }
        if is_visible {
            result.place = self.stop.and_then(|stop| stop.place).or(self.place);
        }
        if is_visible && !is_unwritten {
            result.example = self.example;
            result.messages = self.messages;
        }
    }
}
