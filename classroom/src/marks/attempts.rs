//! Records each attempt that a student has made. Grading keeps only the latest files, and an LMS
//! keeps only the latest time. Without this record, a later attempt could lower a mark unnoticed.
//!
//! An attempt is one upload: some files, and the time at which they came. The files are from a
//! download and the time is from the times file, and a lecturer may fetch either one first. So the
//! record follows three rules:
//!
//! 1. The same files with a later time are a new attempt. With the same time or an earlier one,
//!    they are the attempt that we already have.
//! 2. One time belongs to one attempt. If different files have the same time, then the download
//!    and the times file were out of step.
//! 3. If a later time is still before we first had the files, it may only correct the old time.

use super::Marking;
use super::late::Arrival;
use crate::examples::ExampleCounts;
use crate::identity::Student;
use crate::status::Flag;
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const VERSION: u64 = 1;
/// The name of the setting that says when `classroom grade` last read a download.
const LAST_GRADED: &str = "last_graded";

/// Everything that a mark needs to know about one attempt, except for what markers gave it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The digest of its files.
    pub work: String,
    /// The version of the checks that gave its results.
    pub checks: String,
    /// The results of each exercise, or the reason why there are none.
    pub results: Result<BTreeMap<String, CheckCounts>, String>,
    pub arrival: Arrival,
}

/// The results of one exercise, with its holdouts.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct CheckCounts {
    pub passed: usize,
    pub total: usize,
    /// How many checks the starter passes. An earlier kit didn't store this.
    pub by_starter: Option<usize>,
    /// It is `None` if the student wrote no examples, or if this exercise's don't count.
    pub examples: Option<ExampleCounts>,
}

impl Attempt {
    /// The attempt whose files and results are in `row`.
    pub fn new(row: &Row, arrival: Arrival) -> Attempt {
        Attempt {
            work: row.work.clone(),
            checks: row.outcome.checks.clone(),
            results: results_by_exercise(row),
            arrival,
        }
    }

    /// Whether no exercise passes more checks than its starter does.
    pub fn earns_nothing(&self) -> bool {
        self.exercises()
            .all(|counts| counts.passed <= counts.by_starter.unwrap_or(0))
    }

    pub fn fails_a_check(&self) -> bool {
        self.exercises().any(|counts| counts.passed != counts.total)
    }

    fn exercises(&self) -> impl Iterator<Item = &CheckCounts> {
        self.results.iter().flat_map(BTreeMap::values)
    }

    /// Canvas gives a late upload another file name, so that is a different upload in any case.
    fn has_same_files(&self, other: &Attempt) -> bool {
        self.work == other.work && self.arrival.is_late_in_canvas == other.arrival.is_late_in_canvas
    }

    /// Whether `other` is known to have come after this attempt.
    fn came_before(&self, other: &Attempt) -> bool {
        let Some(other_time) = other.arrival.submitted.map(|period| period.earliest) else {
            return false;
        };
        match (self.arrival.submitted, self.arrival.first_graded) {
            (Some(period), _) => period.latest < other_time,
            // A time that is still in the future can't be that of a second upload.
            (None, Some(graded)) => (graded..Timestamp::now()).contains(&other_time),
            (None, None) => false,
        }
    }

    /// This is rule 1.
    fn is_same_upload(&self, other: &Attempt) -> bool {
        self.has_same_files(other) && !self.came_before(other)
    }

    /// This is rule 2.
    fn shares_time_with(&self, other: &Attempt) -> bool {
        let time = self.arrival.submitted;
        time.is_some() && time == other.arrival.submitted && self.work != other.work
    }

    /// This is rule 3.
    fn may_be_corrected_by(&self, other: &Attempt) -> bool {
        let other_time = other.arrival.submitted.map(|period| period.earliest);
        self.has_same_files(other)
            && self.came_before(other)
            && other_time <= self.arrival.first_graded
    }
}

