//! From results, scores and overrides to each person's mark for one lesson. Every page and sheet
//! gets its marks from here.

pub mod amend;
mod late;
mod mark;
mod people;
mod sheet;
pub mod sum;
mod times;

pub use mark::{Mark, Verdict};
pub use people::{name_of, roster};
pub use sheet::{Entry, Sheet};
pub use sum::Basis;

use crate::lms::Roster;
use crate::store::history::{DAYS_LATE, History, PERSON, SET_ASIDE};
use crate::store::{Listing, Row, Store};
use anyhow::Result;
use jiff::Timestamp;
use people::{Owners, Placer};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;
use times::Times;

/// Whose each piece of work is, and when it was due and came. People are rows of the roster.
pub struct Marking {
    pub roster: Rc<Roster>,
    owners: Owners,
    extensions: HashMap<usize, Timestamp>,
    times: Times,
    pub basis: Basis,
}

/// What has been decided about people themselves, with the subject that it is stored under.
#[derive(Default)]
pub struct Personal {
    by_person: HashMap<usize, (String, History)>,
    /// Names with an override, that the roster doesn't have.
    pub strangers: BTreeSet<String>,
}

impl Personal {
    pub fn read(store: &Store, roster: &Roster) -> Result<Personal> {
        let mut subjects: BTreeMap<String, History> = BTreeMap::new();
        for change in store.personal_changes()? {
            let history = subjects.entry(change.subject.clone()).or_default();
            history.0.push(change);
        }
        let mut personal = Personal::default();
        for (subject, history) in subjects {
            let name = &subject[PERSON.len()..];
            match roster.find(name) {
                Ok(person) => {
                    let known = personal.by_person.entry(person);
                    let (_, all) = known.or_insert((subject, History::default()));
                    all.0.extend(history.0);
                    all.0.sort_by_key(|change| change.number);
                }
                Err(_) if history.overrides("").is_empty() => {}
                Err(_) => drop(personal.strangers.insert(name.into())),
            }
        }
        Ok(personal)
    }

    pub fn history(&self, person: usize) -> Option<&History> {
        self.by_person.get(&person).map(|(_, history)| history)
    }

    /// The subject that a change about `person` goes under, with what is there already.
    pub fn take(&mut self, person: usize, roster: &Roster) -> Result<(String, History)> {
        match self.by_person.remove(&person) {
            Some(known) => Ok(known),
            None => Ok((
                format!("{PERSON}{}", roster.key(person)?),
                History::default(),
            )),
        }
    }
}

impl Marking {
    /// With the scheme's roster, or else the class itself as one.
    pub fn of(store: &Store, class: &[Listing]) -> Result<Marking> {
        let students = Vec::from_iter(class.iter().map(|listing| &listing.student));
        Marking::with(store, class, roster(&store.scheme, &students)?.into())
    }

    pub fn with(store: &Store, class: &[Listing], roster: Rc<Roster>) -> Result<Marking> {
        let changes = store.changes_to(SET_ASIDE)?.into_iter();
        let touched = BTreeSet::from_iter(changes.map(|change| change.subject));
        let mut set_aside = BTreeSet::new();
        for one in class.iter().filter(|one| touched.contains(&one.id)) {
            // Newer work is matched again, so that its owner waits for a person and gets no 0.
            let history = store.history(&one.id)?;
            if (history.values(SET_ASIDE, &one.work).iter()).any(|change| change.work == one.work) {
                set_aside.insert(&one.id);
            }
        }
        let placer = Placer::new(&store.scheme, &store.rules.lesson, &roster)?;
        let owners = placer.owners(class, &set_aside)?;
        Ok(Marking {
            extensions: placer.extensions()?,
            times: Times::read(store, class, &placer, &owners)?,
            owners,
            basis: Basis::Scheme,
            roster,
        })
    }

    pub fn people(&self, work: &str) -> Vec<usize> {
        let owners = self
            .owners
            .counted
            .get(work)
            .and_then(|found| found.as_ref().ok());
        owners.into_iter().flatten().copied().collect()
    }

    /// Who handed it in, whether or not it counts.
    pub fn senders(&self, work: &str) -> Vec<usize> {
        let senders = self.owners.senders.get(work);
        senders.into_iter().flatten().copied().collect()
    }

    pub fn is_set_aside(&self, work: &str) -> bool {
        !self.owners.counted.contains_key(work)
    }

    /// Why this work's mark would reach nobody.
    pub fn unmatched(&self, work: &str) -> Option<&str> {
        Some(self.owners.counted.get(work)?.as_ref().err()?)
    }

    /// A group has the latest of its members' deadlines.
    fn due(&self, store: &Store, people: &[usize]) -> Option<Timestamp> {
        let extended = people.iter().filter_map(|one| self.extensions.get(one));
        extended.max().copied().or(store.rules.due)
    }

    /// The mark for a piece of work. Unless it is a group's, that is its owner's own mark.
    pub fn mark(&self, store: &Store, row: &Row, personal: &Personal) -> Mark {
        let people = self.people(&row.id);
        let due = self.due(store, &people);
        let lateness = due.map(|due| late::lateness(store, row, due, &self.times));
        let is_untimed = store.rules.times.is_some()
            && !self.times.of_work.contains_key(&row.id)
            && row.history.values(DAYS_LATE, &row.work).is_empty();
        let weaker = lateness.clone().and_then(Result::ok).filter(|_| is_untimed);
        let mut mark = sum::of_work(store, row, self.basis, lateness);
        (mark.notices).extend(
            weaker.map(|(_, how)| format!("has no time in `times`, so this decided: {how}")),
        );
        match people[..] {
            [only] => mark.overridden(personal.history(only), &row.work),
            _ => mark,
        }
    }

    /// For a page or row that is about the work. It has a mark only if all its owners get that one.
    pub fn common_mark(&self, store: &Store, row: &Row, personal: &Personal) -> Mark {
        let mut mark = self.mark(store, row, personal);
        let differing = self.people(&row.id).into_iter().filter_map(|person| {
            let own = mark.clone().overridden(personal.history(person), &row.work);
            let name = self.roster.name(person);
            (own.verdict != mark.verdict).then(|| format!("{name} has {}", own.words()))
        });
        let differing = Vec::from_iter(differing).join(", and ");
        if let Some(why) = self.unmatched(&row.id).filter(|_| store.rules.counts) {
            mark.verdict = Verdict::Waiting(format!("this work is unmatched: {why}"));
        } else if !differing.is_empty() {
            mark.verdict = Verdict::Waiting(format!(
                "{differing}, apart from the group. `classroom gradebook` gives each member's mark"
            ));
        }
        mark
    }
}
