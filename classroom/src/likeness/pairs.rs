//! How alike two pieces of work are, and how to find the alike ones without comparing every two.

use std::collections::{BTreeMap, HashMap};

/// A pair is flagged if it shares this many unusual runs, and they are this much of the shorter
/// work's.
pub const MANY_RUNS: usize = 25;
pub const FLAGGED_SHARE: f64 = 0.5;
/// Long works are flagged for this many, whatever the share.
pub const VERY_MANY_RUNS: usize = 150;
/// A short answer has few unusual runs, so this many are enough if the works are nearly the same.
const FEW_RUNS: usize = 10;
pub const NEARLY_THE_SAME: f64 = 0.9;

/// Two works that are the same throughout, in a way that few others are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Sameness {
    /// How many students have this work.
    pub holders: usize,
    /// Whether names and comments are the same too.
    pub is_line_for_line: bool,
}

#[derive(Clone, Copy)]
pub struct Overlap {
    /// From 0 to 1: how much of the two works, the starter aside, is in both.
    pub alike: f64,
    /// How many runs they share that few others have.
    pub unusual: usize,
    /// The same, as a share of the shorter work's unusual runs.
    unusual_share: f64,
    pub same: Option<Sameness>,
}

impl Overlap {
    /// For works of which every run counts as unusual. Both are in order.
    pub fn between(one: &[u64], other: &[u64]) -> Overlap {
        let shared = count_shared(one, other);
        Overlap {
            alike: 2.0 * shared as f64 / (one.len() + other.len()).max(1) as f64,
            unusual: shared,
            unusual_share: share_of_shorter(shared, one, other),
            same: None,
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
        self.same.is_some()
            || self.unusual >= VERY_MANY_RUNS
            || self.unusual >= MANY_RUNS && self.unusual_share >= FLAGGED_SHARE
            || self.unusual >= FEW_RUNS && self.alike >= NEARLY_THE_SAME
    }

    pub fn is_worth_listing(self) -> bool {
        self.is_flagged() || is_a_lead(self.unusual, self.unusual_share)
    }

    /// Rounded down, so that 100 always means the same throughout.
    pub fn percent(self) -> u32 {
        (100.0 * self.alike + 1e-9) as u32
    }
}

/// Both are in order.
pub fn count_shared(one: &[u64], other: &[u64]) -> usize {
    let mut shared = 0;
    let mut at = 0;
    for run in one {
        while at < other.len() && other[at] < *run {
            at += 1;
        }
        shared += usize::from(at < other.len() && other[at] == *run);
    }
    shared
}

fn share_of_shorter(shared: usize, one: &[u64], other: &[u64]) -> f64 {
    shared as f64 / one.len().min(other.len()).max(1) as f64
}

fn is_a_lead(unusual: usize, share: f64) -> bool {
    unusual >= MANY_RUNS || unusual >= FEW_RUNS && share >= FLAGGED_SHARE
}

/// A run that more students than this have is what anyone might write.
pub fn most_sharers(students: usize) -> usize {
    (students / 10).clamp(4, 30)
}

/// Takes the common runs out of each set, and counts those of each two that still share enough.
pub fn candidates(sets: &mut [Vec<u64>]) -> BTreeMap<(usize, usize), usize> {
    // Each run is looked up once, and is known by its number after that.
    let mut numbers = HashMap::new();
    let mut holders = Vec::<Vec<usize>>::new();
    let mut numbered = Vec::new();
    for (student, set) in sets.iter().enumerate() {
        for run in set {
            let number = *numbers.entry(*run).or_insert(holders.len());
            if number == holders.len() {
                holders.push(Vec::new());
            }
            holders[number].push(student);
            numbered.push(number);
        }
    }
    let mut holders_in_turn = numbered.into_iter().map(|number| &holders[number]);
    let most = most_sharers(sets.len());
    let mut counts = vec![0; sets.len()];
    let mut shared = BTreeMap::new();
    for (student, set) in sets.iter_mut().enumerate() {
        let mut met = Vec::new();
        set.retain(|_| {
            let Some(others) = holders_in_turn.next().filter(|all| all.len() <= most) else {
                return false;
            };
            for &other in &others[..others.partition_point(|&other| other < student)] {
                if counts[other] == 0 {
                    met.push(other);
                }
                counts[other] += 1;
            }
            true
        });
        let met = met
            .into_iter()
            .map(|other| ((other, student), std::mem::take(&mut counts[other])));
        shared.extend(met.filter(|(_, runs)| *runs >= FEW_RUNS));
    }
    shared.retain(|&(one, other), runs| {
        is_a_lead(*runs, share_of_shorter(*runs, &sets[one], &sets[other]))
    });
    shared
}
