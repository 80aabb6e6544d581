//! Reads a date and time in the many forms that people, spreadsheets and LMSs write. It never guesses
//! whether the day or the month comes first.

use anyhow::{Result, anyhow, bail};
use jiff::civil::{Date, DateTime, Time, date};
use jiff::fmt::strtime;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use std::ops::Range;

/// These are tried once a date's punctuation has become spaces.
const UNAMBIGUOUS_DATES: [&str; 6] = [
    "%Y %m %d", "%Y %b %d", "%d %b %Y", "%d %b %y", "%b %d %Y", "%b %d %y",
];
const DAY_FIRST_DATES: [&str; 2] = ["%d %m %Y", "%d %m %y"];
const MONTH_FIRST_DATES: [&str; 2] = ["%m %d %Y", "%m %d %y"];
/// These are tried once a time's spaces are gone.
const TIMES: [&str; 5] = ["%H:%M", "%H:%M:%S%.f", "%I:%M%p", "%I:%M:%S%.f%p", "%I%p"];
const OFFSETS: [&str; 2] = ["%z", "%:z"];
const YEARS: Range<i16> = 2000..3000;
/// A spreadsheet counts days from 30 December 1899. These are the years 2009 to 2091.
const SERIAL_DAYS: Range<f64> = 40_000.0..70_000.0;
/// A number in this range is seconds since 1970, for about the same years.
const UNIX_SECONDS: Range<f64> = 1.25e9..3.8e9;

/// Whether `09/10/2026` is in October or in September.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// The moments that a written time could stand for. A date with no time of day is that whole day.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Period {
    pub earliest: Timestamp,
    pub latest: Timestamp,
}

impl Period {
    pub fn at(moment: Timestamp) -> Period {
        Period {
            earliest: moment,
            latest: moment,
        }
    }
}

/// Reads the times of one file, which all have the day and the month in one order.
pub struct Reader {
    zone: TimeZone,
    order: Option<DateOrder>,
}

impl Reader {
    /// `texts` has every time in the file. If one of them can be read in only one order, as
    /// `23/10/2026` can, that is the file's order. Otherwise the `stated` order is used, if any.
    pub fn new(zone: TimeZone, stated: Option<DateOrder>, texts: &[&str]) -> Result<Reader> {
        let proof_of = |order, other| {
            let fits = |text, order| parse(text, &zone, order).is_some();
            let mut texts = texts.iter().copied();
            texts.find(|text| fits(text, order) && !fits(text, other))
        };
        let day_first = proof_of(DateOrder::DayFirst, DateOrder::MonthFirst);
        let month_first = proof_of(DateOrder::MonthFirst, DateOrder::DayFirst);
        let order = match (day_first, month_first) {
            (Some(one), Some(other)) => bail!(
                "`{one}` has the day first, and `{other}` has the month first. Write all the \
                 file's dates in one way, such as 2026-10-09 17:00"
            ),
            (Some(_), None) => Some(DateOrder::DayFirst),
            (None, Some(_)) => Some(DateOrder::MonthFirst),
            (None, None) => stated,
        };
        Ok(Reader { zone, order })
    }

    /// A time that has no offset is taken to be in the reader's zone.
    pub fn read(&self, text: &str) -> Result<Period> {
        let text = text.trim();
        let in_order = |order| parse(text, &self.zone, self.order.unwrap_or(order));
        match (
            in_order(DateOrder::DayFirst),
            in_order(DateOrder::MonthFirst),
        ) {
            (Some(one), Some(other)) if one != other => bail!(
                "nothing shows whether `{text}` has the day or the month first. Write it as \
                 2026-10-09 17:00, or put `date_order = \"day_first\"` or `\"month_first\"` at \
                 the top of the scheme"
            ),
            (one, other) => one
                .or(other)
                .ok_or_else(|| anyhow!("`{text}` is not a time. Write it as 2026-10-09 17:00")),
        }
    }
}

