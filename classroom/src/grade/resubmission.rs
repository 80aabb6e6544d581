//! What becomes of a student's result and scores when a download has other work of theirs.

use crate::age::split_copy_number;
use crate::intake::{Bundle, StudentFiles};
use crate::outcome::Outcome;
use crate::store::Row;

/// Newly graded work.
pub struct Arrival {
    /// The digest of its files.
    pub work: String,
    pub outcome: Outcome,
    last_upload: u64,
}

impl Arrival {
    pub fn new(
        work: String,
        mut outcome: Outcome,
        files: &StudentFiles,
        bundle: &Bundle,
    ) -> Arrival {
        let times = bundle.files.iter().map(|file| file.modified);
        outcome.age.modified = times.max().unwrap_or(0);
        Arrival {
            work,
            outcome,
            last_upload: files.student.last_upload(),
        }
    }

    /// The sign that this is older than the work in `row`, or is no later attempt at all.
    pub fn precedes(&self, row: &Row) -> Option<&'static str> {
        let own = &self.outcome;
        let theirs = &row.outcome;
        let is_from_canvas = self.last_upload > 0 && row.student.canvas_id.is_some();
        if row.work.is_empty() || row.work == self.work {
            None
        } else if own.status.is_no_attempt() && theirs.has_work() {
            Some("it has no work for this lesson")
        } else if theirs.status.is_no_attempt() && own.has_work() {
            None
        } else if self.last_upload > 0 && self.last_upload < row.student.last_upload() {
            Some("Canvas has a later upload")
        } else if self.last_upload > 0 && theirs.age.upload > 0 {
            None
        } else if theirs.replaced.contains(&self.work) {
            Some("it was graded before, and then replaced")
        } else if is_from_canvas && is_later_copy(&theirs.file, &own.file) {
            // A class from before upload ids were stored has only this to go by.
            Some("Canvas has a later upload")
        } else {
            own.age.precedes(&theirs.age)
        }
    }

    /// Remembers what it replaces.
    pub fn follow(&mut self, row: Row) {
        // The same work comes with a new time in each download.
        if row.work == self.work && row.outcome.age.modified > 0 {
            self.outcome.age.modified = row.outcome.age.modified;
        }
        if row.work == self.work && !row.outcome.first_graded.is_empty() {
            self.outcome.first_graded = row.outcome.first_graded;
            self.outcome.file_time = row.outcome.file_time;
            self.outcome.came_zipped = row.outcome.came_zipped;
        }
        self.outcome.replaced = row.outcome.replaced;
        self.outcome.replaced.insert(row.work);
        let replaced = &mut self.outcome.replaced;
        replaced.retain(|work| !work.is_empty() && *work != self.work);
    }
}

/// Canvas calls a second `unit-a.ipynb` `unit-a-1.ipynb`.
fn is_later_copy(path: &str, other: &str) -> bool {
    let stem = |path: &'_ str| String::from(path.split('.').next().unwrap_or(path));
    let own = stem(path);
    let other = stem(other);
    let own = split_copy_number(&own);
    let other = split_copy_number(&other);
    own.0 == other.0 && own.1 > other.1
}

/// The work that the scores in `row` are about. They follow the file that the scorer read.
pub fn scored_work(row: &Row, arrival: &Arrival, bundle: &Bundle) -> String {
    let before = &row.outcome;
    let now = &arrival.outcome;
    let upload = now.age.upload;
    let is_other_file = before.file != now.file && before.evidence.code != now.evidence.code;
    if row.work == arrival.work && is_other_file && now.report.is_some() {
        // A newer kit chose another of the same files, or can now read one.
        format!("another file of {}", row.work)
    } else if upload > 0
        && upload == arrival.last_upload
        && !is_other_file
        && row.work == bundle.fingerprint_of(|file| file.upload == upload)
    {
        // Only earlier uploads have come beside it.
        arrival.work.clone()
    } else {
        row.work.clone()
    }
}
