//! Runs a lesson's checks against the learner's compiled code, and gives each check its verdict.
//!
//! A check is either a table of cases, which is compared here, or one of a driver's checks. Either
//! way, the verdict is decided outside the process that runs the learner's code.

mod failure;

use crate::allowance::{Allowance, Meter, Writes};
use crate::cases::{Check, example, mismatch};
use crate::compile::{Program, Target};
use crate::driver::{Driver, RunningDriver, Suspicion};
use crate::part::Part;
use crate::report::{BuildError, CheckResult, Status};
use crate::text::{json_list, one_line};
use crate::worker::{Reply, SHORT_TIME_LIMIT, TIME_LIMIT, Worker};
use crate::{machine, os};
use anyhow::{Context, Result, anyhow, bail, ensure};
use failure::{Failure, MAX_HINT_CHARS};
use mcp_lab::ipc::driver::{self, Order};
use std::thread;

const PRINTED_BYTES_PER_CHECK: usize = 2_000;

/// What a judge has found so far.
#[derive(Default)]
pub(crate) struct Findings {
    pub results: Vec<CheckResult>,
    pub notes: Vec<String>,
    /// Errors that an interpreter found as it loaded the program, such as a missing import.
    pub errors: Vec<BuildError>,
    pub printed_on_stdout: bool,
}

impl Findings {
    /// Exercises with the same error share one entry.
    fn add_error(&mut self, error: BuildError) {
        let mut errors = self.errors.iter_mut();
        match errors.find(|known| known.message == error.message) {
            Some(known) => {
                known.exercises.extend(error.exercises);
                known.exercises.dedup();
            }
            None => self.errors.push(error),
        }
    }

    /// The result of the visible check in which this exercise's program could not be loaded.
    fn failure_to_load(&self, exercise: &str) -> Option<&CheckResult> {
        let mut results = self.results.iter();
        results
            .find(|result| result.exercise == exercise && result.status == Status::DoesNotCompile)
    }
}

struct Judge<'a> {
    program: &'a Program,
    worker: Worker<'a>,
    seed: u64,
    allowance: Allowance,
    /// Whether the checks being run are the hidden ones. It never goes back to false.
    is_hidden: bool,
    /// Whether the remaining checks are only listed, because an earlier stage has failed.
    has_stopped: bool,
    /// What the code has printed in the current check. If a call fails, it is that call's output.
    printed: String,
    /// The files that functions have written. The driver counts those of a whole program.
    writes: Writes,
    found: Findings,
}

/// Runs every visible check before the code gets its first hidden input. So the code cannot copy a
/// hidden input into anything that a learner is shown, whatever it keeps in memory or in files.
pub(crate) fn judge(
    program: &Program,
    parts: &[Part],
    seed: u64,
    stop_early: bool,
) -> Result<Findings> {
    let allowance = if program.is_command() {
        Allowance::unlimited()
    } else if program.script.is_some() {
        Allowance::for_interpreter()
    } else {
        Allowance::default()
    };
    let mut judge = Judge::new(program, seed, allowance);
    judge.run_exercises(parts, stop_early)?;
    judge.start_holdouts();
    judge.run_exercises(parts, stop_early)?;
    let mut found = judge.found;
    let place = |result: &CheckResult| parts.iter().position(|part| part.name == result.exercise);
    found.results.sort_by_key(place);
    Ok(found)
}

impl<'a> Judge<'a> {
    fn new(program: &'a Program, seed: u64, allowance: Allowance) -> Self {
        Judge {
            program,
            worker: Worker::new(program),
            seed,
            allowance,
            is_hidden: false,
            has_stopped: false,
            printed: String::new(),
            writes: Writes::default(),
            found: Findings {
                notes: program.notes.clone(),
                ..Findings::default()
            },
        }
    }

    fn start_holdouts(&mut self) {
        self.is_hidden = true;
        self.worker.has_seen_hidden = true;
    }

