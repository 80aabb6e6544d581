//! What grading found for one student. It is stored as JSON, so fields are only ever added.

use crate::age::Age;
use crate::evidence::Evidence;
use crate::examples::Examples;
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
    /// The path of the file that counted.
    pub file: String,
    /// Each flag comes with its details, which may quote a file's name.
    pub flags: Vec<(Flag, String)>,
    pub report: Option<LessonReport>,
    /// It is `None` if there is no report, or if an earlier kit, which scored no examples, made it.
    pub examples: Option<Examples>,
    pub evidence: Evidence,
    pub age: Age,
    /// The digests of the student's earlier work, which this has replaced.
    pub replaced: BTreeSet<String>,
    /// The version of the checks that the results are from.
    pub checks: String,
    /// How many of those checks the untouched starter passes, by exercise.
    pub starter: BTreeMap<String, Passed>,
    /// The path of the download that it was graded from.
    pub download: String,
    /// The time of its newest file there, in seconds since 1970, or 0.
    pub file_time: u64,
    /// Whether that download was a ZIP, and not a folder.
    pub came_zipped: bool,
    /// When these files were first graded. They cannot have been handed in later than that.
    pub first_graded: String,
}

/// A count of passed checks.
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
        self.report.is_some() || self.status.may_be_graded_later()
    }
}

/// The name of an enum's variant as it is stored and exported, such as `wrong_lesson`.
pub fn stored_name(variant: impl Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .into()
}
