//! A person's total, over the lessons that count.

use crate::marks::{MarkSheet, Verdict};
use crate::rubric::rounded;
use crate::store::Store;
use grader::course::Lesson;

/// A lesson that counts and has been graded.
pub struct Part<'a> {
    pub lesson: &'a Lesson,
    pub store: &'a Store,
    pub marks: MarkSheet,
    /// The assignment's maximum grade in the LMS, if the scheme or `times` says it.
    pub lms_out_of: Option<f64>,
}

/// A person's points, and the full marks of the lessons that they aren't excused from.
pub fn total(parts: &[Part], person: usize) -> Option<(f64, f64)> {
    let mut points = 0.0;
    let mut out_of = 0.0;
    for mark in parts.iter().map(|part| &part.marks.entries[&person].mark) {
        match mark.verdict {
            Verdict::Points(own) => {
                (points, out_of) = (points + rounded(own), out_of + mark.out_of)
            }
            Verdict::Excused => {}
            Verdict::Waiting(_) => return None,
        }
    }
    Some((rounded(points), rounded(out_of)))
}

pub fn percent((points, out_of): (f64, f64)) -> Option<f64> {
    (out_of > 0.0).then(|| rounded(100.0 * points / out_of))
}