    fn run_exercises(&mut self, parts: &[Part], stop_early: bool) -> Result<()> {
        self.has_stopped = false;
        for (index, part) in parts.iter().enumerate() {
            if part.target.is_none() && !stop_early && self.allowance.is_running_low() {
                let mut groups = parts[index..].chunks(self.allowance.parallel_stages());
                return groups.try_for_each(|group| self.run_in_parallel(group));
            }
            self.run_exercise(part)?;
            self.has_stopped |= stop_early && !self.has_passed(part);
        }
        Ok(())
    }

    /// A program that never answers makes every check wait until its time limit. Running the checks
    /// in parallel shortens the total, and still gives each check its full time.
    fn run_in_parallel(&mut self, parts: &[Part]) -> Result<()> {
        os::allow_more_open_files();
        let copies = parts.iter().map(|_| self.program.duplicate());
        let copies = copies.collect::<Result<Vec<_>>>()?;
        let finished = thread::scope(|scope| {
            let mut threads = Vec::new();
            for (part, copy) in parts.iter().zip(&copies) {
                let mut judge = Judge::new(copy, self.seed, self.allowance.clone());
                if self.is_hidden {
                    judge.start_holdouts();
                }
                threads.push(thread::Builder::new().spawn_scoped(scope, move || {
                    judge.run_exercise(part)?;
                    anyhow::Ok((judge.found, judge.allowance))
                })?);
            }
            let crashed = |_| anyhow!("a thread of the grader crashed");
            let joined = threads.into_iter().map(|one| one.join().map_err(crashed)?);
            joined.collect::<Result<Vec<_>>>()
        })?;
        for (found, allowance) in finished {
            self.found.results.extend(found.results);
            self.found.notes.extend(found.notes);
            for error in found.errors {
                self.found.add_error(error);
            }
            self.allowance.join(&allowance);
        }
        Ok(())
    }

    fn run_exercise(&mut self, part: &Part) -> Result<()> {
        let (checks, label) = if self.is_hidden {
            (&part.holdouts, "holdout: ")
        } else {
            (&part.visible, "")
        };
        if let Some(target) = &part.target {
            for check in &checks.cases {
                let name = format!("{}: {label}{}", part.name, check.name);
                self.record(part, name, |judge, meter| {
                    judge.run_cases(part, target, check, meter)
                })?;
            }
        }
        if let Some(driver) = &checks.driver {
            self.run_driver(part, driver, label)?;
        }
        Ok(())
    }

    /// Runs one check if it can be run, and adds its result to the findings.
    fn record(
        &mut self,
        part: &Part,
        name: String,
        run: impl FnMut(&mut Self, &mut Meter) -> Result<Option<Failure>>,
    ) -> Result<()> {
        let mut result = CheckResult {
            name,
            exercise: part.name.clone(),
            holdout: self.is_hidden,
            status: Status::Passed,
            rule: None,
            message: String::new(),
            place: None,
            example: None,
            printed: String::new(),
            messages: Vec::new(),
        };
        if let Some(error) = self.program.error_in(&part.name) {
            result.status = Status::DoesNotCompile;
            result.message = error.message.clone();
            result.place = error.place.clone();
            result.rule = part.target.is_none().then(|| "compiles".into());
        } else if let Some(earlier) = self.found.failure_to_load(&part.name) {
            result.status = earlier.status;
            result.message = earlier.message.clone();
            result.place = earlier.place.clone();
            result.rule = earlier.rule.clone();
        } else if self.has_stopped {
            result.status = Status::NotWritten;
            result.message = "not tried: an earlier stage comes first".into();
        } else if let Some(failure) = self.run_with_retry(part, run)? {
            failure.write_to(&mut result);
            if result.status == Status::DoesNotCompile {
                self.found.add_error(BuildError {
                    exercises: vec![part.name.clone()],
                    message: result.message.clone(),
                    place: result.place.clone(),
                    compiler: (result.place.iter())
                        .map(|place| format!("{} | {}", place.line, place.code))
                        .collect(),
                });
            }
        }
        let printed = std::mem::take(&mut self.printed);
        if !self.is_hidden {
            result.printed = printed;
        }
        self.found.results.push(result);
        Ok(())
    }

