//! Finds the pieces of work that share much, without comparing every two.

use std::collections::{BTreeMap, HashMap};

/// Fewer runs than this in common is nothing to go on, however short the work.
pub const FEWEST_RUNS: usize = 25;
/// A pair is flagged for this much of the shorter work, or for this many runs of a long one.
pub const FLAGGED_SHARE: f64 = 0.5;
pub const FLAGGED_RUNS: usize = 150;

#[derive(Clone, Copy, Default)]
pub struct Overlap {
    pub runs: usize,
    /// Of the shorter work, once all that is set aside has gone.
    pub share: f64,
}

impl Overlap {
    /// Both are in order.
    pub fn between(one: &[u64], other: &[u64]) -> Overlap {
        let (mut a, mut b, mut runs) = (0, 0, 0);
        while a < one.len() && b < other.len() {
            runs += usize::from(one[a] == other[b]);
            (a, b) = (
                a + usize::from(one[a] <= other[b]),
                b + usize::from(other[b] <= one[a]),
            );
        }
        Overlap::of(runs, one, other)
    }

    pub fn of(runs: usize, one: &[u64], other: &[u64]) -> Overlap {
        let share = runs as f64 / one.len().min(other.len()).max(2 * FEWEST_RUNS) as f64;
        Overlap { runs, share }
    }

    pub fn is_flagged(self) -> bool {
        self.share >= FLAGGED_SHARE || self.runs >= FLAGGED_RUNS
    }
}

/// A run that more students than this have is what anyone might write.
pub fn most_sharers(students: usize) -> usize {
    (students / 10).clamp(4, 30)
}

/// Takes the common runs out of each set, and counts those of each two that still share many.
pub fn candidates(sets: &mut [Vec<u64>]) -> BTreeMap<(usize, usize), usize> {
    // Each run is looked up once, and is known by its number after that.
    let (mut numbers, mut holders) = (HashMap::new(), Vec::<Vec<usize>>::new());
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
    let (most, mut counts) = (most_sharers(sets.len()), vec![0; sets.len()]);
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
        shared.extend(met.filter(|(_, runs)| *runs >= FEWEST_RUNS));
    }
    shared
}
