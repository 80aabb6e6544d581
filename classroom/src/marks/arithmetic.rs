//! Adds up the mark for one attempt: the parts for the checks, the student's own examples and the
//! rubric, less a late penalty.

use super::NoMark;
use super::attempts::{Attempt, CheckCounts};
use super::late::Lateness;
use super::mark::{LATE_PENALTY, Mark, Verdict, agreed_value, out_of, override_figure};
use crate::examples::ExampleCounts;
use crate::rubric::rounded;
use crate::scheme::{Late, PenaltyBase};
use crate::status::{Flag, GradeStatus};
use crate::store::history::{DAYS_LATE, EXERCISE, History, SCORE};
use crate::store::{Row, Scoring, Store};

/// A part that is worth less than this is worth nothing, and is left over from a subtraction.
const NEGLIGIBLE: f64 = 1e-9;

/// What a mark is made from.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Basis {
    /// The scheme's points, weights and deadline. With no scheme, this is the rubric's total
    Scheme,
    /// The rubric's total
    Rubric,
    /// The share of all checks that passed
    Checks,
}

/// The share of an exercise's points that an answer earns, from 0 to 1. The checks that the starter
/// passes earn nothing. So if it passes 2 of 11 and the answer passes 8, the share is 6 / 9.
pub fn earned_share((passed, total): (usize, usize), by_starter: usize) -> f64 {
    match total.saturating_sub(by_starter) {
        0 => f64::from(passed == total && total > 0),
        to_gain => passed.saturating_sub(by_starter) as f64 / to_gain as f64,
    }
}

/// Works out the mark for one of the attempts of the submission in `row`, before any override of
/// the whole mark. If `lateness` is `None`, only a marker's override of the days late is penalised.
pub(super) fn mark_attempt(
    store: &Store,
    row: &Row,
    attempt: &Attempt,
    basis: Basis,
    lateness: Option<Lateness>,
) -> Mark {
    let mut calculation = Calculation {
        store,
        row,
        attempt,
        mark: Mark::new(store, Verdict::Points(0.0)),
    };
    let points = match basis {
        Basis::Scheme if store.rules.is_in_scheme => calculation.under_scheme(lateness),
        Basis::Scheme | Basis::Rubric => calculation.rubric_part(store.rules.out_of),
        Basis::Checks => calculation.share_of_all_checks(),
    };
    Mark {
        verdict: points.map_or_else(Verdict::Waiting, Verdict::Points),
        ..calculation.mark
    }
}

/// Whether the rubric's part of an attempt's mark, if it has one, was scored for that very attempt.
pub(super) fn has_own_scores(store: &Store, row: &Row, attempt: &Attempt) -> bool {
    store.rules.rubric_out_of() < NEGLIGIBLE || rubric_total_for(row, &attempt.work).is_some()
}

/// The total of the scores that markers gave while they were looking at the files `work`.
fn rubric_total_for(row: &Row, work: &str) -> Option<f64> {
    let changes = row.history.0.iter().filter(|change| change.work == work);
    let history = History(changes.cloned().collect());
    let scores = Scoring::of(&history, work, &row.rubric).scores;
    scores.into_iter().sum()
}

/// Each method returns a figure, and adds the lines that explain it to the mark's working.
struct Calculation<'a> {
    store: &'a Store,
    row: &'a Row,
    attempt: &'a Attempt,
    mark: Mark,
}