    /// Runs a check, and runs it again if the machine may have made it fail. If the machine is still
    /// the likely cause, the result is an error and not a verdict.
    fn run_with_retry(
        &mut self,
        part: &Part,
        mut run: impl FnMut(&mut Self, &mut Meter) -> Result<Option<Failure>>,
    ) -> Result<Option<Failure>> {
        let first = self.run_once(part, &mut run)?;
        if first.as_ref().and_then(Failure::suspicion).is_none() {
            return Ok(first);
        }
        let second = self.run_once(part, &mut run)?;
        match second.as_ref().and_then(Failure::suspicion) {
            Some(Suspicion::OutOfMemory) => return Err(machine::killed("a process")),
            Some(Suspicion::Starved) => return Err(machine::too_busy()),
            Some(Suspicion::Shortage) => machine::require_ample_room(self.program.folder())?,
            Some(Suspicion::Killed | Suspicion::Slowed) | None => {}
        }
        Ok(second)
    }

    fn run_once(
        &mut self,
        part: &Part,
        run: &mut impl FnMut(&mut Self, &mut Meter) -> Result<Option<Failure>>,
    ) -> Result<Option<Failure>> {
        let has_timed_out = self
            .results_of(part)
            .any(|earlier| earlier.status == Status::TimedOut);
        self.worker.set_time_limit(if has_timed_out {
            SHORT_TIME_LIMIT
        } else {
            TIME_LIMIT
        });
        self.printed.clear();
        let mut meter = self.allowance.meter();
        if let Some(overrun) = meter.overrun() {
            return Ok(Some(overrun.into()));
        }
        let outcome = run(self, &mut meter);
        // This covers an error as well as a failure, since a full disk can also stop a driver.
        if !matches!(outcome, Ok(None)) {
            machine::require_health(self.program.folder())?;
        }
        let failure = outcome?;
        if part.target.is_some() {
            meter.count_writes(&mut self.writes, self.program);
        }
        self.allowance.charge(&meter, failure.is_none());
        Ok(failure)
    }

    fn results_of(&self, part: &Part) -> impl Iterator<Item = &CheckResult> {
        let results = self.found.results.iter();
        results.filter(|result| result.exercise == part.name)
    }

    fn has_passed(&self, part: &Part) -> bool {
        self.results_of(part)
            .all(|result| result.status == Status::Passed)
    }

    /// Calls a function once. See [`Worker::call_expecting`] for `expected`.
    fn call(
        &mut self,
        function: &str,
        arguments: &str,
        expected: Option<&str>,
        meter: &mut Meter,
    ) -> Result<Reply> {
        let reply = self.worker.call_expecting(function, arguments, expected)?;
        meter.excuse(self.worker.time_lost);
        self.found.printed_on_stdout |= self.worker.printed.on_stdout && !self.is_hidden;
        if self.printed.len() < PRINTED_BYTES_PER_CHECK {
            self.printed += &self.worker.printed.start;
        }
        Ok(reply)
    }

