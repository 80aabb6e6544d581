//! Finds the marks and excuses that were given to a person, and not to a submission. They are stored
//! under the person's name or id, so they apply whichever submission turns out to be theirs.

use crate::identity::{PersonKey, Roster, RosterMatcher};
use crate::scheme::Group;
use crate::store::Store;
use crate::store::history::History;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};

/// A person is known by the number of their row in the roster.
#[derive(Default)]
pub struct PersonalOverrides {
    histories: HashMap<usize, History>,
    /// The subject that each person's changes are stored under, if the roster knows them by it.
    subjects: HashMap<usize, String>,
    /// The names that have an override but match nobody on the roster.
    pub unmatched_names: BTreeSet<String>,
}

impl PersonalOverrides {
    pub fn read(store: &Store, roster: &Roster) -> Result<PersonalOverrides> {
        let mut by_subject: BTreeMap<String, History> = BTreeMap::new();
        for change in store.personal_changes()? {
            let history = by_subject.entry(change.subject.clone()).or_default();
            history.0.push(change);
        }
        let mut personal = PersonalOverrides::default();
        for (subject, history) in by_subject {
            let Some(key) = PersonKey::from_subject(&subject) else {
                continue;
            };
            let is_this_group = |group: &Group| {
                PersonKey::of_group(&group.name) == key
                    && group.lessons.contains(&store.rules.lesson)
            };
            if store.scheme.groups.iter().any(is_this_group) {
                continue;
            }
            let name = key.id_or_name();
            let people = match roster.find(name) {
                Ok(person) => {
                    personal.subjects.entry(person).or_insert(subject.clone());
                    BTreeSet::from([person])
                }
                Err(_) => RosterMatcher::new(&store.scheme, &store.rules.lesson, roster)?
                    .senders_with_key(&key, &store.listings()?)?,
            };
            if people.is_empty() && !history.overrides("").is_empty() {
                personal.unmatched_names.insert(name.into());
            }
            // One person may have changes under two subjects, such as their name and their id.
            for person in people {
                let merged = personal.histories.entry(person).or_default();
                merged.0.extend(history.0.iter().cloned());
                merged.0.sort_by_key(|change| change.number);
            }
        }
        Ok(personal)
    }

    pub fn history(&self, person: usize) -> Option<&History> {
        self.histories.get(&person)
    }

    /// Returns the subject that a new change about `person` is stored under, and takes out the
    /// changes that they already have.
    pub fn take(&mut self, person: usize, roster: &Roster) -> Result<(String, History)> {
        let subject = match self.subjects.remove(&person) {
            Some(subject) => subject,
            None => roster.person_key(person)?.to_subject(),
        };
        Ok((subject, self.histories.remove(&person).unwrap_or_default()))
    }
}
