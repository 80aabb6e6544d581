//! Measures how alike two works are, and finds the alike pairs of a class without comparing every
//! two students. A work is given here as its distinct runs, in sorted order.

use std::collections::{BTreeMap, HashMap};

/// A pair is flagged if it shares `MANY_RUNS` unusual runs, and those are at least `FLAGGED_SHARE`
/// of the shorter work's unusual runs.
const MANY_RUNS: usize = 25;
const FLAGGED_SHARE: f64 = 0.5;
/// A pair that shares this many unusual runs is flagged, however long the works are.
const VERY_MANY_RUNS: usize = 150;
/// A short answer has few unusual runs, so this many are enough if the works are nearly the same.
const FEW_RUNS: usize = 10;
const NEARLY_THE_SAME: f64 = 0.9;

/// Describes two works that are the same throughout, and that few other students have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Identical {
    /// How many students have this work.
    pub students: usize,
    /// Whether names and comments are the same too.
    pub is_line_for_line: bool,
}

#[derive(Clone, Copy)]
pub struct Overlap {
    /// How much of the two works is in both, from 0 to 1. The starter is not counted.
    pub alike: f64,
    /// How many unusual runs the two works share.
    pub unusual: usize,
    /// That number, as a share of the shorter work's unusual runs.
    unusual_share: f64,
    pub identical: Option<Identical>,
}

impl Overlap {
    /// Compares two works, and counts every run as unusual.
    pub fn between(one: &[u64], other: &[u64]) -> Overlap {
        let shared = count_shared(one, other);
        Overlap {
            alike: 2.0 * shared as f64 / (one.len() + other.len()).max(1) as f64,
            unusual: shared,
            unusual_share: share_of_shorter(shared, one, other),
            identical: None,
        }
    }

    /// Counts as unusual only the runs in these sets, of which `shared` are in both.
    pub fn with_unusual(self, shared: usize, one: &[u64], other: &[u64]) -> Overlap {
        Overlap {
            unusual: shared,
            unusual_share: share_of_shorter(shared, one, other),
            ..self
        }
    }

    pub fn is_flagged(self) -> bool {
        self.identical.is_some()
            || self.unusual >= VERY_MANY_RUNS
            || (self.unusual >= MANY_RUNS && self.unusual_share >= FLAGGED_SHARE)
            || (self.unusual >= FEW_RUNS && self.alike >= NEARLY_THE_SAME)
    }

    pub fn is_worth_listing(self) -> bool {
        self.is_flagged() || is_candidate(self.unusual, self.unusual_share)
    }

    /// This is rounded down, so that 100 always means that the works are the same throughout.
    pub fn percent(self) -> u32 {
        (100.0 * self.alike + 1e-9) as u32
    }
}

/// Counts the runs that are in both works, by walking through the two in step.
pub fn count_shared(one: &[u64], other: &[u64]) -> usize {
    let mut shared = 0;
    let mut index = 0;
    for run in one {
        while index < other.len() && other[index] < *run {
            index += 1;
        }
        shared += usize::from(index < other.len() && other[index] == *run);
    }
    shared
}

fn share_of_shorter(shared: usize, one: &[u64], other: &[u64]) -> f64 {
    shared as f64 / one.len().min(other.len()).max(1) as f64
}

/// Whether a pair shares enough to be shown in the report, even if it is not flagged.
fn is_candidate(unusual: usize, share: f64) -> bool {
    unusual >= MANY_RUNS || (unusual >= FEW_RUNS && share >= FLAGGED_SHARE)
}

/// A run is unusual if no more than this many of the students have it.
pub fn max_sharers(students: usize) -> usize {
    (students / 10).clamp(4, 30)
}

/// Removes the common runs from each student's work. For each pair that still shares enough to be
/// a candidate, this returns how many runs it shares. The lower index of a pair comes first.
pub fn keep_unusual_and_count_shared(works: &mut [Vec<u64>]) -> BTreeMap<(usize, usize), usize> {
    // Hashing is slow in an unoptimised build. So each run is looked up only once, and its list of
    // students is known by an index after that.
    let mut index_of_run = HashMap::new();
    let mut students_with_run: Vec<Vec<usize>> = Vec::new();
    let mut indexes_in_order = Vec::new();
    for (student, work) in works.iter().enumerate() {
        for run in work {
            let index = *index_of_run.entry(*run).or_insert(students_with_run.len());
            if index == students_with_run.len() {
                students_with_run.push(Vec::new());
            }
            students_with_run[index].push(student);
            indexes_in_order.push(index);
        }
    }

    let max_sharers = max_sharers(works.len());
    let mut indexes = indexes_in_order.into_iter();
    let mut shared = BTreeMap::new();
    // For the present student, this counts the runs shared with each earlier one.
    let mut counts = vec![0; works.len()];
    for (student, work) in works.iter_mut().enumerate() {
        let mut counted = Vec::new();
        for (run, index) in std::mem::take(work).into_iter().zip(&mut indexes) {
            let sharers = &students_with_run[index];
            if sharers.len() > max_sharers {
                continue;
            }
            work.push(run);
            for &earlier in &sharers[..sharers.partition_point(|&other| other < student)] {
                if counts[earlier] == 0 {
                    counted.push(earlier);
                }
                counts[earlier] += 1;
            }
        }
        for earlier in counted {
            let count = std::mem::take(&mut counts[earlier]);
            if count >= FEW_RUNS {
                shared.insert((earlier, student), count);
            }
        }
    }
    shared.retain(|&(one, other), count| {
        is_candidate(*count, share_of_shorter(*count, &works[one], &works[other]))
    });
    shared
}
