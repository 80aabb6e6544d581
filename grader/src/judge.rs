//! Runs an exercise's checks against the learner's compiled code. No verdict is reached in that
//! code's own process.

use crate::cases::{Check, example, mismatch};
use crate::compile::{Program, Target};
use crate::driver::Driver;
use crate::part::Part;
use crate::report::{CheckResult, Example, Status, WireMessage};
use crate::text::{json_list, one_line};
use crate::worker::{Outcome, SECOND_TIME_LIMIT, Stop, TIME_LIMIT, Worker};
use anyhow::Result;
use mcp_lab::ipc::driver::{self, Order};

const PRINTED_BYTES_A_CHECK: usize = 2_000;
/// A driver's hint may quote the learner's program.
const MAX_HINT_CHARS: usize = 600;

pub(crate) struct Judge<'a> {
    program: &'a Program,
    worker: Worker<'a>,
    seed: u64,
    /// What the present check has printed: by its failing call alone, if it has one.
    printed: String,
    pub printed_on_stdout: bool,
    /// Whether checks are from now on listed, and not run.
    pub has_stopped: bool,
    pub results: Vec<CheckResult>,
    pub notes: Vec<String>,
}

/// Why a check failed.
struct Failure {
    status: Status,
    rule: String,
    hint: String,
    stop: Option<Stop>,
    example: Option<Example>,
    messages: Vec<WireMessage>,
}

impl<'a> Judge<'a> {
    pub fn new(program: &'a Program, seed: u64) -> Self {
        Judge {
            program,
            worker: Worker::new(program),
            seed,
            printed: String::new(),
            printed_on_stdout: false,
            has_stopped: false,
            results: Vec::new(),
            notes: program.notes.clone(),
        }
    }

    pub fn exercise(&mut self, part: &Part) -> Result<()> {
        for (checks, holdout) in [(&part.visible, false), (&part.holdouts, true)] {
            let label = if holdout { "holdout: " } else { "" };
            if let Some(target) = &part.target {
                for check in &checks.cases {
                    let name = format!("{}: {label}{}", part.name, check.name);
                    self.record(part, name, holdout, |judge| {
                        judge.cases(part, target, check)
                    })?;
                }
            }
            if let Some(driver) = &checks.driver {
                self.drive(part, driver, label, holdout)?;
            }
        }
        Ok(())
    }

    fn record(
        &mut self,
        part: &Part,
        name: String,
        holdout: bool,
        run: impl FnOnce(&mut Self) -> Result<Option<Failure>>,
    ) -> Result<()> {
        let mut result = CheckResult {
            name,
            exercise: part.name.clone(),
            holdout,
            status: Status::Passed,
            rule: None,
            message: String::new(),
            place: None,
            example: None,
            printed: String::new(),
            messages: Vec::new(),
        };
        let was_late = self
            .results_of(part)
            .any(|earlier| earlier.status == Status::TimedOut);
        self.worker.allow(if was_late {
            SECOND_TIME_LIMIT
        } else {
            TIME_LIMIT
        });
        if let Some(error) = self.program.error_in(&part.name) {
            result.status = Status::DoesNotCompile;
            result.message = error.message.clone();
            result.place = error.place.clone();
            result.rule = part.target.is_none().then(|| "compiles".into());
        } else if self.has_stopped {
            result.status = Status::NotWritten;
            result.message = "not tried: an earlier stage comes first".into();
        } else if let Some(failure) = run(self)? {
            result.blame(failure);
        }
        let printed = std::mem::take(&mut self.printed);
        if !holdout {
            result.printed = printed;
        }
        self.results.push(result);
        Ok(())
    }

    fn results_of(&self, part: &Part) -> impl Iterator<Item = &CheckResult> {
        self.results
            .iter()
            .filter(|result| result.exercise == part.name)
    }

    fn call(&mut self, function: &str, arguments: &str) -> Result<Outcome> {
        let outcome = self.worker.call(function, arguments)?;
        self.printed_on_stdout |= self.worker.printed.on_stdout;
        if self.printed.len() < PRINTED_BYTES_A_CHECK {
            self.printed += &self.worker.printed.start;
        }
        Ok(outcome)
    }

