//! Looks for the smallest input on which a learner's function differs from the reference.
//!
//! It starts from the holdouts, so only a facilitator's copy can look for one, and no report has one.

use crate::cases::{self, Case, CaseGenerator, Rule, UNKNOWN_RULE, mismatch};
use crate::course::Lesson;
use crate::part::Part;
use crate::records::progress;
use crate::worker::{Outcome, SHORT_TIME_LIMIT, TIME_LIMIT, Worker};
use crate::{Grader, Kit, Options, Status, Submission};
use anyhow::{Context, Result, bail, ensure};
use mcp_lab::ipc::companion::Counterexample;
use serde_json::Value;
use std::time::{Duration, Instant};

/// This many failing cases are shrunk, since the smallest one doesn't always shrink the furthest.
const CASES_TO_SHRINK: usize = 4;
const TIME_TO_SHRINK: Duration = Duration::from_secs(20);
const NO_KNOWN_RULE: &str =
    "the checks can't tell which one this breaks. Compare it with the contract";

/// Refuses in a student's copy, which has no reference to compare with.
pub fn require_teachers_copy(kit: &Kit) -> Result<()> {
    ensure!(
        kit.root.join("solutions").exists(),
        "a counterexample needs the teacher's copy of the kit, which has solutions/ and holdouts/. \
         Ask your teacher, or open a hint with `check hint` (in a notebook, `lab.hint`)"
    );
    Ok(())
}

/// Finds the input. If there is one to show, the learner's progress file records that help was given.
pub fn find(
    grader: &Grader,
    lesson: &Lesson,
    name: &str,
    submission: &Submission,
) -> Result<Counterexample> {
    let kit = &grader.kit;
    let exercise = lesson.exercise(name)?;
    exercise.signature.as_ref().with_context(|| {
        format!("`{name}` is a program, which has no one input. `check {}` shows the messages that fail", lesson.key())
    })?;
    require_teachers_copy(kit)?;
    let options = Options {
        holdouts: true,
        only: vec![name.into()],
        ..Options::default()
    };
    let exam = grader.exam(lesson, &options)?;
    let part = &exam.parts[0];
    let program = grader.compile(&exam, submission)?;
    let target = part.target.as_ref().context("it is not a function")?;
    let no_input = |summary| Counterexample {
        summary,
        lines: Vec::new(),
    };
    if let Some(error) = program.error_in(name) {
        return Ok(no_input(format!(
            "`{name}` can't run, so mend that first: {}.",
            error.message
        )));
    }
    let mut all: Vec<_> = part.cases().collect();
    all.sort_by_cached_key(|case| cases::size(&case.args()));
    let mut worker = Worker::new(&program);
    let mut starts = Vec::new();
    let mut unwritten = None;
    for &case in &all {
        worker.set_time_limit(TIME_LIMIT);
        let outcome = worker.call_if_it_fits(name, case.args_as_json())?;
        let outcome = outcome.with_context(|| {
            let key = lesson.key();
            format!("a case does not fit `{name}`. `check {key} --solutions --holdouts` says which")
        })?;
        match status(case, &outcome) {
            Status::Passed => {}
            Status::NotWritten => unwritten = outcome.err(),
            own => starts.push((case.clone(), outcome, own)),
        }
        let is_slow = starts
            .iter()
            .any(|(_, _, status)| *status == Status::TimedOut);
        if starts.len() == CASES_TO_SHRINK || is_slow || unwritten.is_some() && starts.is_empty() {
            break;
        }
    }
    let Some((mut best, mut outcome, _)) = starts.first().cloned() else {
        return Ok(no_input(match unwritten {
            Some(stop) => format!("`{name}` is {}.", stop.describe(true)),
            None => format!(
                "`{name}` agrees with the reference on all {} inputs that were tried.",
                all.len()
            ),
        }));
    };

    let files = kit.holdouts(lesson, name)?;
    let generator = CaseGenerator {
        kit,
        toolchain: &grader.toolchain,
        exercise,
        target,
        seed: options.seed,
        seeded: None,
        domain: files.domain,
    };
    let deadline = Instant::now() + TIME_TO_SHRINK;
    let mut is_cut_short = false;
    let shrunk = generator.with_oracle(&mut |oracle| {
        for (start, _, fault) in &starts {
            cases::shrink(&start.args(), &mut |arguments: &[Value]| {
                is_cut_short = Instant::now() > deadline;
                if is_cut_short {
                    bail!("out of time");
                }
                let Some(returns) = oracle(arguments)? else {
                    return Ok(false);
                };
                let case = Case::new(arguments, &returns);
                worker.set_time_limit(SHORT_TIME_LIMIT);
                let own = worker.call(name, case.args_as_json())?;
                // The smaller input must fail in the same way, or it may show another mistake.
                let shows_it = status(&case, &own) == *fault;
                if shows_it && cases::size(arguments) < cases::size(&best.args()) {
                    best = case;
                    outcome = own;
                }
                Ok(shows_it)
            })?;
        }
        Ok(())
    });
    let caveat = match shrunk {
        Err(_) if is_cut_short => " The search ran out of time, so there may be a smaller one.",
        Err(fault) => return Err(fault),
        Ok(true) => "",
        Ok(false) => {
            " The lesson's domain.rs doesn't cover it, so this is a case as it was written."
        }
    };

    progress::show_counterexample(kit, lesson, exercise)?;
    let example = cases::example(
        target,
        part.plain_words.as_ref(),
        &best,
        outcome.as_ref().ok(),
    );
    let mut lines: Vec<_> = example.to_string().lines().map(String::from).collect();
    lines.extend(
        outcome
            .err()
            .map(|stop| format!("yours:    {}", stop.describe(true))),
    );
    lines.push(format!("rule:     {}", broken_rule(part, &best)));
    Ok(Counterexample {
        summary: format!(
            "The smallest input found on which `{name}` differs from the reference.{caveat}"
        ),
        lines,
    })
}

/// Names a rule only for a written case. A smaller input may break another rule than the case that
/// it was made from.
fn broken_rule<'a>(part: &'a Part, failed: &Case) -> &'a str {
    let checks = part.visible.cases.iter().chain(&part.holdouts.cases);
    let has_it = |rule: &&Rule| {
        let mut cases = rule.cases.iter();
        cases.any(|case| case.args_as_json() == failed.args_as_json())
    };
    let written = checks
        .flat_map(|check| &check.rules)
        .filter(|rule| rule.id != UNKNOWN_RULE)
        .find(has_it);
    written.map_or(NO_KNOWN_RULE, |rule| &rule.hint)
}

fn status(case: &Case, outcome: &Outcome) -> Status {
    match outcome {
        Ok(returned) if mismatch(&case.returns(), returned).is_none() => Status::Passed,
        Ok(_) => Status::Wrong,
        Err(stop) => stop.status(),
    }
}
