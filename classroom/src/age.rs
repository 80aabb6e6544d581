//! Decides which of two pieces of one student's work is the later.

use crate::dates::Date;
use serde::{Deserialize, Serialize};

/// Copying a download can give its files times that are this far apart, in any order. So a smaller
/// difference proves nothing.
const COPYING_SECONDS: u64 = 60;

/// Everything that can date a file. A field that is 0 or empty is unknown.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Age {
    /// Canvas's file id, which grows with time.
    pub upload: u64,
    /// The time of the last event in its hand-in.
    pub handed_in: String,
    pub path: String,
    /// The file's own time, in seconds since 1970.
    pub modified: u64,
}

/// Returns the index of the latest of some files that came in one download. The comparisons go
/// from the most reliable to the least, and each only breaks the ties of the one before.
pub fn latest(ages: &[Age]) -> Option<usize> {
    let dates: Vec<_> = ages.iter().map(|age| Date::find(&age.path)).collect();
    let copies: Vec<_> = ages.iter().map(|age| copy_numbers(&age.path)).collect();
    let comparisons: [&dyn Fn(usize, usize) -> bool; 6] = [
        &|a, b| ages[a].upload > ages[b].upload,
        &|a, b| ages[a].handed_in > ages[b].handed_in,
        &|a, b| is_dated_later(&dates[a], &dates[b]),
        &|a, b| copies[a] > copies[b],
        &|a, b| ages[a].modified > ages[b].modified,
        &|a, b| dates[a].is_some() && dates[b].is_none(),
    ];
    let mut candidates: Vec<usize> = (0..ages.len()).collect();
    for is_later in comparisons {
        let mut kept = candidates.clone();
        kept.retain(|&own| !candidates.iter().any(|&other| is_later(other, own)));
        // Among dates without years, each can be later than another, so that none is kept.
        if !kept.is_empty() {
            candidates = kept;
        }
    }
    candidates.pop()
}

impl Age {
    /// Compares work from two downloads. Returns the reason to think that this is the older, if any.
    pub fn why_older_than(&self, other: &Age) -> Option<&'static str> {
        let own = Date::find(&self.path);
        let theirs = Date::find(&other.path);
        let are_hand_ins = !self.handed_in.is_empty() && !other.handed_in.is_empty();
        if are_hand_ins && self.handed_in != other.handed_in {
            (self.handed_in < other.handed_in).then_some("it was handed in earlier")
        } else if is_dated_later(&own, &theirs) {
            None
        } else if is_dated_later(&theirs, &own) {
            Some("its name has an earlier date")
        } else {
            (self.modified > 0 && self.modified + COPYING_SECONDS < other.modified)
                .then_some("its files have earlier times")
        }
    }
}

fn is_dated_later(own: &Option<Date>, other: &Option<Date>) -> bool {
    let both = own.as_ref().zip(other.as_ref());
    both.is_some_and(|(own, other)| own.is_later_than(other))
}

/// The numbers that count copies in a path, such as the 3 and the 2 of `attempt-003/unit-a (2).ipynb`.
pub fn copy_numbers(path: &str) -> Vec<u64> {
    let numbers = path.split('/').filter_map(|name| {
        let undated = &name[Date::find(name).map_or(0, |date| date.span.end)..];
        split_copy_number(undated.split('.').next()?).1
    });
    numbers.collect()
}

/// Splits `unit-a-2` or `unit-a (2)` into `unit-a` and 2. A number of over three digits is left in
/// the name, since it is a year or an id.
pub fn split_copy_number(stem: &str) -> (&str, Option<u64>) {
    match stem.trim_end_matches(')').rsplit_once(['-', '(']) {
        Some((name, digits)) if digits.len() <= 3 && digits.parse::<u64>().is_ok() => {
            (name.trim_end(), digits.parse().ok())
        }
        _ => (stem, None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn age(path: &str, modified: u64) -> Age {
        Age {
            path: path.into(),
            modified,
            ..Age::default()
        }
    }

    #[track_caller]
    fn assert_later(older: &Age, newer: &Age) {
        let in_order = latest(&[older.clone(), newer.clone()]);
        let reversed = latest(&[newer.clone(), older.clone()]);
        assert_eq!(
            (in_order, reversed),
            (Some(1), Some(0)),
            "{} {}",
            older.path,
            newer.path
        );
    }

    #[test]
    fn a_name_outweighs_a_files_time() {
        for (older, newer) in [
            ("a-2026-09-30.rs", "a-2026-10-01.rs"),
            ("a_2026_12_31.rs", "a_2027_1_2.rs"),
            ("2026-09-30/a-2.rs", "2026-10-01/a.rs"),
            ("a-20260930.rs", "a-2026-10-01.rs"),
            ("a-202610010930.rs", "a-202610011015.rs"),
            ("a-30-09-2026.rs", "a-01-10-2026.rs"),
            ("a-09-30-2026.rs", "a-10-01-2026.rs"),
            ("a 30.9.2026.rs", "a 1.10.2026.rs"),
            ("a-30-09-26.rs", "a-01-10-26.rs"),
            ("a-09-30.rs", "a-10-01.rs"),
            ("a-sep-30.rs", "a-oct-1.rs"),
            ("a 30th Sept 2026.rs", "a 1st October 2026.rs"),
            ("a-2026-10-01T09-45.rs", "a-2026-10-01T15-05.rs"),
            ("a-2026-10-01.rs", "a-2026-10-01 (1).rs"),
            ("a-9.rs", "a-10.rs"),
            ("week-5/a.rs", "week-5/a (2).rs"),
            ("attempt-002/a-3.zip/a.rs", "attempt-003/a.zip/a.rs"),
        ] {
            assert_later(&age(older, 2), &age(newer, 1));
        }
    }

    #[test]
    fn a_name_that_proves_nothing_leaves_it_to_the_files_time() {
        for (one, other) in [
            ("a-2026-09-30.rs", "a.rs"),
            ("a-01-02-2026.rs", "a-02-01-2026.rs"),
            ("a-dec-30.rs", "a-jan-2.rs"),
            ("a-1234567.rs", "a.rs"),
        ] {
            assert_later(&age(one, 1), &age(other, 2));
            assert_later(&age(other, 1), &age(one, 2));
        }
    }
}
