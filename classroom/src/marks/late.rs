//! How late a piece of work is. Only evidence that the student can't alter decides that, and a
//! doubt is left to a person.

use crate::scheme::Scheme;
use crate::scheme::time::{self, Period};
use crate::status::Flag;
use crate::store::{Row, Store};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Unit};
use serde::{Deserialize, Serialize};

pub const UNDATED: &str = "nothing shows whether it came in time";

/// The days begun since the deadline and how that is known, or else why it isn't.
pub type Lateness = Result<(u32, String), String>;

/// What shows when an attempt came. The time inside a hand-in is no part of this, since it is
/// from the student's own clock.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Arrival {
    /// From the lesson's `times`.
    pub submitted: Option<Period>,
    /// `None` if the work is not from Canvas.
    pub is_late_in_canvas: Option<bool>,
    pub first_graded: Option<Timestamp>,
    pub file_time: Option<Timestamp>,
}

impl Arrival {
    /// All but the time in `times`.
    pub fn of(store: &Store, row: &Row, is_from_canvas: bool) -> Arrival {
        let is_late = row.has(Flag::Late);
        let canvas_has_a_say = is_late || is_from_canvas && row.student.is_named_by_canvas();
        Arrival {
            submitted: None,
            is_late_in_canvas: canvas_has_a_say.then_some(is_late),
            first_graded: row.outcome.first_graded.parse().ok(),
            file_time: file_time(row, &store.scheme.zone()),
        }
    }
}

/// One student's deadline, under the scheme's rules for late work.
pub struct Deadline<'a> {
    pub due: Timestamp,
    pub scheme: &'a Scheme,
}

impl Deadline<'_> {
    pub fn lateness(&self, arrival: &Arrival) -> Lateness {
        let zone = self.scheme.zone();
        let due = time::show(self.due, &zone);
        let known = |at: Timestamp, what: &str| {
            let how = format!("{what} {}; due {due}", time::show(at, &zone));
            Ok((self.days_late(at), how))
        };
        if let Some(Period { earliest, latest }) = arrival.submitted {
            let is_one_time = latest.duration_since(earliest) <= SignedDuration::from_hours(1);
            return match self.days_late(earliest) == self.days_late(latest) {
                // In the hour that the clocks repeat, the doubt favours the student.
                _ if is_one_time => known(earliest, "handed in"),
                true => known(latest, "handed in by"),
                false => Err(format!(
                    "`times` has a date and no time of day, and it was due {due}. Add the time, \
                     or override the days late"
                )),
            };
        }
        if let Some(graded) = arrival.first_graded.filter(|at| self.days_late(*at) == 0) {
            return known(graded, "here by");
        }
        let file = arrival
            .file_time
            .filter(|_| self.scheme.late.trust_file_times);
        match (arrival.is_late_in_canvas, file) {
            (Some(true), _) if file.is_none_or(|at| self.days_late(at) == 0) => Err(format!(
                "Canvas says that it was late, but not by how much (due {due}). Give it a row \
                 in the lesson's `times`, or override the days late"
            )),
            (Some(false), _) => Ok((0, format!("on time, as Canvas has it; due {due}"))),
            (_, Some(file)) => known(file, "its file is dated"),
            _ => Err(UNDATED.into()),
        }
    }

    /// Seconds don't count, since LMSs show deadlines and times to the minute. Days go by the
    /// calendar, so that each ends at the deadline's time of day even if the clocks have changed.
    pub fn days_late(&self, at: Timestamp) -> u32 {
        let in_minutes = |time: Timestamp| {
            let seconds = SignedDuration::from_secs(time.as_second() / 60 * 60);
            (Timestamp::UNIX_EPOCH + seconds).to_zoned_datetime(self.scheme.zone())
        };
        let due = in_minutes(self.due);
        let at = in_minutes(at);
        let grace = SignedDuration::from_mins(self.scheme.late.grace_minutes.into());
        if at.duration_since(&due) <= grace {
            return 0;
        }
        let span = due.until((Unit::Day, &at)).unwrap_or_default();
        span.get_days().unsigned_abs() + u32::from(!span.days(0).is_zero())
    }
}

/// A ZIP's times have no zone, so they are taken to be in the scheme's.
fn file_time(row: &Row, zone: &TimeZone) -> Option<Timestamp> {
    let seconds = Some(row.outcome.file_time).filter(|seconds| *seconds > 0)?;
    let time = Timestamp::from_second(seconds.try_into().ok()?).ok()?;
    match row.outcome.came_zipped {
        true => zone.to_timestamp(TimeZone::UTC.to_datetime(time)).ok(),
        false => Some(time),
    }
}
