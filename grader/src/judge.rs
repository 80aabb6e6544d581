//! Runs an exercise's checks against a compiled answer. Every verdict is reached here, in the
//! grader's own process.

use crate::cases::{Check, example, mismatch};
use crate::compile::Program;
use crate::exam::Part;
use crate::report::{CheckResult, Example, Status};
use crate::worker::{Outcome, SECOND_TIME_LIMIT, Stop, TIME_LIMIT, Worker};
use anyhow::Result;
use serde_json::Value;

const PRINTED_BYTES_A_CHECK: usize = 2_000;

pub(crate) struct Judge<'a> {
    program: &'a Program,
    worker: Worker<'a>,
    /// What the present check has printed: by its failing call alone, if it has one.
    printed: String,
    pub printed_on_stdout: bool,
}

/// Why a check failed.
pub(crate) struct Failure {
    pub rule: String,
    pub hint: String,
    pub stop: Option<Stop>,
    pub example: Option<Example>,
}

impl<'a> Judge<'a> {
    pub fn new(program: &'a Program) -> Self {
        Judge {
            program,
            worker: Worker::new(program),
            printed: String::new(),
            printed_on_stdout: false,
        }
    }

    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Outcome> {
        let outcome = self.worker.call(function, arguments)?;
        self.printed_on_stdout |= self.worker.printed.on_stdout;
        if self.printed.len() < PRINTED_BYTES_A_CHECK {
            self.printed += &self.worker.printed.start;
        }
        Ok(outcome)
    }

    pub fn exercise(&mut self, part: &Part) -> Result<Vec<CheckResult>> {
        let function = &part.target.name;
        let mut results = Vec::new();
        for check in &part.visible {
            let name = format!("{function}: {}", check.name);
            self.record(&mut results, function, name, false, |judge| {
                judge.cases(part, check)
            })?;
        }
        for scenario in &part.scenarios {
            self.record(
                &mut results,
                function,
                scenario.name.into(),
                false,
                scenario.play,
            )?;
        }
        for check in &part.holdouts {
            let name = format!("{function}: holdout: {}", check.name);
            self.record(&mut results, function, name, true, |judge| {
                judge.cases(part, check)
            })?;
        }
        Ok(results)
    }

    fn record(
        &mut self,
        results: &mut Vec<CheckResult>,
        function: &str,
        name: String,
        holdout: bool,
        run: impl FnOnce(&mut Self) -> Result<Option<Failure>>,
    ) -> Result<()> {
        let mut result = CheckResult {
            name,
            exercise: function.into(),
            holdout,
            status: Status::Passed,
            rule: None,
            message: String::new(),
            place: None,
            example: None,
            printed: String::new(),
        };
        let was_late = results
            .iter()
            .any(|earlier| earlier.status == Status::TimedOut);
        self.worker.allow(if was_late {
            SECOND_TIME_LIMIT
        } else {
            TIME_LIMIT
        });
        if let Some(error) = self.program.error_in(function) {
            result.status = Status::DoesNotCompile;
            result.message = error.message.clone();
            result.place = error.place.clone();
        } else if let Some(failure) = run(self)? {
            result.blame(failure);
        }
        let printed = std::mem::take(&mut self.printed);
        if !holdout {
            result.printed = printed;
        }
        results.push(result);
        Ok(())
    }

    fn cases(&mut self, part: &Part, check: &Check) -> Result<Option<Failure>> {
        for rule in &check.rules {
            for case in &rule.cases {
                let outcome = self.call(&part.target.name, &case.args)?;
                let returned = outcome.as_ref().ok();
                if returned.is_some_and(|value| mismatch(&case.returns, value).is_none()) {
                    continue;
                }
                self.printed = self.worker.printed.start.clone();
                let example = example(&part.target, part.plain_words.as_ref(), case, returned);
                return Ok(Some(Failure {
                    rule: rule.id.clone(),
                    hint: rule.hint.clone(),
                    stop: outcome.err(),
                    example: Some(example),
                }));
            }
        }
        Ok(None)
    }
}

impl CheckResult {
    fn blame(&mut self, failure: Failure) {
        (self.status, self.message) = match &failure.stop {
            None => (Status::Wrong, failure.hint),
            // With the case hidden, the rule is the only clue to what set off a crash.
            Some(stop) if self.holdout && stop.status() != Status::NotWritten => (
                stop.status(),
                format!("{}; the rule: {}", stop.describe(false), failure.hint),
            ),
            Some(stop) => (stop.status(), stop.describe(!self.holdout)),
        };
        self.place = failure.stop.and_then(|stop| stop.place);
        if self.status != Status::NotWritten {
            self.rule = Some(failure.rule);
            self.example = failure.example.filter(|_| !self.holdout);
        }
    }
}
