//! Decides what becomes of a student's result and scores when a download has other work of stored.

use crate::age::split_copy_number;
use crate::intake::{Bundle, StudentFiles};
use crate::outcome::Outcome;
use crate::store::Row;

/// Work that has just been graded, and is not stored yet.
pub struct NewResult {
    /// The digest of its files.
    pub work: String,
    pub outcome: Outcome,
    last_upload: u64,
}

impl NewResult {
    pub fn new(
        work: String,
        mut outcome: Outcome,
        files: &StudentFiles,
        bundle: &Bundle,
    ) -> NewResult {
        let times = bundle.files.iter().map(|file| file.modified);
        outcome.age.modified = times.max().unwrap_or(0);
        NewResult {
            work,
            outcome,
            last_upload: files.student.last_upload(),
        }
    }

    /// Returns the reason to keep the work in `row` instead of this, if there is one.
    pub fn why_older_than(&self, row: &Row) -> Option<&'static str> {
        let new = &self.outcome;
        let stored = &row.outcome;
        let is_from_canvas = self.last_upload > 0 && row.student.canvas_id.is_some();
        if row.work.is_empty() || row.work == self.work {
            None
        } else if new.status.is_no_attempt() && stored.has_work() {
            Some("it has no work for this lesson")
        } else if stored.status.is_no_attempt() && new.has_work() {
            None
        } else if self.last_upload > 0 && self.last_upload < row.student.last_upload() {
            Some("Canvas has a later upload")
        } else if self.last_upload > 0 && stored.age.upload > 0 {
            None
        } else if stored.replaced.contains(&self.work) {
            Some("it was graded before, and then replaced")
        } else if is_from_canvas && is_later_copy(&stored.file, &new.file) {
            // The first release stored no ids of uploads, so its rows have only the file's name.
            Some("Canvas has a later upload")
        } else {
            new.age.why_older_than(&stored.age)
        }
    }

    /// Carries over from `row` what must outlast it: the times of the same files, and the list of
    /// work that has been replaced.
    pub fn succeed(&mut self, row: Row) {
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

/// Canvas renames a second upload of `unit-a.ipynb` to `unit-a-1.ipynb`.
fn is_later_copy(path: &str, other: &str) -> bool {
    fn name_and_number(path: &str) -> (&str, Option<u64>) {
        split_copy_number(path.split('.').next().unwrap_or(path))
    }
    let (name, number) = name_and_number(path);
    let (other_name, other_number) = name_and_number(other);
    name == other_name && number > other_number
}

/// Returns the digest of the work that the scores in `row` should count as given to. They carry over
/// to the new result only if its file is the one that the marker read.
pub fn scored_work(row: &Row, result: &NewResult, bundle: &Bundle) -> String {
    let before = &row.outcome;
    let now = &result.outcome;
    let upload = now.age.upload;
    let is_other_file = before.file != now.file && before.evidence.code != now.evidence.code;
    if row.work == result.work && is_other_file && now.report.is_some() {
        // A newer kit chose another of the same files, or can now read one.
        format!("another file of {}", row.work)
    } else if upload > 0
        && upload == result.last_upload
        && !is_other_file
        && row.work == bundle.fingerprint_of(|file| file.upload == upload)
    {
        // The scored upload still counts. This download only adds earlier uploads to it.
        result.work.clone()
    } else {
        row.work.clone()
    }
}
