//! Everyone's mark for one lesson, and what a person should look at.

use super::sum::{self, Absence};
use super::{Mark, Marking, Personal};
use crate::store::{CHECKS, Listing, Store};
use anyhow::{Result, bail};
use std::collections::{BTreeMap, BTreeSet};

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
    /// Whose results are from each version of the checks.
    versions: BTreeMap<String, Vec<String>>,
}

impl Marking {
    /// Refuses a class whose results are from more than one version of the checks.
    pub fn sheet(&self, store: &Store, class: &[Listing]) -> Result<Sheet> {
        let sheet = self.draft(store, class)?;
        require_one_version(store, sheet.versions.clone())?;
        Ok(sheet)
    }

    /// The same marks, whatever their versions.
    pub fn draft(&self, store: &Store, class: &[Listing]) -> Result<Sheet> {
        let (personal, roster) = (Personal::read(store, &self.roster)?, &self.roster);
        let (mut entries, mut unmatched, mut notices) = (BTreeMap::new(), Vec::new(), Vec::new());
        let mut versions: BTreeMap<String, Vec<String>> = BTreeMap::new();
        for listing in class.iter().filter(|one| !self.is_set_aside(&one.id)) {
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
        let set_aside = class.iter().filter(|one| self.is_set_aside(&one.id));
        let set_aside = BTreeSet::from_iter(set_aside.flat_map(|one| self.senders(&one.id)));
        for person in roster.people() {
            entries.entry(person).or_insert_with(|| {
                let absence = match person {
                    _ if !unmatched.is_empty() => Absence::InDoubt,
                    _ if self.times.without_work.contains(&person) => Absence::NotGraded,
                    _ if set_aside.contains(&person) => Absence::SetAside,
                    _ => Absence::Nothing,
                };
                let mark = sum::of_absence(store, self.due(store, &[person]), absence);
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
        let stray = "has a row in `times`, and fits nobody. Correct the row, or take it out";
        notices.extend((self.times.strangers.iter()).map(|name| (name.clone(), stray.into())));
        Ok(Sheet {
            versions,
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
