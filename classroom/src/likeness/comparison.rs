//! Compares one kind of text, either the code or the notes, across a whole class.
//!
//! A work is known by its index in the list of works. The students come first, and the kit's
//! reference answers are last.

use super::overlap::{self, Identical, Overlap};
use super::runs::{self, Runs};
use crate::evidence::Evidence;
use crate::interpreters::Runtime;
use grader::parallel::parallel_map;
use std::collections::{BTreeMap, BTreeSet};

/// What one student wrote.
pub struct Work {
    pub name: String,
    pub code: String,
    /// This is `None` for Rust.
    pub runtime: Option<Runtime>,
    pub notes: String,
}

impl Work {
    pub fn new(name: &str, evidence: &Evidence) -> Work {
        let notes: Vec<&str> = evidence
            .notes
            .values()
            .map(|note| &note.text)
            .chain(evidence.documents.values())
            .filter(|text| !text.is_empty())
            .map(String::as_str)
            .collect();
        Work {
            name: name.into(),
            code: evidence.code.clone(),
            runtime: evidence.runtime,
            notes: notes.join("\n\n"),
        }
    }
}

pub struct TextKind {
    pub name: &'static str,
    pub text: fn(&Work) -> &str,
    pub runs: fn(&Work) -> Runs,
    /// Identical work is flagged only if it has this many runs. Shorter work may match by chance.
    min_runs_of_a_copy: usize,
}

pub const CODE: TextKind = TextKind {
    name: "code",
    text: |work| &work.code,
    runs: |work| match work.runtime {
        Some(runtime) => runs::in_script(&work.code, runtime),
        None => runs::in_code(&work.code),
    },
    min_runs_of_a_copy: 20,
};

pub const NOTES: TextKind = TextKind {
    name: "notes",
    text: |work| &work.notes,
    runs: |work| runs::in_prose(&work.notes),
    min_runs_of_a_copy: 3,
};

pub struct Comparison {
    pub kind: TextKind,
    /// For each work, its runs that are not in the starter.
    pub own_runs: Vec<Vec<u64>>,
    /// For each student, those of their own runs that few other students have.
    unusual_runs: Vec<Vec<u64>>,
    /// How many unusual runs two students share, for the pairs that share enough to be listed.
    shared_counts: BTreeMap<(usize, usize), usize>,
    identical: BTreeMap<(usize, usize), Identical>,
    /// The groups of students who have the same work, and are too many to list as pairs.
    pub large_groups: Vec<Vec<usize>>,
}

impl Comparison {
    /// The first `students` of the `works` are the students'. There is a starter for each language.
    pub fn new(kind: TextKind, works: &[Work], students: usize, starters: &[Work]) -> Comparison {
        let runs_in = kind.runs;
        let in_starter = runs::distinct(&starters.iter().flat_map(runs_in).collect(), &[]);
        let own_runs = parallel_map(works, |work| runs::distinct(&runs_in(work), &in_starter));
        let students = &works[..students];
        let mut unusual_runs = own_runs[..students.len()].to_vec();
        let shared_counts = overlap::keep_unusual_and_count_shared(&mut unusual_runs);
        let mut comparison = Comparison {
            kind,
            own_runs,
            unusual_runs,
            shared_counts,
            identical: BTreeMap::new(),
            large_groups: Vec::new(),
        };
        comparison.find_identical(students);
        comparison
    }

    /// A copy of a short answer may have no unusual run, since each of its parts is what anyone would
    /// write. So whole works are compared too: first by their runs, and then letter by letter.
    fn find_identical(&mut self, students: &[Work]) {
        let max_sharers = overlap::max_sharers(students.len());
        let text = self.kind.text;
        let without_spaces =
            |student: usize| -> String { text(&students[student]).split_whitespace().collect() };
        let long_enough = (0..students.len())
            .filter(|&student| self.own_runs[student].len() >= self.kind.min_runs_of_a_copy);
        for group in groups(long_enough, |student| &self.own_runs[student]) {
            if group.len() <= max_sharers {
                self.add_identical_pairs(&group, false);
            }
            for line_for_line in groups(group.iter().copied(), without_spaces) {
                if line_for_line.len() <= max_sharers {
                    self.add_identical_pairs(&line_for_line, true);
                }
            }
            if group.len() > max_sharers {
                self.large_groups.push(group);
            }
        }
    }

    fn add_identical_pairs(&mut self, group: &[usize], is_line_for_line: bool) {
        let identical = Identical {
            students: group.len(),
            is_line_for_line,
        };
        for (index, &other) in group.iter().enumerate() {
            for &one in &group[..index] {
                self.identical.insert((one, other), identical);
            }
        }
    }

    /// The pairs of students that may be worth listing.
    pub fn candidates(&self) -> BTreeSet<(usize, usize)> {
        let pairs = self.shared_counts.keys().chain(self.identical.keys());
        pairs.copied().collect()
    }

    /// The unusual runs of each work in a pair. Against the reference answer every run counts as
    /// unusual, so that each student who copied it is shown, however many did.
    pub fn unusual_runs(&self, (one, other): (usize, usize)) -> [&[u64]; 2] {
        match self.unusual_runs.get(other) {
            Some(of_other) => [&self.unusual_runs[one], of_other],
            None => [&self.own_runs[one], &self.own_runs[other]],
        }
    }

    pub fn overlap(&self, pair: (usize, usize)) -> Overlap {
        let [one, other] = self.unusual_runs(pair);
        let shared = match self.shared_counts.get(&pair) {
            Some(count) => *count,
            None => overlap::count_shared(one, other),
        };
        let mut overlap = Overlap::between(&self.own_runs[pair.0], &self.own_runs[pair.1]);
        overlap.identical = self.identical.get(&pair).copied();
        overlap.with_unusual(shared, one, other)
    }
}

/// Groups the students who have the same key, and leaves out anyone who is alone. Each group keeps
/// the order of `students`.
fn groups<K: Ord>(
    students: impl Iterator<Item = usize>,
    key: impl Fn(usize) -> K,
) -> Vec<Vec<usize>> {
    let mut by_key: BTreeMap<K, Vec<usize>> = BTreeMap::new();
    for student in students {
        by_key.entry(key(student)).or_default().push(student);
    }
    by_key
        .into_values()
        .filter(|group| group.len() > 1)
        .collect()
}
