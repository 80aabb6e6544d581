//! The rules by which one lesson is marked. They come from its `[[lesson]]` in the scheme, if any.

use super::{Assessment, file};
use crate::rubric::{Rubric, rounded};
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct Rules {
    /// The lesson's id, which ends in `-stretch` for a stretch task.
    pub lesson: String,
    /// Whether a scheme lists the lesson. If none does, its mark is the rubric's total.
    pub is_in_scheme: bool,
    /// Each exercise's name and points, in the lesson's order.
    pub points: Vec<(String, f64)>,
    pub out_of: f64,
    /// The parts of `out_of` that the checks and a student's own examples give. The rubric gives
    /// the rest.
    pub checks_out_of: f64,
    pub examples_out_of: f64,
    pub rubric: Arc<Rubric>,
    pub due: Option<Timestamp>,
    /// The times file, which says when each submission came.
    pub times: Option<PathBuf>,
    pub has_late_penalty: bool,
    /// The lesson's column in the LMS's file, if the scheme names one.
    pub column: Option<String>,
    /// The assignment's maximum grade, for an LMS whose file doesn't say.
    pub lms_out_of: Option<f64>,
    /// This is set if the marks come from a file, in which case `lesson` is the assessment's id.
    pub assessment: Option<Assessment>,
}

impl Rules {
    pub fn without_scheme(lesson: &str, rubric: Arc<Rubric>) -> Rules {
        Rules {
            lesson: lesson.into(),
            is_in_scheme: false,
            points: Vec::new(),
            out_of: rubric.max_points(),
            checks_out_of: 0.0,
            examples_out_of: 0.0,
            rubric,
            due: None,
            times: None,
            has_late_penalty: false,
            column: None,
            lms_out_of: None,
            assessment: None,
        }
    }

    /// Checks a `[[lesson]]`. The caller adds the rules for late work, which need the whole scheme.
    pub(super) fn from_entry(
        entry: &file::Lesson,
        lesson: &Lesson,
        rubric: Arc<Rubric>,
    ) -> Result<Rules> {
        for name in entry.points.iter().flat_map(|points| points.keys()) {
            lesson.exercise(name)?;
        }
        let mut points = Vec::new();
        for name in lesson.exercises.iter().map(|exercise| &exercise.name) {
            let worth = match &entry.points {
                None => 1.0,
                Some(given) => *given.get(name).with_context(|| {
                    format!("`points` leaves out `{name}`. Give it 0 if it doesn't count")
                })?,
            };
            points.push((name.clone(), worth));
        }
        let checks_weight = entry.weights.checks;
        let examples_weight = entry.weights.examples;
        let rubric_weight = entry.weights.rubric;
        let all_weights = checks_weight + examples_weight + rubric_weight;
        let sum: f64 = points.iter().map(|(_, points)| points).sum();
        let out_of = entry.out_of.unwrap_or(sum);
        let mut numbers = vec![checks_weight, examples_weight, rubric_weight, out_of];
        numbers.extend(points.iter().map(|(_, points)| points));
        ensure!(
            numbers
                .iter()
                .all(|number| number.is_finite() && *number >= 0.0),
            "`points`, `weights` and `out_of` must each be 0 or more"
        );
        ensure!(
            all_weights > 0.0
                && out_of > 0.0
                && (sum > 0.0 || checks_weight + examples_weight == 0.0),
            "nothing could earn a mark. It needs an `out_of` above 0, and a weight above 0 for `checks` or `rubric`. If the checks count, some exercise needs `points` above 0"
        );
        ensure!(
            entry
                .lms_out_of
                .is_none_or(|max| max.is_finite() && max > 0.0),
            "`lms_out_of` must be above 0"
        );
        ensure!(
            examples_weight == 0.0 || lesson.package().is_none() && !lesson.is_stretch,
            "it has a weight for `examples`, but students write those only for a lesson's functions. Remove that weight"
        );
        // A mark rounds each part. These are rounded too, and the last part that has a weight takes
        // what is left, so that full marks still add up to `out_of`.
        let up_to = |weight: f64| {
            if weight < all_weights {
                rounded(out_of * weight / all_weights)
            } else {
                out_of
            }
        };
        let checks_out_of = up_to(checks_weight);
        Ok(Rules {
            is_in_scheme: true,
            points,
            out_of,
            checks_out_of,
            examples_out_of: up_to(checks_weight + examples_weight) - checks_out_of,
            lms_out_of: entry.lms_out_of,
            column: entry.column.clone(),
            ..Rules::without_scheme(&lesson.key(), rubric)
        })
    }

    pub fn set_rubric(&mut self, rubric: Rubric) {
        if !self.is_in_scheme {
            self.out_of = rubric.max_points();
        }
        self.rubric = Arc::new(rubric);
    }

    pub fn rubric_out_of(&self) -> f64 {
        self.out_of - self.checks_out_of - self.examples_out_of
    }

    /// What to call this in a sentence: a lesson or an assessment.
    pub fn noun(&self) -> &'static str {
        match self.assessment {
            Some(_) => "assessment",
            None => "lesson",
        }
    }

    pub fn total_points(&self) -> f64 {
        self.points.iter().map(|(_, points)| points).sum()
    }

    /// Scales the points `earned` in the exercises to the checks' part of the mark.
    pub fn checks_part(&self, earned: f64) -> f64 {
        let total = self.total_points();
        if total > 0.0 {
            self.checks_out_of * earned / total
        } else {
            0.0
        }
    }
}
