//! Times as people and LMSs write them.

use anyhow::{Context, Result};
use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;

/// Moodle's, in its British and American wording, after the day of the week.
const IN_WORDS: [&str; 4] = [
    "%d %B %Y, %I:%M %p",
    "%d %B %Y, %H:%M",
    "%B %d, %Y, %I:%M %p",
    "%B %d, %Y, %H:%M",
];

/// A time with no offset is in `zone`, and a bare date means the end of that day. In the hour
/// that the clocks repeat, `is_deadline` takes the later reading, so doubt favours the student.
pub fn read(text: &str, zone: &TimeZone, is_deadline: bool) -> Result<Timestamp> {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    let joined = text.replace(" UTC", "Z").replace(" +", "+");
    if let Ok(exact) = joined.replace(" -", "-").parse() {
        return Ok(exact);
    }
    let day = text.parse::<Date>().ok().filter(|_| !text.contains(':'));
    let in_words = || {
        let (_, rest) = text.split_once("day, ")?;
        (IN_WORDS.iter()).find_map(|form| DateTime::strptime(form, rest).ok())
    };
    let civil = (day.map(|day| day.at(23, 59, 59, 0)))
        .or_else(|| text.parse().ok())
        .or_else(in_words)
        .with_context(|| format!("`{text}` is not a time. Write it as 2026-10-09 17:00"))?;
    let readings = zone.to_ambiguous_timestamp(civil);
    Ok(match is_deadline {
        true => readings.later()?,
        false => readings.earlier()?,
    })
}

pub fn show(time: Timestamp, zone: &TimeZone) -> String {
    let local = time.to_zoned_datetime(zone.clone());
    local.strftime("%-d %b %Y, %H:%M %Z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_wording_gives_the_same_moment() {
        let london = TimeZone::get("Europe/London").unwrap();
        let read = |text| read(text, &london, true).map(|time| time.to_string());
        for text in [
            "2026-10-09 17:03",
            "2026-10-09T17:03:00",
            "2026-10-09T16:03:00Z",
            "2026-10-09 16:03:00 UTC",
            "2026-10-09 09:03:00 -0700",
            "Friday, 9 October 2026, 5:03 PM",
            "Friday, 9 October 2026, 17:03",
            "Friday, October 9, 2026, 5:03\u{202f}PM",
        ] {
            assert_eq!(read(text).unwrap(), "2026-10-09T16:03:00Z", "{text}");
        }
        assert_eq!(read("2026-11-09").unwrap(), "2026-11-09T23:59:59Z");
        assert!(read("09/10/2026 17:03").is_err());
    }
}
