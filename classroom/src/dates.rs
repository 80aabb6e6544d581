//! Finds the date that a person put in a file's name.

use std::ops::Range;

const MONTHS: &str =
    "january february march april may june july august september october november december";
/// A number that stands alone, or has only two digits, is taken for a year only in this range.
pub const YEARS: Range<u32> = 2020..2040;

/// The year, if there is one, the month and the day.
type Day = (Option<u32>, u32, u32);

pub struct Date {
    /// Where the date is in the name, including any time of day.
    pub span: Range<usize>,
    /// Whether it can hardly be anything else. `20261001` could be a student's number.
    pub is_certain: bool,
    /// What the date would be with the year first, with the day first, and with the month first.
    readings: [Option<Day>; 3],
    /// The numbers that follow the date, such as a time or a copy's number. They break a tie.
    after: Vec<u32>,
}

/// A run of digits, or of letters.
struct Word<'a> {
    start: usize,
    text: &'a str,
}

impl Date {
    /// Finds the first date that has a year, or else the first that has none.
    pub fn find(name: &str) -> Option<Date> {
        let words = words(name);
        let starts = || (0..words.len()).map(|at| &words[at..]);
        starts()
            .find_map(|words| with_year(words).or_else(|| run_together(words)))
            .or_else(|| starts().find_map(without_year))
    }

    /// True only if this date is the later one in every order that both could have been written in.
    pub fn is_later_than(&self, other: &Date) -> bool {
        let both = self.readings.iter().zip(&other.readings);
        let both: Vec<(Day, Day)> = both.filter_map(|(own, other)| own.zip(*other)).collect();
        let is_later = |&(own, theirs): &(Day, Day)| match (own.0, theirs.0) {
            (Some(_), Some(_)) => (own, &self.after) > (theirs, &other.after),
            // With no year, December may be before January.
            _ if own.1.abs_diff(theirs.1) > 6 => false,
            _ => (own.1, own.2, &self.after) > (theirs.1, theirs.2, &other.after),
        };
        !both.is_empty() && both.iter().all(is_later)
    }

    /// `used` says how many of the `words` the date takes up.
    fn new(words: &[Word], used: usize, readings: [Option<Day>; 3]) -> Option<Date> {
        let day @ (year, ..) = readings.iter().find_map(|reading| *reading)?;
        let (date, rest) = words.split_at(used);
        // A date with a month's name, or that starts with a full year, has only one meaning. It can
        // be compared with any reading of another date.
        let is_plain = date[0].text.len() <= 2 && date.iter().all(|word| word.number().is_some());
        let readings = if is_plain { readings } else { [Some(day); 3] };
        let time = &rest[..time_length(rest)];
        let last = time.last().or(date.last())?;
        let is_one_number = used == 1 && date[0].text.len() == 8 && time.is_empty();
        Some(Date {
            span: date[0].start..last.start + last.text.len(),
            is_certain: year.is_some() && !is_one_number,
            readings,
            after: rest.iter().filter_map(Word::number).collect(),
        })
    }
}

/// Reads `2026-10-01`, `1.10.2026`, `10_01_26` or `1 Oct 2026`.
fn with_year(words: &[Word]) -> Option<Date> {
    let [a, b, c] = words.first_chunk()?;
    let is_padded = [a, b, c].iter().all(|word| word.text.len() > 1);
    let read = |year: &Word, month, day| {
        let year = match (year.text.len(), year.number()?) {
            (4, year @ 2000..2100) => year,
            (2, year) if is_padded && YEARS.contains(&(2000 + year)) => 2000 + year,
            _ => return None,
        };
        day_of(Some(year), month, day)
    };
    let readings = [read(a, b, c), read(c, b, a), read(c, a, b)];
    Date::new(words, 3, readings)
}

/// Reads `20261001`, which the time may follow with no gap.
fn run_together(words: &[Word]) -> Option<Date> {
    let text = words[0].text;
    if ![8, 12, 14].contains(&text.len()) || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let part = |range: Range<usize>| Word {
        start: 0,
        text: &text[range],
    };
    let day = with_year(&[part(0..4), part(4..6), part(6..8)])?.readings;
    let mut date = Date::new(words, 1, day)?;
    date.after.splice(0..0, text[8..].parse().ok());
    Some(date)
}

/// Reads `10-01`, `Oct 1` or `1oct`. `3-2` is more likely a third attempt's second copy.
fn without_year(words: &[Word]) -> Option<Date> {
    let [a, b] = words.first_chunk()?;
    let is_named = a.number().is_none() || b.number().is_none();
    let is_padded = a.text.len() == 2 && b.text.len() == 2;
    let readings = [None, day_of(None, b, a), day_of(None, a, b)];
    Date::new(words, 2, readings).filter(|_| is_named || is_padded)
}

fn day_of(year: Option<u32>, month: &Word, day: &Word) -> Option<Day> {
    let word = month.text.to_lowercase();
    let named = MONTHS
        .split(' ')
        .zip(1..)
        .find(|(name, _)| word.len() >= 3 && name.starts_with(&word))
        .map(|(_, number)| number);
    let month = named.or(month.two_digits())?;
    let day = day.two_digits()?;
    ((1..=12).contains(&month) && (1..=31).contains(&day)).then_some((year, month, day))
}

/// How many words a time of day takes up: `1530`, `T15-30-00` or `at 9.30`.
fn time_length(words: &[Word]) -> usize {
    let lead = usize::from(
        words
            .first()
            .is_some_and(|word| ["T", "at"].contains(&word.text)),
    );
    let mut digits = String::new();
    let mut length = 0;
    for (word, count) in words[lead..].iter().zip(1..=3) {
        digits += &format!("{:0>2}", word.text);
        let part = |at: usize| digits.get(at..at + 2)?.parse::<u32>().ok();
        let seconds_fit = digits.len() == 4 || (digits.len() == 6 && matches!(part(4), Some(..60)));
        if seconds_fit && matches!((part(0), part(2)), (Some(..24), Some(..60))) {
            length = lead + count;
        }
    }
    length
}

/// Splits a name into words, and drops punctuation and the endings of `1st` to `4th`.
fn words(name: &str) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut start = 0;
    let kind = |c: char| (c.is_ascii_digit(), c.is_alphabetic());
    while let Some(first) = name[start..].chars().next() {
        let rest = &name[start..];
        let text = &rest[..rest.find(|c| kind(c) != kind(first)).unwrap_or(rest.len())];
        if kind(first) != (false, false) && !["st", "nd", "rd", "th"].contains(&text) {
            words.push(Word { start, text });
        }
        start += text.len();
    }
    words
}

impl Word<'_> {
    fn number(&self) -> Option<u32> {
        self.text.parse().ok()
    }

    fn two_digits(&self) -> Option<u32> {
        self.number().filter(|_| self.text.len() <= 2)
    }
}