fn results_by_exercise(row: &Row) -> Result<BTreeMap<String, CheckCounts>, String> {
    let outcome = &row.outcome;
    if row.has(Flag::WorkedExample) {
        return Err("marked as the worked example".into());
    }
    let report = outcome.report.as_ref().ok_or(outcome.status.label())?;
    let exercises: BTreeSet<&String> = report.checks.iter().map(|check| &check.exercise).collect();
    let mut results = BTreeMap::new();
    for name in exercises {
        let (passed, total) = report.score(name);
        let counts = CheckCounts {
            passed,
            total,
            by_starter: outcome.starter.get(name).map(|passed| passed.all),
            examples: outcome.examples.as_ref().and_then(|own| own.counts(name)),
        };
        results.insert(name.clone(), counts);
    }
    Ok(results)
}

/// The attempts of one submission, oldest first. This is stored as JSON in a setting of the class.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    version: u64,
    /// The time zone in which the attempts' times were read.
    zone: String,
    all: Vec<Attempt>,
    /// This is set if other files came and were not graded. It has the digest of the files that
    /// counted instead, and the reason.
    left_out: Option<(String, String)>,
}

impl Attempts {
    pub fn read(store: &Store, row_id: &str) -> Result<Attempts> {
        let mut attempts: Attempts = match store.setting(&setting_name(row_id))? {
            Some(json) => serde_json::from_str(&json)?,
            None => Attempts::default(),
        };
        grader::text::require_version("a record of attempts", attempts.version.max(1), VERSION)?;
        attempts.version = VERSION;
        let zone = store.scheme.zone();
        let zone = zone.iana_name().unwrap_or_default();
        // If the scheme's zone has been corrected, the times on record were misread.
        if attempts.zone != zone {
            attempts.zone = zone.into();
            for attempt in &mut attempts.all {
                attempt.arrival.submitted = None;
            }
        }
        Ok(attempts)
    }

    fn save(&self, store: &Store, row_id: &str) -> Result<()> {
        store.set(&setting_name(row_id), &serde_json::to_string(self)?)
    }

    /// If other files were left out in favour of those in `row`, returns the reason.
    pub fn left_out(&self, row: &Row) -> Option<&str> {
        let (work, reason) = self.left_out.as_ref()?;
        (*work == row.work).then_some(reason)
    }

    /// Every attempt on record except the `present` one.
    pub fn before<'a>(&'a self, present: &'a Attempt) -> impl Iterator<Item = &'a Attempt> {
        self.all.iter().filter(|old| !old.is_same_upload(present))
    }

    /// Whether `attempt` may never have happened, because its time may have been a mistake in the
    /// times file that was corrected afterwards.
    pub fn may_have_wrong_time(&self, attempt: &Attempt, present: &Attempt) -> bool {
        let mut others = self.all.iter().chain([present]);
        others.any(|other| attempt.may_be_corrected_by(other))
    }

    /// Whether the `present` files have the exact time at which other files first came. If so, the
    /// times file was fetched before the present files were handed in.
    pub fn has_stale_time(&self, present: &Attempt) -> bool {
        let time = present.arrival.submitted;
        let mut seen = BTreeSet::new();
        let mut first_uploads = self.all.iter().filter(|old| seen.insert(&old.work));
        time.is_some_and(|time| time.earliest == time.latest)
            && first_uploads.any(|old| old.shares_time_with(present))
    }

    /// The last attempt on record, if `present` may only be correcting its time.
    fn last_if_corrected_by(&mut self, present: &Attempt) -> Option<&mut Attempt> {
        let last = self.all.last_mut()?;
        last.may_be_corrected_by(present).then_some(last)
    }