fn parse(text: &str, zone: &TimeZone, order: DateOrder) -> Option<Period> {
    let text = text.trim();
    if let Ok(number) = text.replace(',', ".").parse() {
        return from_number(number, zone);
    }
    if let Ok(exact) = text.parse() {
        return Some(Period::at(exact));
    }
    if let Some(civil) = text.parse().ok().filter(|_| text.contains(':')) {
        return in_zone(civil, civil, zone);
    }
    let words = words(text);
    let formats = UNAMBIGUOUS_DATES.iter().chain(match order {
        DateOrder::DayFirst => &DAY_FIRST_DATES,
        DateOrder::MonthFirst => &MONTH_FIRST_DATES,
    });
    // The date is one word, as in `9/10/26`, or up to three, as in `9 Oct 26`.
    (1..=words.len().min(3)).find_map(|length| {
        let (day, time) = words.split_at(length);
        let day = day.join(" ").replace(['/', '.', '-'], " ");
        let day = formats
            .clone()
            .filter_map(|format| Date::strptime(format, day.trim()).ok())
            .find(|day| YEARS.contains(&day.year()))?;
        match time {
            [] => whole_day(day, zone),
            _ => with_time(day, &time.concat(), zone),
        }
    })
}

/// Splits a time into lower-case words. `Thursday, 23rd October` becomes `23` and `oct`.
fn words(text: &str) -> Vec<String> {
    let mut text = text.to_lowercase().replace(".m.", "m");
    for month in 1..=12 {
        let name = date(2000, month, 1)
            .strftime("%B")
            .to_string()
            .to_lowercase();
        text = text.replace(&name, &name[..3]);
    }
    let is_weekday = |word| ["%a", "%A"].iter().any(|f| strtime::parse(f, word).is_ok());
    let without_ordinal = |word: &str| {
        let mut endings = ["st", "nd", "rd", "th"].iter();
        let number = endings.find_map(|ending| word.strip_suffix(ending));
        let number = number.filter(|number| number.parse::<u8>().is_ok());
        number.unwrap_or(word).replace("sept", "sep")
    };
    text.split(|c: char| c.is_whitespace() || c == ',')
        .filter(|word| !["", "at"].contains(word) && !is_weekday(*word))
        .map(without_ordinal)
        .collect()
}

/// The time may end with `UTC`, with an offset, or with the zone's own abbreviation.
fn with_time(day: Date, text: &str, zone: &TimeZone) -> Option<Period> {
    let text = text.to_uppercase();
    let read = |text: &str| {
        let time = TIMES.iter().find_map(|f| Time::strptime(f, text).ok())?;
        Some(day.to_datetime(time))
    };
    if let Some(civil) = read(&text) {
        return in_zone(civil, civil, zone);
    }
    let (civil, suffix) = (1..text.len()).rev().find_map(|end| {
        let (time, suffix) = text.split_at_checked(end)?;
        Some((read(time)?, suffix))
    })?;
    let offset = match suffix.trim_start_matches("UTC").trim_start_matches("GMT") {
        "" | "Z" => "+0000",
        other => other,
    };
    let offset = OFFSETS
        .iter()
        .find_map(|f| strtime::parse(f, offset).ok()?.offset());
    if let Some(offset) = offset {
        return offset.to_timestamp(civil).ok().map(Period::at);
    }
    let period = in_zone(civil, civil, zone)?;
    let has_that_name = |moment: &Timestamp| {
        let local = moment.to_zoned_datetime(zone.clone());
        local.strftime("%Z").to_string() == suffix
    };
    let mut readings = [period.earliest, period.latest].into_iter();
    readings.find(has_that_name).map(Period::at)
}

/// Reads a spreadsheet's count of days, or a count of seconds since 1970.
fn from_number(number: f64, zone: &TimeZone) -> Option<Period> {
    if UNIX_SECONDS.contains(&number) {
        return Timestamp::from_second(number as i64).ok().map(Period::at);
    }
    if !SERIAL_DAYS.contains(&number) {
        return None;
    }
    let since = SignedDuration::from_secs((number * 86_400.0).round() as i64);
    let civil = date(1899, 12, 30).at(0, 0, 0, 0).checked_add(since).ok()?;
    if number.fract() == 0.0 {
        whole_day(civil.date(), zone)
    } else {
        in_zone(civil, civil, zone)
    }
}

