//! Turns the submissions into counts. If a submission doesn't show something, it is in none of the
//! counts for that thing, and the page reports it as unknown.

use crate::pages::results::short_name;
use crate::rubric::Rubric;
use crate::status::{Flag, GradeStatus};
use crate::store::Row;
use grader::cases::UNKNOWN_RULE;
use grader::records::progress::Help;
use grader::{LessonReport, Status};
use std::collections::{BTreeMap, BTreeSet};

/// The levels of help are no hint, hints 1 to 3, and a revealed answer or counterexample.
const HIGHEST_HINT: usize = 3;
const REVEALED: usize = HIGHEST_HINT + 1;

/// How an exercise ended for one student, in the order in which the page draws the counts.
enum Solved {
    WithNoHint,
    AfterHints,
    AfterReveal,
    WithHelpUnknown,
    NotPassed,
}

#[derive(Default)]
pub struct Tally {
    is_program: bool,
    pub synthetic: bool,
    pub worked_examples: usize,
    pub set_aside: usize,
    /// How many submissions are neither of those. Every field below is about these.
    pub students: usize,
    pub graded: usize,
    pub statuses: BTreeMap<GradeStatus, usize>,
    /// How many made a successful call with functions that pass their checks.
    pub connected: usize,
    /// How many have a record that shows whether they did.
    pub connection_known: usize,
    /// The key is an exercise and a check. A holdout is counted with the visible check of the same name.
    pub failed_checks: BTreeMap<(String, String), FailedCheck>,
    /// How many gave a wrong answer in a check that can't tell which rule was broken. That shows no
    /// misconception, so it is not in `failed_checks`.
    pub failed_for_unknown_rule: usize,
    /// For each exercise, how many reached each level of help.
    pub help: BTreeMap<String, [usize; 5]>,
    /// For each exercise, how many ended in each of the ways that [`Solved`] lists.
    pub solved: BTreeMap<String, [usize; 5]>,
    /// For each stage, the minutes of each student for whom they are known.
    pub minutes: BTreeMap<String, Vec<f64>>,
    /// For each dimension of the rubric, how many were given each level.
    pub rubric: Vec<Vec<usize>>,
    /// The rubric total of each submission that is fully scored.
    pub totals: Vec<f64>,
}

#[derive(Default)]
pub struct FailedCheck {
    pub students: usize,
    /// How many were given each rule's hint.
    pub hints: BTreeMap<String, usize>,
}

impl Tally {
    pub fn new(rubric: &Rubric, is_program: bool) -> Tally {
        Tally {
            rubric: rubric
                .dimensions
                .iter()
                .map(|dimension| vec![0; dimension.levels.len()])
                .collect(),
            is_program,
            ..Tally::default()
        }
    }

    pub fn add(&mut self, row: &Row, is_set_aside: bool) {
        let evidence = &row.outcome.evidence;
        self.synthetic |= evidence.synthetic;
        if is_set_aside {
            self.set_aside += 1;
            return;
        }
        if evidence.worked_example {
            self.worked_examples += 1;
            return;
        }
        self.students += 1;
        *self.statuses.entry(row.outcome.status).or_default() += 1;
        if let Some(connected) = evidence.connected {
            self.connection_known += 1;
            self.connected += usize::from(connected);
        }
        for (exercise, help) in evidence.help.iter().flatten() {
            let level = if help.revealed || help.counterexample {
                REVEALED
            } else {
                help.highest_hint.min(HIGHEST_HINT)
            };
            self.help.entry(exercise.clone()).or_default()[level] += 1;
        }
        for (stage, minutes) in &evidence.minutes {
            self.minutes
                .entry(stage.clone())
                .or_default()
                .push(*minutes);
        }
        if !row.has(Flag::ScoredEarlierWork) {
            let scored = row.rubric.dimensions.iter().zip(&row.scores);
            for (spread, (dimension, points)) in self.rubric.iter_mut().zip(scored) {
                if let Some(level) = points.and_then(|points| dimension.level(points)) {
                    spread[level] += 1;
                }
            }
        }
        self.totals.extend(row.total());
        if let Some(report) = &row.outcome.report {
            self.graded += 1;
            self.add_failed_checks(report);
            self.add_solved(report, evidence.help.as_ref());
        }
    }

    /// Only wrong answers are counted, because the message of a crash could quote the learner.
    fn add_failed_checks(&mut self, report: &LessonReport) {
        let (of_unknown_rule, of_known_rule): (Vec<_>, Vec<_>) = report
            .checks
            .iter()
            .filter(|check| check.status == Status::Wrong)
            .partition(|check| check.rule.as_deref() == Some(UNKNOWN_RULE));
        self.failed_for_unknown_rule += usize::from(!of_unknown_rule.is_empty());
        let mut counted = BTreeSet::new();
        for check in of_known_rule {
            let name = short_name(check).trim_start_matches("holdout: ");
            let key = (check.exercise.clone(), name.to_string());
            if !counted.insert(key.clone()) {
                continue;
            }
            // For a function, the message is the rule's own hint. For a program it may quote the
            // learner's output, so the rule is used instead.
            let hint = match &check.rule {
                Some(rule) if self.is_program => rule,
                _ => &check.message,
            };
            let failed = self.failed_checks.entry(key).or_default();
            failed.students += 1;
            *failed.hints.entry(hint.clone()).or_default() += 1;
        }
    }

    fn add_solved(&mut self, report: &LessonReport, help: Option<&BTreeMap<String, Help>>) {
        let exercises: BTreeSet<_> = report.checks.iter().map(|check| &check.exercise).collect();
        for exercise in exercises {
            let (passed, total) = report.score(exercise);
            let solved = match help.and_then(|help| help.get(exercise)) {
                _ if passed < total => Solved::NotPassed,
                None => Solved::WithHelpUnknown,
                Some(help) if help.revealed || help.counterexample => Solved::AfterReveal,
                Some(help) if help.highest_hint > 0 => Solved::AfterHints,
                Some(_) => Solved::WithNoHint,
            };
            self.solved.entry(exercise.clone()).or_default()[solved as usize] += 1;
        }
    }

    /// How many have a rubric total of `ready_at` or more.
    pub fn ready(&self, ready_at: f64) -> usize {
        self.totals
            .iter()
            .filter(|&&total| total >= ready_at)
            .count()
    }
}

pub fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_by(f64::total_cmp);
    Some((values.get(values.len() / 2)? + values[(values.len() - 1) / 2]) / 2.0)
}