impl Calculation<'_> {
    fn under_scheme(&mut self, lateness: Option<Lateness>) -> Result<f64, NoMark> {
        // Every step runs even if an earlier one fails, so that the working shows all that is known.
        let checks = self.checks_part();
        let examples = self.examples_part();
        let rubric = self.rubric_part(self.store.rules.rubric_out_of());
        let earned = checks.and_then(|checks| Ok(rounded(checks + examples? + rounded(rubric?))));
        let earned = earned.map(|points| points.min(self.mark.out_of));
        self.subtract_penalty(earned, lateness)
    }

    fn share_of_all_checks(&mut self) -> Result<f64, NoMark> {
        let results = self.attempt.results.as_ref();
        let results = results.map_err(|_| not_graded(self.row))?;
        let passed: usize = results.values().map(|counts| counts.passed).sum();
        let total: usize = results.values().map(|counts| counts.total).sum();
        self.mark.uses_checks = true;
        Ok(self.mark.out_of * passed as f64 / total as f64)
    }

    fn checks_part(&mut self) -> Result<f64, NoMark> {
        let rules = &self.store.rules;
        if rules.checks_out_of == 0.0 {
            return Ok(0.0);
        }
        let mut each_exercise = Vec::new();
        for (name, max) in rules.points.iter().filter(|(_, max)| *max > 0.0) {
            each_exercise.push(self.exercise_points(name, *max));
        }
        let earned = each_exercise.into_iter().sum::<Result<f64, NoMark>>()?;
        let points = rules.checks_part(earned);
        let sum = scaled_sum(earned, rules.total_points(), rules.checks_out_of);
        self.mark.add_part(
            "The checks",
            out_of(points, rules.checks_out_of),
            format!("The exercises earn {sum}."),
        );
        // This moves the line above those of the exercises, which are its details.
        self.mark.lines.rotate_right(1);
        Ok(rounded(points))
    }

    fn exercise_points(&mut self, name: &str, max: f64) -> Result<f64, NoMark> {
        let row = self.row;
        let label = format!("`{name}`");
        if let Some(change) = agreed_value(&row.history, &format!("{EXERCISE}{name}"), &row.work)? {
            let points = override_figure(change, max)?;
            self.mark
                .add_override(&label, out_of(points, max), change, &row.work);
            return Ok(points);
        }
        let results = self.attempt.results.as_ref();
        let results = results.map_err(|_| not_graded(row))?;
        let CheckCounts {
            passed,
            total,
            by_starter,
            ..
        } = results.get(name).copied().unwrap_or_default();
        self.mark.uses_checks = true;
        let by_starter = by_starter.ok_or_else(|| {
            NoMark::new(
                format!(
                    "The stored results don't say which checks of `{name}` the starter passes."
                ),
                "Run `classroom grade` on this student's download again.",
            )
        })?;
        let points = max * earned_share((passed, total), by_starter);
        let mut explanation = format!("It passes {passed} of {total} checks.");
        if by_starter > 0 && passed < total {
            explanation += &format!(
                " The starter already passes {by_starter}, so this counts as {} of the other {}.",
                passed.saturating_sub(by_starter),
                total.saturating_sub(by_starter)
            );
        }
        self.mark
            .add_detail(&label, out_of(points, max), explanation);
        Ok(points)
    }

    /// The share of the known mistakes that the examples catch. An invalid example takes one catch
    /// away, or a student could write every possible result for an input and let the grader choose.
    fn examples_part(&mut self) -> Result<f64, NoMark> {
        let rules = &self.store.rules;
        let max = rules.examples_out_of;
        if max == 0.0 {
            return Ok(0.0);
        }
        let results = self.attempt.results.as_ref();
        let results = results.map_err(|_| not_graded(self.row))?;
        if self.attempt.work == self.row.work {
            require_scored_examples(self.row)?;
        }
        self.mark.uses_checks = true;
        let counted = rules.points.iter().filter(|(_, points)| *points > 0.0);
        let mut counts: Vec<_> = counted
            .filter_map(|(name, _)| Some((name, results.get(name)?.examples?)))
            .collect();
        counts.retain(|(_, counts)| counts.known > 0);
        let credited = |counts: &ExampleCounts| counts.caught.saturating_sub(counts.invalid);
        let earned: usize = counts.iter().map(|(_, counts)| credited(counts)).sum();
        let known: usize = counts.iter().map(|(_, counts)| counts.known).sum();
        let points = max * earned as f64 / known.max(1) as f64;
        let explanation = match known {
            0 => "There are no examples of your own for the functions that count.".into(),
            _ => format!(
                "They earn {}.",
                scaled_sum(earned as f64, known as f64, max)
            ),
        };
        self.mark
            .add_part("The examples", out_of(points, max), explanation);
        for (name, counts) in counts {
            let ExampleCounts {
                caught,
                invalid,
                known,
            } = counts;
            let mut explanation =
                format!("They catch {caught} of {known} known mistakes, for a point each.");
            if invalid > 0 {
                explanation += &format!(
                    " Each invalid example costs a point, which takes off {}.",
                    invalid.min(caught)
                );
            }
            let figure = out_of(credited(&counts) as f64, known as f64);
            self.mark
                .add_detail(&format!("Examples for `{name}`"), figure, explanation);
        }
        Ok(rounded(points))
    }

    /// The rubric's total, scaled to be out of `max`.
    fn rubric_part(&mut self, max: f64) -> Result<f64, NoMark> {
        let row = self.row;
        if max < NEGLIGIBLE {
            return Ok(0.0);
        }
        let mut total = present_rubric_total(row, self.store.rules.is_in_scheme)?;
        // An earlier attempt that nobody scored borrows the scores of the present one.
        if self.attempt.work != row.work {
            total = rubric_total_for(row, &self.attempt.work).unwrap_or(total);
        }
        let max_total = row.rubric.max_points();
        let points = max * total / max_total;
        self.mark.add_part(
            "The rubric",
            out_of(points, max),
            format!(
                "The scores add up to {}.",
                scaled_sum(total, max_total, max)
            ),
        );
        Ok(points)
    }

    fn subtract_penalty(
        &mut self,
        earned: Result<f64, NoMark>,
        lateness: Option<Lateness>,
    ) -> Result<f64, NoMark> {
        let row = self.row;
        let days_override = agreed_value(&row.history, DAYS_LATE, &row.work)?;
        if !self.store.rules.has_late_penalty {
            return earned;
        }
        let days_line = self.mark.lines.len();
        let label = "Days late";
        let days = match (days_override, lateness) {
            (Some(change), _) => {
                let days = override_figure(change, f64::MAX)?;
                self.mark
                    .add_override(label, days.to_string(), change, &row.work);
                days
            }
            (None, Some(Ok(late))) => {
                self.mark
                    .add_detail(label, late.days.to_string(), late.evidence);
                late.days.into()
            }
            (None, Some(Err(no_mark))) => {
                self.mark
                    .add_detail(label, "unknown".into(), no_mark.cause.clone());
                return earned.and(Err(no_mark));
            }
            (None, None) => return earned,
        };
        let earned = earned?;
        let (penalty, rule) = penalty(&self.store.scheme.late, days, earned, self.mark.out_of);
        if days == 0.0 {
            self.mark.add_part("On time", String::new(), String::new());
        } else if penalty == 0.0 {
            self.mark.add_part(LATE_PENALTY, "0".into(), rule);
        } else {
            self.mark
                .add_part(LATE_PENALTY, format!("−{penalty}"), rule);
        }
        // The days late are a detail of the penalty, so they go below it.
        self.mark.lines.swap(days_line, days_line + 1);
        Ok(rounded(earned - penalty))
    }
}

