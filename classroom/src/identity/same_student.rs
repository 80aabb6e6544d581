//! Finds the files and the stored rows that belong to one student.

use super::student::Student;
use std::collections::{BTreeMap, BTreeSet};

/// The positions of one student in each of the two lists that [`match_students`] was given.
#[derive(Default)]
pub struct SameStudent {
    pub known: Vec<usize>,
    pub incoming: Vec<usize>,
}

/// Returns one entry for each different student in the two lists, in order of first appearance.
///
/// Two entries are the same student if they share a key, directly or through other entries. So a
/// new file can show that two stored rows are one student's.
pub fn match_students(known: &[&Student], incoming: &[&Student]) -> Vec<SameStudent> {
    let all = [known, incoming].concat();
    let mut sets = DisjointSets::new(all.len());
    let mut first_with_key = BTreeMap::new();
    for (index, student) in all.iter().enumerate() {
        for key in &student.keys {
            sets.join(index, *first_with_key.entry(key).or_insert(index));
        }
    }
    join_anonymous_with_named(&all, &mut sets);

    let mut students: BTreeMap<usize, SameStudent> = BTreeMap::new();
    for index in 0..all.len() {
        let student = students.entry(sets.root(index)).or_default();
        match index.checked_sub(known.len()) {
            None => student.known.push(index),
            Some(index) => student.incoming.push(index),
        }
    }
    students.into_values().collect()
}

/// Once grades are posted, Canvas gives anonymous files their owners' names, and keeps their file
/// ids. The members of a group share a file, so an id counts only if exactly one anonymous student
/// and one named student have it.
fn join_anonymous_with_named(all: &[&Student], sets: &mut DisjointSets) {
    let mut owners_by_upload: BTreeMap<u64, BTreeSet<usize>> = BTreeMap::new();
    let mut named = BTreeSet::new();
    for (index, student) in all.iter().enumerate() {
        let owner = sets.root(index);
        if !student.is_anonymous() {
            named.insert(owner);
        }
        for upload in &student.uploads {
            owners_by_upload.entry(*upload).or_default().insert(owner);
        }
    }
    for owners in owners_by_upload.into_values() {
        let owners: Vec<usize> = owners.into_iter().collect();
        if let [one, other] = owners[..]
            && named.contains(&one) != named.contains(&other)
        {
            sets.join(one, other);
        }
    }
}

/// A union-find structure over the numbers from 0. The root of each set is its lowest member.
struct DisjointSets {
    parents: Vec<usize>,
}

impl DisjointSets {
    fn new(count: usize) -> DisjointSets {
        DisjointSets {
            parents: (0..count).collect(),
        }
    }

    fn root(&self, mut member: usize) -> usize {
        while self.parents[member] != member {
            member = self.parents[member];
        }
        member
    }

    fn join(&mut self, one: usize, other: usize) {
        let one = self.root(one);
        let other = self.root(other);
        self.parents[one.max(other)] = one.min(other);
    }
}
