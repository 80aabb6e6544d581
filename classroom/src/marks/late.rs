//! How late a piece of work is. No download says when it was handed in, so this weighs what there
//! is, and leaves a doubt to a person.

use super::times::Times;
use crate::scheme::time;
use crate::standing::Flag;
use crate::store::{Row, Store};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, Unit};

/// A student's clock may be this far ahead of ours, or the LMS's.
const CLOCKS_DIFFER: SignedDuration = SignedDuration::from_hours(1);

/// The days begun since the deadline and how that is known, or else why it isn't.
pub type Lateness = Result<(u32, String), String>;

/// Of several times for one piece of work, nothing says which is that of the attempt graded.
pub fn lateness(store: &Store, row: &Row, due: Timestamp, times: &Times) -> Lateness {
    let Some(own) = times.of_work.get(&row.id) else {
        return match times.strangers.is_empty() {
            true => weigh(store, row, due, None),
            false => Err("a row of `times` that fits nobody could be theirs. Correct it, or override the days late".into()),
        };
    };
    let latest = weigh(store, row, due, own.last().copied())?;
    match weigh(store, row, due, own.first().copied()) {
        Ok((days, _)) if days == latest.0 => Ok(latest),
        _ => Err("`times` has more than one time for this work. Keep that of the attempt which was graded, or override the days late".into()),
    }
}

fn weigh(store: &Store, row: &Row, due: Timestamp, lms: Option<Timestamp>) -> Lateness {
    let (late, zone) = (&store.scheme.late, store.scheme.zone());
    let grace = SignedDuration::from_mins(late.grace_minutes.into());
    let is_late = |at: Timestamp| at.duration_since(due) > grace;
    let deadline = format!("due {}", time::show(due, &zone));
    let known = |at: Timestamp, what: &str| {
        let days = if is_late(at) { days(due, at, &zone) } else { 0 };
        Ok((
            days,
            format!("{what} {}; {deadline}", time::show(at, &zone)),
        ))
    };
    let doubt = |why: &str| Err(format!("{why} ({deadline}). Override the days late"));
    let graded = row.outcome.first_graded.parse::<Timestamp>().ok();
    if let Some(graded) = graded.filter(|at| lms.is_none() && !is_late(*at)) {
        return known(graded, "here by");
    }
    // A clock that says it was packed after it was graded is wrong.
    let is_possible =
        |at: &Timestamp| graded.is_none_or(|graded| at.duration_since(graded) < CLOCKS_DIFFER);
    let packed = row.outcome.age.handed_in.parse().ok().filter(is_possible);
    let file = file_time(row, &zone);
    let is_from_canvas = row.student.last_upload() > 0 && !row.student.is_in_doubt();
    // Canvas goes by the usual deadline, unless it too was told of the extension.
    let canvas_disagrees =
        |at: Timestamp| row.has(Flag::Late) && store.rules.due.is_some_and(|usual| at <= usual);
    match (lms, file.filter(|_| late.trust_file_times), packed) {
        (Some(lms), _, Some(packed))
            if packed.duration_since(lms) > CLOCKS_DIFFER && is_late(packed) =>
        {
            doubt("it was packed after the time in the scheme's `times`, which may be out of date")
        }
        (Some(lms), ..) => known(lms, "handed in"),
        (None, Some(at), _) | (None, None, Some(at)) if canvas_disagrees(at) => {
            doubt("Canvas says that it was late, but not by how much")
        }
        (None, Some(file), _) => known(file, "its file is dated"),
        (None, None, Some(packed)) => known(packed, "packed, by its own clock,"),
        _ if is_from_canvas && !row.has(Flag::Late) => {
            Ok((0, format!("on time, as Canvas has it; {deadline}")))
        }
        // Copying a file can make its time later, and never earlier.
        _ => match file.filter(|at| !is_late(*at) && !canvas_disagrees(*at)) {
            Some(file) => known(file, "its file is dated"),
            None if row.has(Flag::Late) => {
                doubt("Canvas says that it was late, but not by how much")
            }
            None => doubt("nothing shows whether it came in time"),
        },
    }
}

/// A ZIP's times have no zone.
fn file_time(row: &Row, zone: &TimeZone) -> Option<Timestamp> {
    let seconds = Some(row.outcome.file_time).filter(|seconds| *seconds > 0)?;
    let time = Timestamp::from_second(seconds.try_into().ok()?).ok()?;
    match row.outcome.came_zipped {
        true => zone.to_timestamp(TimeZone::UTC.to_datetime(time)).ok(),
        false => Some(time),
    }
}

/// By the calendar, so that a change of the clocks adds no day.
fn days(due: Timestamp, at: Timestamp, zone: &TimeZone) -> u32 {
    let (due, at) = (
        due.to_zoned_datetime(zone.clone()),
        at.to_zoned_datetime(zone.clone()),
    );
    let span = due.until((Unit::Day, &at)).unwrap_or_default();
    span.get_days().unsigned_abs() + u32::from(!span.days(0).is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_a_day_when_the_clocks_go_back() {
        let zone = TimeZone::get("Europe/London").unwrap();
        let at = |text| time::read(text, &zone, false).unwrap();
        let late = |text| days(at("2026-10-24 17:00"), at(text), &zone);
        let times = [
            "2026-10-24 17:00:01",
            "2026-10-25 17:00",
            "2026-10-25 17:01",
        ];
        assert_eq!(times.map(late), [1, 1, 2]);
    }
}
