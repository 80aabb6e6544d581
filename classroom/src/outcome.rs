//! What grading found for one student. It is stored as JSON, so fields are only ever added.

use crate::age::Age;
use crate::evidence::Evidence;
use crate::standing::{Flag, Standing};
use grader::LessonReport;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub standing: Standing,
    /// Why nothing could be graded.
    pub reason: String,
    /// The file that counted.
    pub file: String,
    /// Each with its particulars, which may quote a file's name.
    pub flags: Vec<(Flag, String)>,
    pub report: Option<LessonReport>,
    pub evidence: Evidence,
    pub age: Age,
    /// The digests of the student's work that this came after.
    pub replaced: BTreeSet<String>,
}

impl Outcome {
    pub fn ungraded(standing: Standing, reason: String) -> Outcome {
        Outcome {
            standing,
            reason,
            ..Outcome::default()
        }
    }
}

/// A variant's name, as files and columns spell it.
pub fn code(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .into()
}
