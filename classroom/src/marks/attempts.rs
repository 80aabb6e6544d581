//! Remembers each attempt that a student has made. Grading keeps only the latest, and an LMS only
//! the latest's time, so without this a later attempt could lower a mark unnoticed.

use super::Marking;
use super::late::Arrival;
use super::mark::Step;
use crate::identity::Student;
use crate::status::Flag;
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

const VERSION: u64 = 1;
/// The setting that says when `classroom grade` last read a download.
const LAST_GRADED: &str = "last_graded";
/// If at least this many students' files have a new time, and they are four fifths of the class,
/// then `times` was the wrong file before. A whole class doesn't hand the same files in again.
const MANY_RETIMED: usize = 4;

/// All that a mark needs of one attempt, apart from what markers gave it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attempt {
    /// The digest of its files.
    pub work: String,
    /// The version of the checks that its results are from.
    pub checks: String,
    /// By exercise, or else why there are none.
    pub results: Step<BTreeMap<String, Passes>>,
    pub arrival: Arrival,
    /// Whether this may be no attempt at all, but a time in `times` that was corrected afterwards.
    #[serde(default)]
    pub may_be_a_slip: bool,
}

/// What brought a new time for files that we had already.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    NewDownload,
    /// No download came with it, so someone may have corrected `times`.
    TimesAlone,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Passes {
    pub passed: usize,
    pub total: usize,
    /// An earlier kit stored no result for the starter.
    pub by_starter: Option<usize>,
}

impl Attempt {
    pub fn of(row: &Row, arrival: Arrival) -> Attempt {
        let outcome = &row.outcome;
        let results = match &outcome.report {
            _ if row.has(Flag::WorkedExample) => Err("marked as the worked example".into()),
            None => Err(outcome.status.label().into()),
            Some(report) => {
                let mut results = BTreeMap::new();
                for name in report.checks.iter().map(|check| &check.exercise) {
                    results.entry(name.clone()).or_insert_with(|| {
                        let (passed, total) = report.score(name);
                        Passes {
                            passed,
                            total,
                            by_starter: outcome.starter.get(name).map(|passed| passed.all),
                        }
                    });
                }
                Ok(results)
            }
        };
        Attempt {
            work: row.work.clone(),
            checks: outcome.checks.clone(),
            results,
            arrival,
            may_be_a_slip: false,
        }
    }

    /// Whether `present` is these files with a later time, and yet one from before we first had
    /// them. A time from after that can only be a second upload's.
    fn is_retimed_as(&self, present: &Attempt) -> bool {
        let new_time = present.arrival.submitted.map(|time| time.earliest);
        self.work == present.work
            && self.arrival.is_late_in_canvas == present.arrival.is_late_in_canvas
            && !self.is_seen_again_as(present)
            && new_time <= self.arrival.first_graded
    }

    /// Whether `present` is this same upload, perhaps with a time that was unknown or is corrected.
    fn is_seen_again_as(&self, present: &Attempt) -> bool {
        let has_same_time = match (self.arrival.submitted, present.arrival.submitted) {
            (_, None) => true,
            (Some(before), Some(now)) => now.earliest <= before.latest,
            (None, Some(now)) => {
                let graded = self.arrival.first_graded.unwrap_or(Timestamp::MAX);
                !(graded..Timestamp::now()).contains(&now.earliest)
            }
        };
        self.work == present.work
            && self.arrival.is_late_in_canvas == present.arrival.is_late_in_canvas
            && has_same_time
    }
}

/// One student's attempts, oldest first. It is stored as JSON, so fields are only ever added.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attempts {
    version: u64,
    /// The time zone that the times were read in.
    zone: String,
    all: Vec<Attempt>,
    /// Work that came and was not graded: the work that counted instead, and why.
    left_out: Option<(String, String)>,
}

impl Attempts {
    pub fn read(store: &Store, id: &str) -> Result<Attempts> {
        let mut attempts: Attempts = match store.setting(&setting_name(id))? {
            Some(json) => serde_json::from_str(&json)?,
            None => Attempts::default(),
        };
        grader::text::require_version("a record of attempts", attempts.version.max(1), VERSION)?;
        attempts.version = VERSION;
        let zone = store
            .scheme
            .zone()
            .iana_name()
            .unwrap_or_default()
            .to_string();
        if attempts.zone != zone {
            attempts.zone = zone;
            for attempt in &mut attempts.all {
                attempt.arrival.submitted = None;
            }
        }
        Ok(attempts)
    }

    fn save(&self, store: &Store, id: &str) -> Result<()> {
        store.set(&setting_name(id), &serde_json::to_string(self)?)
    }

    /// Why other work was left out, if any has been since the work in `row` came.
    pub fn left_out(&self, row: &Row) -> Option<&str> {
        let (work, reason) = self.left_out.as_ref()?;
        (*work == row.work).then_some(reason)
    }

    pub fn before<'a>(&'a self, present: &'a Attempt) -> impl Iterator<Item = &'a Attempt> {
        self.all.iter().filter(|old| !old.is_seen_again_as(present))
    }