    fn cases(&mut self, part: &Part, target: &Target, check: &Check) -> Result<Option<Failure>> {
        for rule in &check.rules {
            for case in &rule.cases {
                let outcome = self.call(&part.name, case.args_as_json())?;
                let returned = outcome.as_ref().ok();
                if returned.is_some_and(|value| mismatch(&case.returns(), value).is_none()) {
                    continue;
                }
                self.printed = self.worker.printed.start.clone();
                return Ok(Some(Failure {
                    status: Status::Wrong,
                    rule: rule.id.clone(),
                    hint: rule.hint.clone(),
                    example: Some(example(target, part.plain_words.as_ref(), case, returned)),
                    stop: outcome.err(),
                    messages: Vec::new(),
                }));
            }
        }
        Ok(None)
    }

    fn drive(&mut self, part: &Part, driver: &Driver, label: &str, holdout: bool) -> Result<()> {
        let mut driver = driver.start(self.program, &part.name)?;
        let (names, _) = driver.order(Order::List, &mut |_| Ok(None))?;
        anyhow::ensure!(
            !names.is_empty(),
            "the driver of `{}` has no check",
            part.name
        );
        for (check, name) in names.iter().enumerate() {
            self.record(part, format!("{label}{name}"), holdout, |judge| {
                let (order, mut stop) = (
                    Order::Run {
                        check,
                        seed: judge.seed,
                    },
                    None,
                );
                let (_, failure) = driver.order(order, &mut |arguments| {
                    Ok(judge
                        .call(&part.name, &json_list(arguments))?
                        .map_err(|why| stop = Some(why))
                        .ok())
                })?;
                let stderr = std::mem::take(&mut driver.stderr);
                if failure
                    .as_ref()
                    .is_some_and(|failure| failure.status != driver::Status::NotWritten)
                {
                    let start = stderr.len().saturating_sub(PRINTED_BYTES_A_CHECK);
                    judge.printed += &stderr[stderr.ceil_char_boundary(start)..];
                }
                // A function that crashed has failed, whatever the driver made of that.
                let crashed = stop.as_ref().map(|_| driver::Failure::wrong("runs", ""));
                Ok(failure
                    .or(crashed)
                    .map(|failure| Failure::from_driver(failure, stop)))
            })?;
        }
        if self.program.error_in(&part.name).is_none() {
            let is_complete = self
                .results_of(part)
                .all(|result| result.status == Status::Passed);
            let (notes, _) = driver.order(Order::Remark { is_complete }, &mut |_| Ok(None))?;
            self.notes
                .extend(notes.iter().map(|note| one_line(note, MAX_HINT_CHARS)));
        }
        Ok(())
    }
}

impl Failure {
    fn from_driver(failure: driver::Failure, stop: Option<Stop>) -> Failure {
        Failure {
            status: match failure.status {
                driver::Status::Wrong => Status::Wrong,
                driver::Status::NotWritten => Status::NotWritten,
                driver::Status::Crashed => Status::Crashed,
                driver::Status::TimedOut => Status::TimedOut,
            },
            rule: failure.rule,
            hint: one_line(&failure.hint, MAX_HINT_CHARS),
            stop,
            example: None,
            messages: failure.lines.into_iter().map(Into::into).collect(),
        }
    }
}

impl CheckResult {
    fn blame(&mut self, failure: Failure) {
        (self.status, self.message) = match &failure.stop {
            // What a program says as it dies may quote the case.
            None if self.holdout && failure.status == Status::Crashed => {
                (failure.status, "the program stopped too soon".into())
            }
            None => (failure.status, failure.hint),
            // With the case hidden, the rule is the only clue to what set off a crash.
            Some(stop) if self.holdout && stop.status() != Status::NotWritten => (
                stop.status(),
                format!("{}; the rule: {}", stop.describe(false), failure.hint),
            ),
            Some(stop) => (stop.status(), stop.describe(!self.holdout)),
        };
        if failure
            .stop
            .as_ref()
            .is_none_or(|stop| stop.status() != Status::NotWritten)
        {
            self.rule = Some(failure.rule);
            if !self.holdout {
                (self.example, self.messages) = (failure.example, failure.messages);
            }
        }
        self.place = failure.stop.and_then(|stop| stop.place);
    }
}
