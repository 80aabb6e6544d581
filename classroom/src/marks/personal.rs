//! Marks and excuses that were given to a person, whatever work turns out to be theirs.

use crate::identity::{PersonKey, Roster, RosterMatcher};
use crate::store::Store;
use crate::store::history::History;
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default)]
pub struct PersonalOverrides {
    histories: HashMap<usize, History>,
    /// The subject that each person's changes are stored under, if the roster knows them by it.
    subjects: HashMap<usize, String>,
    /// Names with an override, that the roster doesn't have.
    pub strangers: BTreeSet<String>,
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
                personal.strangers.insert(name.into());
            }
            for person in people {
                let all = personal.histories.entry(person).or_default();
                all.0.extend(history.0.iter().cloned());
                all.0.sort_by_key(|change| change.number);
            }
        }
        Ok(personal)
    }

    pub fn history(&self, person: usize) -> Option<&History> {
        self.histories.get(&person)
    }

    /// The subject that a change about `person` goes under, with what is there already.
    pub fn take(&mut self, person: usize, roster: &Roster) -> Result<(String, History)> {
        let subject = match self.subjects.remove(&person) {
            Some(subject) => subject,
            None => roster.person_key(person)?.to_subject(),
        };
        Ok((subject, self.histories.remove(&person).unwrap_or_default()))
    }
}