    /// Whether the present attempt has the very time of other files, so that `times` must have
    /// been fetched before it came.
    pub fn has_stale_time(&self, present: &Attempt) -> bool {
        let time = present.arrival.submitted;
        let shares_it = |old: &Attempt| old.work != present.work && old.arrival.submitted == time;
        let mut first_uploads = self.all.iter().filter(|old| !self.is_a_repeat(old));
        time.is_some_and(|time| time.earliest == time.latest) && first_uploads.any(shares_it)
    }

    /// Whether an earlier attempt had the same files.
    fn is_a_repeat(&self, attempt: &Attempt) -> bool {
        self.all.iter().find(|old| old.work == attempt.work) != Some(attempt)
    }

    /// If `times` was fetched before the new files were graded, their time went to the old files.
    fn forget_repeats_at_the_time_of(&mut self, present: &Attempt) {
        let time = present.arrival.submitted;
        let is_mistaken = |old: &Attempt| {
            time.is_some() && old.arrival.submitted == time && old.work != present.work
        };
        let real = self
            .all
            .iter()
            .filter(|old| !(is_mistaken(old) && self.is_a_repeat(old)));
        self.all = real.cloned().collect();
    }

    /// The last attempt on record, if `present` only gives it a new time.
    fn retimed_by(&mut self, present: &Attempt) -> Option<&mut Attempt> {
        self.all.last_mut().filter(|old| old.is_retimed_as(present))
    }

    fn add(&mut self, mut present: Attempt, occasion: Occasion) {
        self.forget_repeats_at_the_time_of(&present);
        if let Some(old) = self.retimed_by(&present) {
            old.may_be_a_slip = occasion == Occasion::TimesAlone;
        }
        if self.has_stale_time(&present) {
            present.arrival.submitted = None;
        }
        for old in self.all.iter_mut().filter(|old| old.work == present.work) {
            old.checks.clone_from(&present.checks);
            old.results.clone_from(&present.results);
        }
        match self
            .all
            .iter_mut()
            .rfind(|old| old.is_seen_again_as(&present))
        {
            Some(old) => {
                old.arrival.submitted = present.arrival.submitted.or(old.arrival.submitted)
            }
            None => self.all.push(present),
        }
    }
}

fn setting_name(id: &str) -> String {
    format!("attempts {id}")
}

/// Adds each student's present attempt to their record.
pub(super) fn remember_with(
    store: &Store,
    class: &[Listing],
    occasion: Occasion,
    attempt_of: impl Fn(&Row) -> Attempt,
) -> Result<()> {
    store.atomically(|| {
        let mut records = Vec::new();
        let mut retimed = 0;
        for listing in class.iter().filter(|one| !one.work.is_empty()) {
            let mut attempts = Attempts::read(store, &listing.id)?;
            let present = attempt_of(&store.row(&listing.id)?);
            retimed += usize::from(attempts.retimed_by(&present).is_some());
            records.push((&listing.id, attempts, present));
        }
        let was_the_wrong_file = retimed >= MANY_RETIMED && retimed * 5 >= records.len() * 4;
        for (id, before, present) in records {
            let mut attempts = before.clone();
            if was_the_wrong_file && let Some(old) = attempts.retimed_by(&present) {
                old.arrival.submitted = present.arrival.submitted;
            }
            attempts.add(present, occasion);
            if attempts != before {
                attempts.save(store, id)?;
            }
        }
        Ok(())
    })
}

/// For use before a download is graded. It leaves `times` aside, since that may already be about
/// the new download.
pub fn record_before_grading(store: &Store) -> Result<()> {
    let class = store.listings()?;
    let is_from_canvas = super::is_from_canvas(&class);
    remember_with(store, &class, Occasion::NewDownload, |row| {
        Attempt::of(row, Arrival::of(store, row, is_from_canvas))
    })
}

/// For use after a download is graded.
pub fn record_after_grading(store: &Store) -> Result<()> {
    store.set(LAST_GRADED, &Timestamp::now().to_string())?;
    let class = store.listings()?;
    // Grading needs neither the roster nor `times`. A fault in one is named when marks are made.
    match Marking::read(store, &class) {
        Ok(marking) => remember_with(store, &class, Occasion::NewDownload, |row| {
            marking.attempt(store, row)
        }),
        Err(_) => record_before_grading(store),
    }
}

pub(super) fn last_graded(store: &Store) -> Result<Option<Timestamp>> {
    Ok(store
        .setting(LAST_GRADED)?
        .and_then(|time| time.parse().ok()))
}

/// Notes that other `work` came from the student in `row`, and was left out for this `reason`.
pub fn record_left_out(
    store: &Store,
    row: &Row,
    work: &str,
    sender: &Student,
    reason: &str,
) -> Result<()> {
    // Neither of these rests on anything that the student can alter, so nobody need be asked.
    let was_graded = row.outcome.replaced.contains(work);
    let is_older_in_canvas = (1..row.student.last_upload()).contains(&sender.last_upload());
    if was_graded || is_older_in_canvas {
        return Ok(());
    }
    let mut attempts = Attempts::read(store, &row.id)?;
    attempts.left_out = Some((row.work.clone(), reason.into()));
    attempts.save(store, &row.id)
}