fn whole_day(day: Date, zone: &TimeZone) -> Option<Period> {
    in_zone(day.at(0, 0, 0, 0), day.at(23, 59, 59, 0), zone)
}

/// When the clocks go back, one time of day stands for two moments. The period then covers both.
fn in_zone(first: DateTime, last: DateTime, zone: &TimeZone) -> Option<Period> {
    Some(Period {
        earliest: zone.to_ambiguous_timestamp(first).earlier().ok()?,
        latest: zone.to_ambiguous_timestamp(last).later().ok()?,
    })
}

/// For example, `9 Oct 2026, 17:00 BST`.
pub fn show(time: Timestamp, zone: &TimeZone) -> String {
    let local = time.to_zoned_datetime(zone.clone());
    local.strftime("%-d %b %Y, %H:%M %Z").to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Reads the first of a file's times.
    fn first_of(texts: &[&str], stated: Option<DateOrder>) -> Result<String> {
        let london = TimeZone::get("Europe/London")?;
        let period = Reader::new(london, stated, texts)?.read(texts[0])?;
        Ok(period.latest.to_string())
    }

    #[test]
    fn every_spelling_gives_the_same_moment() {
        for text in [
            "2025-10-23 17:00",
            "2025-10-23T17:00:00",
            "2025-10-23T16:00:00Z",
            "2025-10-23 16:00:00 UTC",
            "2025-10-23 09:00:00 -0700",
            "2025-10-23 17:00:00.000",
            "2025-10-23 5:00 PM",
            "2025/10/23 17:00",
            "23/10/2025 17:00",
            "23/10/25 17:00",
            "23.10.2025, 17:00:00",
            "23-10-2025 17:00",
            "10/23/2025 5:00:00 PM",
            "10/23/25 5:00 p.m.",
            "23 Oct 2025 17:00",
            "23-Oct-25 17:00",
            "23rd October 2025 at 5pm",
            "23 Oct 2025, 17:00 BST",
            "Oct 23, 2025 at 5:00pm",
            "Thu, 23 Oct 2025 16:00:00 GMT",
            "Thu, 23 Oct 2025 18:00:00 +02:00",
            "Thursday, 23 October 2025, 5:00 PM",
            "Thursday, October 23, 2025, 5:00\u{202f}PM",
            "45953.708333",
            "1761235200",
        ] {
            assert_eq!(
                first_of(&[text], None).unwrap(),
                "2025-10-23T16:00:00Z",
                "{text}"
            );
        }
        assert_eq!(
            first_of(&["9 Sept 2026"], None).unwrap(),
            "2026-09-09T22:59:59Z"
        );
    }

    #[test]
    fn what_is_not_a_whole_time_is_refused() {
        for text in [
            "23 Oct",
            "23 Oct 17:00",
            "17:00",
            "31/02/2025 17:00",
            "23 Oct 2025 25:00",
            "23 Oct 2025 17:00 PDT",
            "2025-10-23 17:00 PDT",
            "12",
            "soon",
        ] {
            assert!(first_of(&[text], None).is_err(), "{text}");
        }
    }

    #[test]
    fn the_order_of_day_and_month_is_never_guessed() {
        let unclear = "09/10/2025 13:00";
        let october = "2025-10-09T12:00:00Z";
        let september = "2025-09-10T12:00:00Z";
        assert_eq!(first_of(&[unclear, "23/10/2025"], None).unwrap(), october);
        assert_eq!(first_of(&[unclear, "09/23/2025"], None).unwrap(), september);
        assert_eq!(
            first_of(&[unclear], Some(DateOrder::DayFirst)).unwrap(),
            october
        );
        let refusal = |texts| first_of(texts, None).unwrap_err().to_string();
        let alone = [unclear];
        assert!(refusal(&alone[..]).contains("the day or the month first"));
        let mixed = [unclear, "23/10/2025", "10/23/2025"];
        assert!(refusal(&mixed[..]).contains("in one way"));
    }
}
