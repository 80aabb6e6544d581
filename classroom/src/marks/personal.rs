//! Marks and excuses that were given to a person, whatever work turns out to be theirs.

use super::people::Placer;
use crate::lms::Roster;
use crate::store::Store;
use crate::store::history::{History, PERSON};
use anyhow::Result;
use std::collections::{BTreeMap, BTreeSet, HashMap};

#[derive(Default)]
pub struct Personal {
    histories: HashMap<usize, History>,
    /// The subject that each person's changes are stored under, if the roster knows them by it.
    subjects: HashMap<usize, String>,
    /// Names with an override, that the roster doesn't have.
    pub strangers: BTreeSet<String>,
}

impl Personal {
    pub fn read(store: &Store, roster: &Roster) -> Result<Personal> {
        let mut by_subject: BTreeMap<String, History> = BTreeMap::new();
        for change in store.personal_changes()? {
            let history = by_subject.entry(change.subject.clone()).or_default();
            history.0.push(change);
        }
        let mut personal = Personal::default();
        for (subject, history) in by_subject {
            let name = &subject[PERSON.len()..];
            let people = match roster.find(name) {
                Ok(person) => {
                    personal.subjects.entry(person).or_insert(subject.clone());
                    BTreeSet::from([person])
                }
                Err(_) => senders_called(name, store, roster)?,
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
            None => format!("{PERSON}{}", roster.key(person)?),
        };
        Ok((subject, self.histories.remove(&person).unwrap_or_default()))
    }
}

/// An override that was made before there was a roster is under the name or id in the download.
fn senders_called(name: &str, store: &Store, roster: &Roster) -> Result<BTreeSet<usize>> {
    let mut class = store.listings()?;
    class.retain(|one| {
        let student = &one.student;
        student.name == name
            || student.former_names.contains(name)
            || student.canvas_id.as_deref() == Some(name)
    });
    let [only] = &class[..] else {
        return Ok(BTreeSet::new());
    };
    let placer = Placer::new(&store.scheme, &store.rules.lesson, roster)?;
    Ok(placer.senders(&only.student)?.unwrap_or_default())
}
