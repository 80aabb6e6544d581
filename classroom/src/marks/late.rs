//! Counts how many days late a submission is. Only evidence that the student can't alter decides
//! that. If the evidence is missing or unclear, a person is asked.

use super::NoMark;
use crate::scheme::time::{self, Period};
use crate::status::Flag;
use crate::store::{Row, Store};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Unit};
use serde::{Deserialize, Serialize};

/// The cause that is given when there is no evidence at all.
pub(super) const UNDATED: &str = "Nothing shows whether this work came in time.";

pub struct DaysLate {
    /// A day that has begun counts as a whole one.
    pub days: u32,
    /// How we know, in full sentences.
    pub evidence: String,
}

pub type Lateness = Result<DaysLate, NoMark>;

/// The evidence of when an attempt came. It leaves out the time that is recorded inside a hand-in,
/// because that is from the student's own clock.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrival {
    /// The time that the lesson's times file gives.
    pub submitted: Option<Period>,
    /// This is `None` if the work is not from Canvas.
    pub is_late_in_canvas: Option<bool>,
    /// When we first graded these files. They must have been handed in by then.
    pub first_graded: Option<Timestamp>,
    /// The date of the newest file in the download.
    pub file_time: Option<Timestamp>,
}

impl Arrival {
    /// The evidence that the download itself gives, which is all but `submitted`.
    pub fn from_download(store: &Store, row: &Row, is_from_canvas: bool) -> Arrival {
        let is_late = row.has(Flag::Late);
        let canvas_knows = is_late || (is_from_canvas && row.student.is_named_by_canvas());
        Arrival {
            submitted: None,
            is_late_in_canvas: canvas_knows.then_some(is_late),
            first_graded: row.outcome.first_graded.parse().ok(),
            file_time: file_time(row, &store.scheme.zone()),
        }
    }
}

/// The deadline of one submission, with any extension.
pub struct Deadline<'a> {
    pub due: Timestamp,
    pub store: &'a Store,
}

impl Deadline<'_> {
    /// Uses the best evidence that there is. `docs/marking-reference.md` lists the kinds in order.
    pub fn lateness(&self, arrival: &Arrival) -> Lateness {
        if let Some(period) = arrival.submitted {
            return self.lateness_from_times_file(period);
        }
        if let Some(graded) = arrival.first_graded
            && self.days_late(graded) == 0
        {
            return Ok(self.dated("It had been handed in by", graded));
        }
        let trusts_file_times = self.store.scheme.late.trust_file_times;
        let file_time = arrival.file_time.filter(|_| trusts_file_times);
        let due = self.show(self.due);
        match (arrival.is_late_in_canvas, file_time) {
            (Some(true), _) if file_time.is_none_or(|time| self.days_late(time) == 0) => {
                Err(NoMark::new(
                    format!(
                        "Canvas says that this work was late, but not by how much. It was due on {due}."
                    ),
                    "Add the student's row to the lesson's times file, or override the days late.",
                ))
            }
            (Some(false), _) => Ok(DaysLate {
                days: 0,
                evidence: format!("Canvas says that it was on time. It was due on {due}."),
            }),
            (_, Some(time)) => Ok(self.dated("Its file is dated", time)),
            (None | Some(true), None) => Err(NoMark::new(
                UNDATED,
                format!(
                    "Name a file of hand-in times as the lesson's `times`. Or, if nobody was late, \
                     run `classroom override {} --undated --days-late 0 --reason WHY`.",
                    self.store.folder.display()
                ),
            )),
        }
    }

    fn lateness_from_times_file(&self, Period { earliest, latest }: Period) -> Lateness {
        // When the clocks go back, one time of day has two readings that are an hour apart. The
        // earlier reading favours the student. A longer period is a date with no time of day.
        if latest.duration_since(earliest) <= SignedDuration::from_hours(1) {
            Ok(self.dated("It was handed in on", earliest))
        } else if self.days_late(earliest) == self.days_late(latest) {
            Ok(self.dated("It had been handed in by", latest))
        } else {
            Err(NoMark::new(
                format!(
                    "The times file has a date for this work, but no time of day. It was due on {}.",
                    self.show(self.due)
                ),
                "Add the time, or override the days late.",
            ))
        }
    }

    /// `opening` is the start of a sentence that ends with the time.
    fn dated(&self, opening: &str, time: Timestamp) -> DaysLate {
        DaysLate {
            days: self.days_late(time),
            evidence: format!(
                "{opening} {}. It was due on {}.",
                self.show(time),
                self.show(self.due)
            ),
        }
    }

    fn show(&self, time: Timestamp) -> String {
        time::show(time, &self.store.scheme.zone())
    }

    /// Seconds are ignored, since an LMS shows deadlines and times to the minute. Days follow the
    /// calendar, so each ends at the deadline's time of day even if the clocks have changed.
    pub fn days_late(&self, time: Timestamp) -> u32 {
        let scheme = &self.store.scheme;
        let without_seconds = |time: Timestamp| {
            let seconds = SignedDuration::from_secs(time.as_second() / 60 * 60);
            (Timestamp::UNIX_EPOCH + seconds).to_zoned_datetime(scheme.zone())
        };
        let due = without_seconds(self.due);
        let time = without_seconds(time);
        let grace = SignedDuration::from_mins(scheme.late.grace_minutes.into());
        if time.duration_since(&due) <= grace {
            return 0;
        }
        let span = due.until((Unit::Day, &time)).unwrap_or_default();
        let has_begun_another_day = !span.days(0).is_zero();
        span.get_days().unsigned_abs() + u32::from(has_begun_another_day)
    }
}

fn file_time(row: &Row, zone: &TimeZone) -> Option<Timestamp> {
    let seconds = i64::try_from(row.outcome.file_time).ok()?;
    if seconds == 0 {
        return None;
    }
    let time = Timestamp::from_second(seconds).ok()?;
    if row.outcome.came_zipped {
        // The times in a ZIP have no zone, so we take them to be in the scheme's.
        zone.to_timestamp(TimeZone::UTC.to_datetime(time)).ok()
    } else {
        Some(time)
    }
}
