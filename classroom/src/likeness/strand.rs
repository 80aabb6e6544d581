//! One kind of text, the code or the notes, of the whole class and then of the reference.

use super::pairs::{self, Overlap, Sameness};
use super::prints::{self, Runs};
use crate::evidence::Evidence;
use std::collections::{BTreeMap, BTreeSet};

pub struct Work {
    pub name: String,
    pub code: String,
    pub notes: String,
}

pub struct Kind {
    pub name: &'static str,
    pub text: fn(&Work) -> &str,
    pub runs: fn(&str) -> Runs,
    /// Two students may well have the same work by chance if it has fewer runs than this.
    shortest_copy: usize,
}

pub const CODE: Kind = Kind {
    name: "code",
    text: |work| &work.code,
    runs: prints::of_code,
    shortest_copy: 20,
};

pub const NOTES: Kind = Kind {
    name: "notes",
    text: |work| &work.notes,
    runs: prints::of_prose,
    shortest_copy: 3,
};

pub struct Strand {
    pub kind: Kind,
    /// Each one's runs that aren't the starter's.
    pub own: Vec<Vec<u64>>,
    /// Each student's that few others have, too.
    unusual: Vec<Vec<u64>>,
    /// How many of those two students share, where it is enough to look further.
    counted: BTreeMap<(usize, usize), usize>,
    same: BTreeMap<(usize, usize), Sameness>,
    /// Students with the same work, who are too many to show up as pairs.
    pub crowds: Vec<Vec<usize>>,
}

impl Work {
    pub fn of(name: &str, evidence: &Evidence) -> Work {
        let notes = evidence.notes.values().map(|note| &note.text);
        let notes = notes.chain(evidence.documents.values());
        let notes = notes.filter(|text| !text.is_empty()).map(String::as_str);
        Work {
            name: name.into(),
            code: evidence.code.clone(),
            notes: notes.collect::<Vec<_>>().join("\n\n"),
        }
    }
}

impl Strand {
    pub fn of(kind: Kind, works: &[Work], starter: &Work) -> Strand {
        let runs = |work: &Work| (kind.runs)((kind.text)(work));
        let given = prints::set(&runs(starter), &[]);
        let sets = |some: &[Work]| -> Vec<Vec<u64>> {
            let set = |work| prints::set(&runs(work), &given);
            some.iter().map(set).collect()
        };
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let own: Vec<Vec<u64>> = std::thread::scope(|scope| {
            let parts = works.chunks(works.len().div_ceil(cores));
            let threads: Vec<_> = parts.map(|some| scope.spawn(|| sets(some))).collect();
            threads
                .into_iter()
                .flat_map(|thread| thread.join().expect("no panic"))
                .collect()
        });
        let students = &works[..works.len() - 1];
        let mut unusual = own[..students.len()].to_vec();
        let mut strand = Strand {
            counted: pairs::candidates(&mut unusual),
            kind,
            own,
            unusual,
            same: BTreeMap::new(),
            crowds: Vec::new(),
        };
        strand.find_the_same(students);
        strand
    }

    /// A copy of a short answer may have no unusual run, since its parts are what anyone writes.
    /// So whole works are compared too: by their runs, and then letter by letter.
    fn find_the_same(&mut self, students: &[Work]) {
        let most = pairs::most_sharers(students.len());
        let long_enough =
            (0..students.len()).filter(|&at| self.own[at].len() >= self.kind.shortest_copy);
        for group in groups(long_enough, |at| &self.own[at]) {
            let without_spaces = |at: usize| -> String {
                (self.kind.text)(&students[at]).split_whitespace().collect()
            };
            let line_for_line = groups(group.iter().copied(), without_spaces);
            let closer = line_for_line.iter().map(|part| (part, true));
            for (holders, is_line_for_line) in [(&group, false)].into_iter().chain(closer) {
                if holders.len() > most {
                    continue;
                }
                let sameness = Sameness {
                    holders: holders.len(),
                    is_line_for_line,
                };
                for (place, &other) in holders.iter().enumerate() {
                    let earlier = holders[..place].iter();
                    self.same
                        .extend(earlier.map(|&one| ((one, other), sameness)));
                }
            }
            if group.len() > most {
                self.crowds.push(group);
            }
        }
    }

    /// The pairs of students that may be worth listing.
    pub fn candidates(&self) -> BTreeSet<(usize, usize)> {
        let all = self.counted.keys().chain(self.same.keys());
        all.copied().collect()
    }

    /// The runs of each that count as unusual. However many copied the reference, each is shown.
    pub fn unusual_runs(&self, (one, other): (usize, usize)) -> [&[u64]; 2] {
        match self.unusual.get(other) {
            Some(unusual) => [&self.unusual[one], unusual],
            None => [&self.own[one], &self.own[other]],
        }
    }

    pub fn overlap(&self, pair: (usize, usize)) -> Overlap {
        let [one, other] = self.unusual_runs(pair);
        let counted = self.counted.get(&pair).copied();
        let shared = counted.unwrap_or_else(|| pairs::count_shared(one, other));
        let mut overlap = Overlap::between(&self.own[pair.0], &self.own[pair.1]);
        overlap.same = self.same.get(&pair).copied();
        overlap.with_unusual(shared, one, other)
    }
}

/// The students who share a key with another, each group in the order given.
fn groups<K: Ord>(
    students: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let mut by_key: BTreeMap<K, Vec<usize>> = BTreeMap::new();
    for student in students {
        by_key.entry(key(student)).or_default().push(student);
    }
    let groups = by_key.into_values();
    groups.filter(|group| group.len() > 1).collect()
}
