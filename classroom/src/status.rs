//! The status of a submission, and the flags that ask a person to look at it.

use serde::{Deserialize, Serialize};

/// The `status` column of `grades.csv`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GradeStatus {
    Passed,
    Failed,
    WrongLesson,
    Unreadable,
    NoWork,
    Refused,
    NeedsTeacher,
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
    DoesNotBuild,
    OffScale,
    MissingImport,
    FileNotSent,
}

/// The error for work that cannot be graded until the teacher adds something or decides something.
#[derive(Debug)]
pub struct NeedsTeacher(pub String);

impl std::fmt::Display for NeedsTeacher {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

impl GradeStatus {
    /// Whether the files hold no work for this lesson. They may be from the wrong download, so they
    /// never replace work that has been graded.
    pub fn is_no_attempt(self) -> bool {
        matches!(self, GradeStatus::WrongLesson | GradeStatus::NoWork)
    }

    /// Whether there is work, which a later run may be able to grade just as it is.
    pub fn may_be_graded_later(self) -> bool {
        matches!(self, GradeStatus::GraderFault | GradeStatus::NeedsTeacher)
    }

    pub fn label(self) -> &'static str {
        match self {
            GradeStatus::Passed => "passed every check",
            GradeStatus::Failed => "failed some checks",
            GradeStatus::WrongLesson => "sent the wrong lesson",
            GradeStatus::Unreadable => "sent an unreadable file",
            GradeStatus::NoWork => "sent nothing to grade",
            GradeStatus::Refused => "sent files that were refused",
            GradeStatus::NeedsTeacher => "waiting for the teacher",
            GradeStatus::GraderFault => "met a fault of the grader",
            GradeStatus::Pending => "not graded yet",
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
            Flag::DoesNotBuild => "The file doesn't build as a whole",
            Flag::MissingImport => "An optional import was not there",
            Flag::FileNotSent => "A file was not sent, so the starter's was used",
            Flag::OffScale => "Scores from another scale must be given again",
        }
    }
}
