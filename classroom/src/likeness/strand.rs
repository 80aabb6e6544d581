//! One kind of text, the code or the notes, of the whole class and then of the reference.

use super::pairs::{self, Overlap};
use super::prints::{self, Runs};
use crate::evidence::Evidence;
use std::collections::BTreeMap;

pub struct Work {
    pub name: String,
    pub code: String,
    pub notes: String,
}

pub struct Strand {
    pub text: fn(&Work) -> &str,
    pub runs: fn(&str) -> Runs,
    /// Each one's runs that aren't the starter's.
    pub own: Vec<Vec<u64>>,
    /// Each student's that few others have, too.
    rare: Vec<Vec<u64>>,
    /// How many of those two students share, where it is many.
    pub counted: BTreeMap<(usize, usize), usize>,
}

impl Work {
    pub fn of(name: &str, evidence: &Evidence) -> Work {
        let notes = evidence.notes.values().map(|note| &note.text);
        let notes = notes.chain(evidence.documents.values());
        let notes = notes.filter(|text| !text.is_empty()).map(String::as_str);
        Work {
            name: name.into(),
            code: evidence.code.clone(),
            notes: Vec::from_iter(notes).join("\n\n"),
        }
    }
}

impl Strand {
    pub fn of(
        works: &[Work],
        starter: &Work,
        text: fn(&Work) -> &str,
        runs: fn(&str) -> Runs,
    ) -> Strand {
        let given = prints::set(&runs(text(starter)), &[]);
        let sets = |some: &[Work]| {
            Vec::from_iter(
                some.iter()
                    .map(|work| prints::set(&runs(text(work)), &given)),
            )
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let own = std::thread::scope(|scope| {
            let parts = works.chunks(works.len().div_ceil(cores));
            let threads = Vec::from_iter(parts.map(|some| scope.spawn(|| sets(some))));
            Vec::from_iter(
                threads
                    .into_iter()
                    .flat_map(|thread| thread.join().expect("no panic")),
            )
        });
        let mut rare = own[..works.len() - 1].to_vec();
        Strand {
            counted: pairs::candidates(&mut rare),
            text,
            runs,
            own,
            rare,
        }
    }

    /// The sets that a pair is compared by. However many copied the reference, each is shown.
    pub fn sets(&self, (one, other): (usize, usize)) -> (&[u64], &[u64]) {
        match self.rare.get(other) {
            Some(rare) => (&self.rare[one], rare),
            None => (&self.own[one], &self.own[other]),
        }
    }

    pub fn overlap(&self, pair: (usize, usize)) -> Overlap {
        let (one, other) = self.sets(pair);
        match self.counted.get(&pair) {
            Some(runs) => Overlap::of(*runs, one, other),
            None => Overlap::between(one, other),
        }
    }
}