    fn add(&mut self, mut present: Attempt) {
        // If the times file was fetched before the download, its new time was taken for a second
        // upload of the old files. That upload never happened.
        let mut seen = BTreeSet::new();
        self.all
            .retain(|old| seen.insert(old.work.clone()) || !old.shares_time_with(&present));
        // If the download was fetched first, the time is that of the old files.
        if self.has_stale_time(&present) {
            present.arrival.submitted = None;
        }
        // The files may have been graded again, with other checks.
        for old in self.all.iter_mut().filter(|old| old.work == present.work) {
            old.checks.clone_from(&present.checks);
            old.results.clone_from(&present.results);
        }
        match self
            .all
            .iter_mut()
            .rfind(|old| old.is_same_upload(&present))
        {
            Some(old) => {
                old.arrival.submitted = present.arrival.submitted.or(old.arrival.submitted)
            }
            None => self.all.push(present),
        }
    }
}

fn setting_name(row_id: &str) -> String {
    format!("attempts {row_id}")
}

/// Adds each submission's present attempt to its record.
pub(super) fn record(
    store: &Store,
    class: &[Listing],
    present_attempt: impl Fn(&Row) -> Attempt,
) -> Result<()> {
    store.atomically(|| {
        let mut records = Vec::new();
        let mut corrected = 0;
        for listing in class.iter().filter(|listing| !listing.work.is_empty()) {
            let mut attempts = Attempts::read(store, &listing.id)?;
            let present = present_attempt(&store.row(&listing.id)?);
            corrected += usize::from(attempts.last_if_corrected_by(&present).is_some());
            records.push((&listing.id, attempts, present));
        }
        let had_wrong_file = had_wrong_times_file(corrected, records.len());
        for (row_id, stored, present) in records {
            let mut attempts = stored.clone();
            if had_wrong_file && let Some(last) = attempts.last_if_corrected_by(&present) {
                last.arrival.submitted = present.arrival.submitted;
            }
            attempts.add(present);
            if attempts != stored {
                attempts.save(store, row_id)?;
            }
        }
        Ok(())
    })
}

/// A whole class doesn't hand the same files in again. So if at least four students, and four
/// fifths of the class, have a later time for the same files, the old times were wrong.
fn had_wrong_times_file(with_later_time: usize, class_size: usize) -> bool {
    with_later_time >= 4 && with_later_time * 5 >= class_size * 4
}

/// Records the attempts that a new download is about to replace. This ignores the times file,
/// since that may already describe the new download.
pub fn record_before_grading(store: &Store) -> Result<()> {
    let class = store.listings()?;
    let is_from_canvas = super::is_from_canvas(&class);
    record(store, &class, |row| {
        Attempt::new(row, Arrival::from_download(store, row, is_from_canvas))
    })
}

/// Records the attempts of a download that has just been graded, with their times.
pub fn record_after_grading(store: &Store) -> Result<()> {
    store.set(LAST_GRADED, &Timestamp::now().to_string())?;
    let class = store.listings()?;
    match Marking::read(store, &class) {
        Ok(marking) => record(store, &class, |row| marking.present_attempt(store, row)),
        // A fault in the roster or the times file must not stop grading. It is reported later, by
        // the command that needs the marks.
        Err(_) => record_before_grading(store),
    }
}

pub(super) fn last_graded(store: &Store) -> Result<Option<Timestamp>> {
    let time = store.setting(LAST_GRADED)?;
    Ok(time.and_then(|time| time.parse().ok()))
}

/// Records that `sender` handed in other files, whose digest is `work`, and that grading left them
/// out in favour of those in `row`.
pub fn record_left_out(
    store: &Store,
    row: &Row,
    work: &str,
    sender: &Student,
    reason: &str,
) -> Result<()> {
    // A student can't fake either of these signs that the files are older, so nobody need be asked.
    let was_graded = row.outcome.replaced.contains(work);
    let is_older_in_canvas = (1..row.student.last_upload()).contains(&sender.last_upload());
    if was_graded || is_older_in_canvas {
        return Ok(());
    }
    let mut attempts = Attempts::read(store, &row.id)?;
    attempts.left_out = Some((row.work.clone(), reason.into()));
    attempts.save(store, &row.id)
}
