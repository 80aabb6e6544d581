//! From results, scores and overrides to each person's mark for one lesson. Every page and sheet
//! gets its marks from here.

pub mod amend;
mod late;
mod mark;
mod people;
pub mod sum;

pub use mark::{Mark, Verdict};
pub use people::roster;
pub use sum::Basis;

use crate::lms::{Pairing, Roster};
use crate::store::history::{History, PERSON, SET_ASIDE};
use crate::store::{CHECKS, Listing, Row, Store};
use anyhow::{Result, bail};
use jiff::Timestamp;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

/// Whose each piece of work is, and when it was due and came. People are rows of the roster.
pub struct Marking {
    pub roster: Rc<Roster>,
    /// By the id of the work. Work that is set aside has no entry.
    owners: HashMap<String, Pairing>,
    extensions: HashMap<usize, Timestamp>,
    lms_times: HashMap<String, Timestamp>,
    pub basis: Basis,
}

/// What has been decided about people themselves, with the subject that it is stored under.
#[derive(Default)]
pub struct Personal {
    by_person: HashMap<usize, (String, History)>,
    /// Names with an override, that the roster doesn't have.
    pub strangers: BTreeSet<String>,
}

/// One person's mark, and the id of the work that it is for.
pub struct Entry {
    pub work: Option<String>,
    /// What the download calls them, if they handed anything in.
    pub name: String,
    pub mark: Mark,
    pub comment: String,
}

pub struct Sheet {
    /// By person.
    pub entries: BTreeMap<usize, Entry>,
    /// Work that fits nobody, each with the reason.
    pub unmatched: Vec<(String, String)>,
    /// What changes no mark, though someone should look at it.
    pub notices: Vec<(String, String)>,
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
        let class = Vec::from_iter(class.iter().filter(|one| !set_aside.contains(&one.id)));
        let (scheme, lesson) = (&store.scheme, &store.rules.lesson);
        Ok(Marking {
            owners: people::owners(scheme, lesson, &roster, &class)?,
            extensions: people::extensions(scheme, lesson, &roster)?,
            lms_times: late::lms_times(scheme, &store.rules, &class)?,
            basis: Basis::Scheme,
            roster,
        })
    }

    pub fn people(&self, work: &str) -> Vec<usize> {
        let owners = self.owners.get(work).and_then(|found| found.as_ref().ok());
        owners.into_iter().flatten().copied().collect()
    }

    /// Why this work's mark would reach nobody.
    pub fn unmatched(&self, work: &str) -> Option<&'static str> {
        self.owners.get(work)?.as_ref().err().copied()
    }

    /// A group has the latest of its members' deadlines.
    fn due(&self, store: &Store, people: &[usize]) -> Option<Timestamp> {
        let extended = people.iter().filter_map(|one| self.extensions.get(one));
        extended.max().copied().or(store.rules.due)
    }

    /// The mark for a piece of work. Unless it is a group's, that is its owner's own mark.
    pub fn mark(&self, store: &Store, row: &Row, personal: &Personal) -> Mark {
        let people = self.people(&row.id);
        let (due, at) = (self.due(store, &people), self.lms_times.get(&row.id));
        let lateness = due.map(|due| late::lateness(store, row, due, at.copied()));
        let mark = sum::of_work(store, row, self.basis, lateness);
        match people[..] {
            [only] => mark.overridden(personal.history(only), &row.work),
            _ => mark,
        }
    }

    /// Refuses a class whose results are from more than one version of the checks.
    pub fn sheet(&self, store: &Store, class: &[Listing]) -> Result<Sheet> {
        let (personal, roster) = (Personal::read(store, &self.roster)?, &self.roster);
        let (mut entries, mut unmatched, mut notices) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut versions: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for listing in class.iter().filter(|one| self.owners.contains_key(&one.id)) {
            let name = &listing.student.name;
            if let Some(why) = self.unmatched(&listing.id) {
                unmatched.push((name.clone(), why.into()));
                continue;
            }
            let (row, people) = (store.row(&listing.id)?, self.people(&listing.id));
            let shared = self.mark(store, &row, &personal);
            if shared.uses_checks {
                let graded = versions.entry(row.outcome.checks.clone()).or_default();
                graded.push(match row.outcome.download.as_str() {
                    "" => name.clone(),
                    download => format!("{name}, from {download}"),
                });
            }
            for &person in &people {
                let name = match people.len() {
                    1 => name.clone(),
                    _ if store.rules.counts => {
                        format!("{} (work from {name})", roster.name(person))
                    }
                    _ => format!("{name} ({})", roster.name(person)),
                };
                // One person's own overrides are in the work's mark already.
                let own = personal.history(person).filter(|_| people.len() > 1);
                let entry = Entry {
                    work: Some(row.id.clone()),
                    mark: shared.clone().overridden(own, &row.work),
                    comment: row.comment.trim().into(),
                    name,
                };
                let own = entry.mark.notices.iter();
                notices.extend(own.map(|notice| (entry.name.clone(), notice.clone())));
                entries.insert(person, entry);
            }
        }
        require_one_version(store, versions)?;
        for person in roster.people() {
            entries.entry(person).or_insert_with(|| {
                let mark = sum::of_absence(store, self.due(store, &[person]), unmatched.len());
                Entry {
                    work: None,
                    name: roster.name(person),
                    mark: mark.overridden(personal.history(person), ""),
                    comment: String::new(),
                }
            });
        }
        let lost =
            "has an override, and is not on the roster. Give it again under the roster's name";
        notices.extend(
            personal
                .strangers
                .into_iter()
                .map(|name| (name, lost.into())),
        );
        Ok(Sheet {
            entries,
            unmatched,
            notices,
        })
    }
}

/// Without a scheme, `--grade checks` takes each result as it is.
fn require_one_version(store: &Store, mut graded: BTreeMap<String, Vec<String>>) -> Result<()> {
    if graded.len() < 2 || !store.rules.counts {
        return Ok(());
    }
    graded.remove(&store.setting(CHECKS)?.unwrap_or_default());
    let names = graded.values().flatten();
    let names = names.map(|name| format!("\n  {}", grader::text::one_line(name, 300)));
    bail!(
        "lesson `{0}` has results from different versions of the checks, so no marks were made. \
         Run `classroom grade {0} DOWNLOAD --out {1}` again for:{2}",
        store.rules.lesson,
        store.folder.display(),
        String::from_iter(names)
    )
}