    fn run_cases(
        &mut self,
        part: &Part,
        target: &Target,
        check: &Check,
        meter: &mut Meter,
    ) -> Result<Option<Failure>> {
        for rule in &check.rules {
            for (index, case) in rule.cases.iter().enumerate() {
                if let Some(overrun) = meter.overrun() {
                    return Ok(Some(overrun.into()));
                }
                let arguments = case.args_as_json();
                let outcome = match self.call(&part.name, arguments, case.exact_result(), meter)? {
                    Reply::AsExpected => continue,
                    Reply::Finished(outcome) => outcome,
                    Reply::Misfit => bail!(check.misfit(rule, index, target)),
                };
                let returned = outcome.as_ref().ok();
                if returned.is_some_and(|value| mismatch(&case.returns(), value).is_none()) {
                    continue;
                }
                check.require_result(rule, index, target)?;
                self.printed = self.worker.printed.start.clone();
                return Ok(Some(Failure {
                    status: Status::Wrong,
                    rule: rule.id.clone(),
                    hint: rule.hint_after(self.results_of(part)).into(),
                    example: Some(example(target, part.plain_words.as_ref(), case, returned)),
                    stop: outcome.err(),
                    place: None,
                    messages: Vec::new(),
                    suspicion: None,
                }));
            }
        }
        Ok(None)
    }

    /// Asks a driver for the names of its checks, and runs each of them.
    fn run_driver(&mut self, part: &Part, driver: &Driver, label: &str) -> Result<()> {
        let mut running = driver.start(self.program, &part.name)?;
        let mut unlimited = Allowance::unlimited().meter();
        let listed = running.order(Order::List, &mut unlimited, &mut |_, _| Ok(None))?;
        let names = listed.map(|done| done.texts).unwrap_or_default();
        ensure!(
            !names.is_empty(),
            "{} has no check for `{}`. Add one, or mend the exercise's name there",
            driver.source.display(),
            part.name
        );
        for (index, name) in names.iter().enumerate() {
            self.record(part, format!("{label}{name}"), |judge, meter| {
                judge.run_driver_check(part, &mut running, index, meter)
            })?;
        }
        // A hidden driver's remarks could quote what the code did with a hidden input.
        if !self.is_hidden && self.program.error_in(&part.name).is_none() {
            let order = Order::Remark {
                is_complete: self.has_passed(part),
            };
            let done = running.order(order, &mut self.allowance.meter(), &mut |_, _| Ok(None))?;
            let remarks = done.map(|done| done.texts).unwrap_or_default();
            let notes = remarks.iter().map(|note| one_line(note, MAX_HINT_CHARS));
            self.found.notes.extend(notes);
        }
        Ok(())
    }

    fn run_driver_check(
        &mut self,
        part: &Part,
        running: &mut RunningDriver,
        index: usize,
        meter: &mut Meter,
    ) -> Result<Option<Failure>> {
        let source = running.driver.source.display();
        let mut stop = None;
        let order = Order::Run {
            check: index,
            seed: self.seed,
        };
        let done = running.order(order, meter, &mut |arguments, meter| {
            let reply = self.call(&part.name, &json_list(arguments), None, meter)?;
            let outcome = reply.into_outcome().with_context(|| {
                let name = &part.name;
                format!("{source} calls `{name}` with arguments that don't fit its signature")
            })?;
            Ok(outcome.map_err(|why| stop = Some(why)).ok())
        })?;
        let done = match done {
            Ok(done) => done,
            Err(overrun) => return Ok(Some(overrun.into())),
        };
        // A function that crashed has failed, even if the driver did not say so.
        let crashed = stop.as_ref().map(|_| driver::Failure::wrong("runs", ""));
        let Some(mut failure) = done.failure.or(crashed).map(Failure::from) else {
            return Ok(None);
        };
        let script = self.program.script.as_ref();
        if let Some(diagnosis) = script.and_then(|script| script.diagnose(&done.stderr)) {
            failure.explain(diagnosis, self.is_hidden);
        }
        if ![Status::NotWritten, Status::DoesNotCompile].contains(&failure.status) {
            let start = done.stderr.len().saturating_sub(PRINTED_BYTES_PER_CHECK);
            self.printed += &done.stderr[done.stderr.ceil_char_boundary(start)..];
        }
        if self.is_hidden {
            failure.keep_public_hint(part.visible.driver.as_ref());
        }
        failure.stop = stop;
        failure.suspicion = done.suspicion;
        Ok(Some(failure))
    }
}
