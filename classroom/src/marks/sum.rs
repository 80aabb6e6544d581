//! The arithmetic of one mark.

use super::late::Lateness;
use super::mark::{LATE_PENALTY, Mark, NONE_COUNTS, NOTHING, Step, Verdict, decided, of, within};
use crate::outcome::Outcome;
use crate::rubric::rounded;
use crate::scheme::{Base, time};
use crate::standing::Flag;
use crate::store::history::{COMMENT, DAYS_LATE, EXERCISE, SCORE, SET_ASIDE};
use crate::store::{Row, Store};
use jiff::Timestamp;

/// What a mark is made from.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Basis {
    /// The scheme's points, weights and deadline; with no scheme, the rubric
    Scheme,
    Rubric,
    Checks,
}

pub const UNSCORED: &str = "not fully scored";

/// The share of an exercise that is earned: of the checks that the starter fails, how many are
/// gained, less any that are lost.
pub fn gain((passed, total): (usize, usize), by_starter: usize) -> f64 {
    match total.saturating_sub(by_starter) {
        0 => f64::from(passed == total && total > 0),
        open => passed.saturating_sub(by_starter) as f64 / open as f64,
    }
}

pub fn of_work(store: &Store, row: &Row, basis: Basis, lateness: Option<Lateness>) -> Mark {
    let mut mark = Mark::new(store);
    let points = match basis {
        Basis::Scheme if store.rules.counts => {
            // All three are tried, so that the working shows whatever is known.
            let checks = mark.checks(store, row);
            let rubric = mark.rubric(row, store.rules.for_rubric());
            let earned = checks.and_then(|checks| Ok(checks + rubric?));
            mark.less_penalty(store, row, earned, lateness)
        }
        Basis::Checks => usable(row).map(|report| {
            mark.uses_checks = true;
            mark.out_of * report.passed as f64 / report.total as f64
        }),
        _ => mark.rubric(row, mark.out_of),
    };
    mark.verdict = points.map_or_else(Verdict::Waiting, Verdict::Points);
    if row.history.values(COMMENT, "").len() > 1 {
        (mark.notices).push("two markers wrote comments, and both are shown".into());
    }
    let mut mark = mark.overridden(Some(&row.history), &row.work);
    if let Some(aside) = row.history.values(SET_ASIDE, &row.work).first() {
        mark.changed("Set aside", String::new(), aside, &row.work);
        mark.verdict = Verdict::Waiting("this work is set aside, and counts for nobody".into());
    }
    mark
}

/// Why someone has no work that counts.
pub enum Absence {
    Nothing,
    SetAside,
    /// The lesson's `times` says that they handed some in.
    NotGraded,
    /// Some work is unmatched.
    InDoubt,
}

pub fn of_absence(store: &Store, due: Option<Timestamp>, absence: Absence) -> Mark {
    let mut mark = Mark::new(store);
    let waiting = |why: String| Verdict::Waiting(format!("no submission fits{why}"));
    mark.verdict = match (absence, due.filter(|due| *due > Timestamp::now())) {
        (Absence::NotGraded, _) => waiting(", and `times` says that they handed one in".into()),
        _ if !(store.rules.counts && store.scheme.missing_is_zero) => waiting(String::new()),
        (_, Some(due)) => waiting(format!(
            ", and it is due {}",
            time::show(due, &store.scheme.zone())
        )),
        (Absence::InDoubt, _) => waiting(", and unmatched work could be theirs".into()),
        (Absence::SetAside, _) => {
            mark.line(NONE_COUNTS, String::new(), String::new());
            Verdict::Points(0.0)
        }
        (Absence::Nothing, _) => {
            mark.line(NOTHING, String::new(), String::new());
            Verdict::Points(0.0)
        }
    };
    mark
}

fn usable(row: &Row) -> Step<&grader::LessonReport> {
    match &row.outcome.report {
        _ if row.has(Flag::WorkedExample) => Err("marked as the worked example".into()),
        Some(report) => Ok(report),
        None => Err(row.outcome.standing.label().into()),
    }
}

