//! How one lesson is marked.

use super::file;
use crate::rubric::{Rubric, rounded};
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use jiff::Timestamp;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone)]
pub struct Rules {
    pub lesson: String,
    /// Whether a scheme names the lesson. If not, its mark is the rubric's total.
    pub is_in_scheme: bool,
    /// For each exercise, in the lesson's order.
    pub points: Vec<(String, f64)>,
    pub out_of: f64,
    /// The part of `out_of` that the checks give. The rubric gives the rest.
    pub checks_out_of: f64,
    pub rubric: Arc<Rubric>,
    pub due: Option<Timestamp>,
    /// The LMS's record of when each piece of work came.
    pub times: Option<PathBuf>,
    pub has_late_penalty: bool,
    pub column: Option<String>,
    /// The assignment's maximum grade, for an LMS whose file doesn't say.
    pub lms_out_of: Option<f64>,
}

impl Rules {
    pub fn without_scheme(lesson: &str, rubric: Arc<Rubric>) -> Rules {
        Rules {
            lesson: lesson.into(),
            is_in_scheme: false,
            points: Vec::new(),
            out_of: rubric.max_points(),
            checks_out_of: 0.0,
            rubric,
            due: None,
            times: None,
            has_late_penalty: false,
            column: None,
            lms_out_of: None,
        }
    }

    /// All but the times, which need the rest of the scheme.
    pub(super) fn of(
        written: &file::Lesson,
        lesson: &Lesson,
        rubric: Arc<Rubric>,
    ) -> Result<Rules> {
        for name in written.points.iter().flat_map(|points| points.keys()) {
            lesson.exercise(name)?;
        }
        let mut points = Vec::new();
        for name in lesson.exercises.iter().map(|exercise| &exercise.name) {
            let given = (written.points.as_ref()).map_or(Some(&1.0), |all| all.get(name));
            let given = given.with_context(|| {
                format!("`points` leaves out `{name}`. Give it 0 if it doesn't count")
            })?;
            points.push((name.clone(), *given));
        }
        let file::Weights {
            checks,
            rubric: by_hand,
        } = written.weights;
        let sum: f64 = points.iter().map(|(_, points)| points).sum();
        let out_of = written.out_of.unwrap_or(sum);
        let numbers = points.iter().map(|(_, points)| *points);
        ensure!(
            (numbers.chain([checks, by_hand, out_of])).all(|n| n.is_finite() && n >= 0.0),
            "points and weights must be 0 or more"
        );
        ensure!(
            checks + by_hand > 0.0 && out_of > 0.0 && (sum > 0.0 || checks == 0.0),
            "nothing could earn a mark. Give it `points`, and `weights` for `checks` or `rubric`"
        );
        ensure!(
            written
                .lms_out_of
                .is_none_or(|most| most.is_finite() && most > 0.0),
            "`lms_out_of` must be above 0"
        );
        Ok(Rules {
            is_in_scheme: true,
            points,
            out_of,
            // Both parts are rounded in a mark, and must still add up to `out_of`.
            checks_out_of: match by_hand > 0.0 {
                true => rounded(out_of * checks / (checks + by_hand)),
                false => out_of,
            },
            lms_out_of: written.lms_out_of,
            column: written.column.clone(),
            ..Rules::without_scheme(&lesson.key(), rubric)
        })
    }

    pub fn rubric_out_of(&self) -> f64 {
        self.out_of - self.checks_out_of
    }

    /// What so many of the exercises' points are worth in the lesson's mark.
    pub fn checks_part(&self, earned: f64) -> f64 {
        let all: f64 = self.points.iter().map(|(_, points)| points).sum();
        match all > 0.0 {
            true => self.checks_out_of * earned / all,
            false => 0.0,
        }
    }
}