/// The marks to take off, which are never more than those `earned`, and the rule in words.
fn penalty(late: &Late, days: f64, earned: f64, full_marks: f64) -> (f64, String) {
    if let Some(limit) = late.zero_after_days
        && days > f64::from(limit)
    {
        let rule = format!("Work earns nothing once its days late are more than {limit}.");
        return (earned, rule);
    }
    let (base, base_name) = match late.of {
        PenaltyBase::FullMarks => (full_marks, "the full marks"),
        PenaltyBase::Earned => (earned, "the marks earned"),
    };
    let rule = format!(
        "Each day late costs {}% of {base_name}. A day that has begun counts in full.",
        late.percent_a_day
    );
    let penalty = rounded(base * days * late.percent_a_day / 100.0);
    (penalty.min(earned), rule)
}

/// The total of the scores for the student's present files.
fn present_rubric_total(row: &Row, is_in_scheme: bool) -> Result<f64, NoMark> {
    for dimension in &row.rubric.dimensions {
        agreed_value(&row.history, &format!("{SCORE}{}", dimension.id), &row.work)?;
    }
    let (cause, next_step) = if row.has(Flag::ScoredEarlierWork) {
        (
            "The student handed in new work after the rubric was scored.",
            "Give the scores again, or keep them for the new work.",
        )
    } else if row.has(Flag::OffScale) {
        (
            "The rubric was edited after it was scored, and some scores no longer fit a level.",
            "Give those scores again.",
        )
    } else if let Some(total) = row.total() {
        return Ok(total);
    } else if !is_in_scheme
        && row.outcome.report.is_none()
        && row.scores.iter().all(Option::is_none)
    {
        // Nobody has begun to score this, probably because there is no work in it to score.
        return Err(not_graded(row));
    } else {
        (
            "The rubric is not fully scored.",
            "Give every dimension a score.",
        )
    };
    Err(NoMark::new(cause, next_step).on_scoring_page())
}

fn require_scored_examples(row: &Row) -> Result<(), NoMark> {
    let next_step = "Run `classroom grade` on this student's download again.";
    match row
        .outcome
        .examples
        .as_ref()
        .map(|examples| &examples.fault)
    {
        Some(None) => Ok(()),
        Some(Some(fault)) => Err(NoMark::new("The examples could not be scored.", next_step)
            .with_detail(format!("Grading said “{fault}”."))),
        None => Err(NoMark::new(
            "This work was graded by a kit that did not score examples.",
            next_step,
        )),
    }
}

/// Explains why the submission in `row` has no results that can earn a mark.
fn not_graded(row: &Row) -> NoMark {
    if row.has(Flag::WorkedExample) {
        return NoMark::new(
            "This submission is marked as the kit's worked example.",
            "Ask for the student's own work and grade it, or override the mark.",
        );
    }
    let status = row.outcome.status;
    let next_step = match status {
        GradeStatus::GraderFault | GradeStatus::Pending => {
            "Run `classroom grade` again, or override the mark."
        }
        GradeStatus::NeedsTeacher => {
            "Add what it needs and run `classroom grade` again, or override the mark."
        }
        _ => "Ask the student for the work again and grade it, or override the mark.",
    };
    let cause = format!("This submission has no results ({}).", status.label());
    match row.outcome.reason.as_str() {
        "" => NoMark::new(cause, next_step),
        reason => NoMark::new(cause, next_step).with_detail(format!("Grading said “{reason}”.")),
    }
}

/// For example, `6.2667 of 10 points. This part is worth 14 marks, so that gives 14 × 6.2667 ÷ 10`.
/// Four decimal places are shown, so that a student can repeat the calculation by hand.
fn scaled_sum(points: f64, max_points: f64, max_marks: f64) -> String {
    let points = (points * 10_000.0).round() / 10_000.0;
    let max_points = rounded(max_points);
    let max_marks = rounded(max_marks);
    if max_points == max_marks {
        format!("{points} of {max_points} points")
    } else {
        format!(
            "{points} of {max_points} points. This part is worth {max_marks} marks, so that gives \
             {max_marks} × {points} ÷ {max_points}"
        )
    }
}