fn by_starter(outcome: &Outcome, exercise: &str) -> Step<usize> {
    let passed = outcome.starter.get(exercise).map(|passed| passed.all);
    passed.ok_or_else(|| format!("`{exercise}` must be graded again, for the scheme to mark it"))
}

impl Mark {
    fn checks(&mut self, store: &Store, row: &Row) -> Step<f64> {
        let rules = &store.rules;
        if rules.for_checks == 0.0 {
            return Ok(0.0);
        }
        let counted = rules.points.iter().filter(|(_, most)| *most > 0.0);
        let each = Vec::from_iter(counted.map(|(name, most)| self.exercise(row, name, *most)));
        let earned: f64 = each.into_iter().sum::<Step<f64>>()?;
        let all = rules.points.iter().map(|(_, most)| most).sum();
        let (points, how) = (rules.scaled(earned), of(earned, all));
        self.line(
            "The checks",
            of(points, rules.for_checks),
            format!("{how} points"),
        );
        Ok(rounded(points))
    }

    fn exercise(&mut self, row: &Row, name: &str, most: f64) -> Step<f64> {
        let what = format!("`{name}`");
        if let Some(given) = decided(&row.history, &format!("{EXERCISE}{name}"), &row.work)? {
            let points = within(given, most)?;
            self.changed(&what, of(points, most), given, &row.work);
            return Ok(points);
        }
        let (passed, total) = usable(row)?.score(name);
        self.uses_checks = true;
        let free = by_starter(&row.outcome, name)?;
        let points = most * gain((passed, total), free);
        let mut how = format!("passes {passed} of {total} checks");
        if free > 0 && passed < total {
            how += &format!(". Points start above the {free} that the starter passes");
        }
        self.line(&what, of(points, most), how);
        Ok(points)
    }

    fn rubric(&mut self, row: &Row, most: f64) -> Step<f64> {
        if most < 1e-9 {
            return Ok(0.0);
        }
        for dimension in &row.rubric.dimensions {
            decided(&row.history, &format!("{SCORE}{}", dimension.id), &row.work)?;
        }
        if row.has(Flag::ScoredEarlierWork) {
            return Err("the scores are for earlier work".into());
        }
        if row.has(Flag::OffScale) {
            return Err("scores from another scale must be given again".into());
        }
        let (total, best) = (row.total().ok_or(UNSCORED)?, row.rubric.most_points());
        let points = most * total / best;
        self.line(
            "The rubric",
            of(points, most),
            format!("{} points", of(total, best)),
        );
        Ok(points)
    }

    fn less_penalty(
        &mut self,
        store: &Store,
        row: &Row,
        earned: Step<f64>,
        lateness: Option<Lateness>,
    ) -> Step<f64> {
        let late = &store.scheme.late;
        let given = decided(&row.history, DAYS_LATE, &row.work)?;
        let earned = earned.map(|points| rounded(points).min(self.out_of));
        let (days, how) = match (given, lateness) {
            _ if late.percent_a_day == 0.0 && late.zero_after_days.is_none() => return earned,
            (Some(given), _) => (within(given, f64::MAX)?, String::new()),
            (None, None) => return earned,
            (None, Some(Ok((days, how)))) => (days.into(), how),
            (None, Some(Err(doubt))) => {
                self.line("Days late", "unknown".into(), doubt.clone());
                return earned.and(Err(doubt));
            }
        };
        match given {
            Some(given) => self.changed("Days late", days.to_string(), given, &row.work),
            None => self.line("Days late", days.to_string(), how),
        }
        let earned = earned?;
        let (base, name) = match late.of {
            Base::FullMarks => (self.out_of, "full marks"),
            Base::Earned => (earned, "what was earned"),
        };
        let (penalty, how) = match late.zero_after_days.filter(|most| days > f64::from(*most)) {
            Some(most) => (earned, format!("work over {most} days late earns nothing")),
            None => (
                rounded(base * days * late.percent_a_day / 100.0).min(earned),
                format!("{}% of {name} for each day begun", late.percent_a_day),
            ),
        };
        if days > 0.0 {
            self.line(LATE_PENALTY, format!("−{penalty}"), how);
        }
        Ok(earned - penalty)
    }
}
