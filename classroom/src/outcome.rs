//! What grading found for one student. It is stored as JSON, so fields are only ever added.

use crate::age::Age;
use crate::evidence::Evidence;
use crate::status::{Flag, GradeStatus};
use grader::LessonReport;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    #[serde(rename = "standing")]
    pub status: GradeStatus,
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
    /// The version of the checks, and what the untouched starter passed of them, by exercise.
    pub checks: String,
    pub starter: BTreeMap<String, Passed>,
    /// The path that it was graded from.
    pub download: String,
    /// The time of its newest file there, in seconds since 1970, or 0.
    pub file_time: u64,
    pub came_zipped: bool,
    /// It had been handed in by then.
    pub first_graded: String,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Passed {
    pub visible: usize,
    pub all: usize,
}

impl Outcome {
    pub fn ungraded(status: GradeStatus, reason: String) -> Outcome {
        Outcome {
            status,
            reason,
            ..Outcome::default()
        }
    }

    /// Whether work for the lesson was found, even if a fault has kept it from being graded.
    pub fn has_work(&self) -> bool {
        self.report.is_some() || self.status == GradeStatus::GraderFault
    }
}

/// A variant's name, as files and columns spell it.
pub fn stored_name(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .into()
}
