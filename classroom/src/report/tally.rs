//! The class as counts. Whatever a submission doesn't show is counted nowhere, and so is unknown.

use crate::pages::results::short_name;
use crate::rubric::Rubric;
use crate::status::{Flag, GradeStatus};
use crate::store::Row;
use grader::records::progress::Help;
use grader::{LessonReport, Status};
use std::collections::{BTreeMap, BTreeSet};

/// No hint, hints 1 to 3, and a revealed answer or counterexample.
pub const HELP_LEVELS: usize = 5;

#[derive(Default)]
pub struct Tally {
    is_program: bool,
    pub synthetic: bool,
    pub worked_examples: usize,
    pub set_aside: usize,
    /// The submissions that are neither of those. All that follows is about them.
    pub students: usize,
    pub graded: usize,
    pub standings: BTreeMap<GradeStatus, usize>,
    /// Those who did not connect, and those who did.
    pub connected: [usize; 2],
    /// By exercise and check. A holdout counts with the visible check of its name.
    pub failed_checks: BTreeMap<(String, String), FailedCheck>,
    pub help: BTreeMap<String, [usize; HELP_LEVELS]>,
    /// By exercise: passed unaided, after hints, after a reveal, with help unknown; and not passed.
    pub solved: BTreeMap<String, [usize; 5]>,
    pub minutes: BTreeMap<String, Vec<f64>>,
    pub rubric: Vec<Vec<usize>>,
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
                .map(|one| vec![0; one.levels.len()])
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
        *self.standings.entry(row.outcome.status).or_default() += 1;
        if let Some(connected) = evidence.connected {
            self.connected[usize::from(connected)] += 1;
        }
        for (exercise, help) in evidence.help.iter().flatten() {
            let level = if help.revealed || help.counterexample {
                HELP_LEVELS - 1
            } else {
                help.highest_hint.min(HELP_LEVELS - 2)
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
            self.add_results(report, evidence.help.as_ref());
        }
    }

    fn add_results(&mut self, report: &LessonReport, help: Option<&BTreeMap<String, Help>>) {
        self.graded += 1;
        // A wrong answer's message is the rule's own hint. A crash's would quote the learner.
        let wrong = report
            .checks
            .iter()
            .filter(|check| check.status == Status::Wrong);
        let mut counted = BTreeSet::new();
        for check in wrong {
            let key = (
                check.exercise.clone(),
                short_name(check)
                    .trim_start_matches("holdout: ")
                    .to_string(),
            );
            if counted.insert(key.clone()) {
                let failed = self.failed_checks.entry(key).or_default();
                failed.students += 1;
                // So may a program's.
                let rule = check.rule.clone().filter(|_| self.is_program);
                *failed
                    .hints
                    .entry(rule.unwrap_or(check.message.clone()))
                    .or_default() += 1;
            }
        }
        for exercise in report
            .checks
            .iter()
            .map(|check| &check.exercise)
            .collect::<BTreeSet<_>>()
        {
            let (passed, total) = report.score(exercise);
            let how = match help.and_then(|help| help.get(exercise)) {
                _ if passed < total => 4,
                None => 3,
                Some(help) if help.revealed || help.counterexample => 2,
                Some(help) => usize::from(help.highest_hint > 0),
            };
            self.solved.entry(exercise.clone()).or_default()[how] += 1;
        }
    }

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
