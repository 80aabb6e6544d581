//! What grading found for one student. It is stored as JSON, so fields are only ever added.

use crate::age::Age;
use crate::evidence::Evidence;
use grader::LessonReport;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The `status` column.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Standing {
    Passed,
    Failed,
    WrongLesson,
    Unreadable,
    NoWork,
    Refused,
    GraderFault,
    #[default]
    Pending,
}

/// Something that a person should look at. No flag changes a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Flag {
    Late,
    SeveralAttempts,
    FilesSkipped,
    ClaimDisagrees,
    WorkedExample,
    UsesSupplied,
    RecordUnreadable,
    Resubmitted,
    ScoredEarlierWork,
    Renamed,
    OtherScores,
}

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

impl Standing {
    pub fn label(self) -> &'static str {
        match self {
            Standing::Passed => "passed every check",
            Standing::Failed => "failed some checks",
            Standing::WrongLesson => "sent the wrong lesson",
            Standing::Unreadable => "sent an unreadable file",
            Standing::NoWork => "sent nothing to grade",
            Standing::Refused => "sent files that were refused",
            Standing::GraderFault => "met a fault of the grader",
            Standing::Pending => "not graded yet",
        }
    }
}

impl Flag {
    pub fn label(self) -> &'static str {
        match self {
            Flag::Late => "Late",
            Flag::SeveralAttempts => "More than one attempt",
            Flag::FilesSkipped => "Some files were skipped",
            Flag::ClaimDisagrees => "Saved results disagree with fresh grading",
            Flag::WorkedExample => "Marked as the worked example",
            Flag::UsesSupplied => "May call the kit's supplied answers",
            Flag::RecordUnreadable => "The hand-in's record cannot be read",
            Flag::Resubmitted => "Resubmitted",
            Flag::ScoredEarlierWork => "The scores are for earlier work",
            Flag::Renamed => "Has come under another name",
            Flag::OtherScores => "Was also scored under another name",
        }
    }
}
