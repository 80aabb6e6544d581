//! The arithmetic of one mark.

use super::attempts::{Attempt, Passes};
use super::late::Lateness;
use super::mark::{LATE_PENALTY, Mark, NONE_COUNTS, NOTHING, Step, Verdict, decided, of, within};
use crate::rubric::rounded;
use crate::scheme::{Base, time};
use crate::status::Flag;
use crate::store::history::{DAYS_LATE, EXERCISE, History, SCORE};
use crate::store::{Row, Scoring, Store};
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
pub fn earned_share((passed, total): (usize, usize), by_starter: usize) -> f64 {
    match total.saturating_sub(by_starter) {
        0 => f64::from(passed == total && total > 0),
        open => passed.saturating_sub(by_starter) as f64 / open as f64,
    }
}

pub(super) fn gains_nothing(attempt: &Attempt) -> bool {
    let mut all = attempt.results.iter().flat_map(|results| results.values());
    all.all(|one| one.passed <= one.by_starter.unwrap_or(0))
}

pub(super) fn passes_all(attempt: &Attempt) -> bool {
    let mut all = attempt.results.iter().flat_map(|results| results.values());
    all.all(|one| one.passed == one.total)
}

/// The working for one of the attempts in `row`, before any override of the whole mark.
pub(super) fn of_attempt(
    store: &Store,
    row: &Row,
    attempt: &Attempt,
    basis: Basis,
    lateness: Option<Lateness>,
) -> Mark {
    let mut mark = Mark::new(store);
    let points = match basis {
        Basis::Scheme if store.rules.is_in_scheme => {
            // All three are tried, so that the working shows whatever is known.
            let checks = mark.checks(store, row, attempt);
            let rubric = mark.rubric(row, attempt, store.rules.rubric_out_of());
            let earned = checks.and_then(|checks| Ok(checks + rounded(rubric?)));
            mark.less_penalty(store, row, earned, lateness)
        }
        Basis::Checks => attempt.results.clone().map(|results| {
            let passed: usize = results.values().map(|one| one.passed).sum();
            let total: usize = results.values().map(|one| one.total).sum();
            mark.uses_checks = true;
            mark.out_of * passed as f64 / total as f64
        }),
        _ => mark.rubric(row, attempt, mark.out_of),
    };
    mark.verdict = points.map_or_else(Verdict::Waiting, Verdict::Points);
    mark
}

/// Whether the rubric's part of an attempt's mark, if there is one, was given to that very work.
pub(super) fn has_own_scores(store: &Store, row: &Row, attempt: &Attempt) -> bool {
    store.rules.rubric_out_of() < 1e-9 || rubric_total_of(row, &attempt.work).is_some()
}

/// The rubric's total as markers gave it while they were looking at `work`.
fn rubric_total_of(row: &Row, work: &str) -> Option<f64> {
    let changes = row.history.0.iter().filter(|change| change.work == work);
    let history = History(changes.cloned().collect());
    Scoring::of(&history, work, &row.rubric)
        .scores
        .into_iter()
        .sum()
}

/// Why someone has no work that counts.
pub enum Absence {
    Nothing,
    SetAside,
    /// The lesson's `times` says that they handed some in.
    NotGraded,
    /// Why a 0 could be wrong, and what to do about that.
    InDoubt(String),
}

pub fn of_absence(store: &Store, due: Option<Timestamp>, absence: Absence) -> Mark {
    let waiting = |why: &str| Mark::waiting(store, format!("no submission fits{why}"));
    let zero = |what| {
        let mut mark = Mark::new(store);
        mark.add(what, of(0.0, mark.out_of), String::new());
        mark.verdict = Verdict::Points(0.0);
        mark
    };
    match (absence, due.filter(|due| *due > Timestamp::now())) {
        (Absence::NotGraded, _) => waiting(
            ", and `times` says that they handed one in. Grade their work, or take their row out",
        ),
        _ if !(store.rules.is_in_scheme && store.scheme.missing_is_zero) => {
            waiting(". Grade their work, or override the mark")
        }
        (_, Some(due)) => {
            let due = time::show(due, &store.scheme.zone());
            waiting(&format!(", and it is due {due}"))
        }
        (Absence::InDoubt(why), _) => waiting(&format!(", and {why}")),
        (Absence::SetAside, _) => zero(NONE_COUNTS),
        (Absence::Nothing, _) => zero(NOTHING),
    }
}

impl Mark {
    fn checks(&mut self, store: &Store, row: &Row, attempt: &Attempt) -> Step<f64> {
        let rules = &store.rules;
        if rules.checks_out_of == 0.0 {
            return Ok(0.0);
        }
        let counted = rules.points.iter().filter(|(_, most)| *most > 0.0);
        let each: Vec<_> = counted
            .map(|(name, most)| self.exercise(row, attempt, name, *most))
            .collect();
        let earned: f64 = each.into_iter().sum::<Step<f64>>()?;
        let all = rules.points.iter().map(|(_, most)| most).sum();
        let points = rules.checks_part(earned);
        let how = format!("{} points", of(earned, all));
        self.add("The checks", of(points, rules.checks_out_of), how);
        // The exercises go below the row that they explain.
        self.lines.rotate_right(1);
        Ok(rounded(points))
    }

    fn exercise(&mut self, row: &Row, attempt: &Attempt, name: &str, most: f64) -> Step<f64> {
        let what = format!("`{name}`");
        if let Some(given) = decided(&row.history, &format!("{EXERCISE}{name}"), &row.work)? {
            let points = within(given, most)?;
            self.changed(&what, of(points, most), given, &row.work);
            return Ok(points);
        }
        let passes = attempt.results.as_ref()?.get(name).copied();
        let Passes {
            passed,
            total,
            by_starter,
        } = passes.unwrap_or_default();
        self.uses_checks = true;
        let free = by_starter.ok_or_else(|| {
            format!(
                "`{name}` must be graded again, for the scheme to mark it. Run `classroom grade`"
            )
        })?;
        let points = most * earned_share((passed, total), free);
        let mut how = format!("passes {passed} of {total} checks");
        if free > 0 && passed < total {
            how += &format!(". Points start above the {free} that the starter passes");
        }
        self.explain(&what, of(points, most), how);
        Ok(points)
    }

    /// An earlier attempt that nobody scored is given the present one's scores.
    fn rubric(&mut self, row: &Row, attempt: &Attempt, most: f64) -> Step<f64> {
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
        let mut total = row.total().ok_or(UNSCORED)?;
        if attempt.work != row.work {
            total = rubric_total_of(row, &attempt.work).unwrap_or(total);
        }
        let best = row.rubric.max_points();
        let points = most * total / best;
        self.add(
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
            _ if !store.rules.has_late_penalty => return earned,
            (Some(given), _) => (within(given, f64::MAX)?, String::new()),
            (None, None) => return earned,
            (None, Some(Ok((days, how)))) => (days.into(), how),
            (None, Some(Err(doubt))) => {
                self.explain("Days late", "unknown".into(), doubt.clone());
                return earned.and(Err(doubt));
            }
        };
        match given {
            Some(given) => self.changed("Days late", days.to_string(), given, &row.work),
            None => self.explain("Days late", days.to_string(), how),
        };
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
        let days_line = self.lines.pop();
        match days > 0.0 {
            true if penalty == 0.0 => self.add(LATE_PENALTY, "0".into(), how),
            true => self.add(LATE_PENALTY, format!("−{penalty}"), how),
            false => self.add("On time", String::new(), String::new()),
        }
        self.lines.extend(days_line);
        Ok(rounded(earned - penalty))
    }
}
