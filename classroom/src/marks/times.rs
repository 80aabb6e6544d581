//! The lesson's `times`: which work each row is about. No row goes unused without a word.

use super::people::{Owners, Placer};
use crate::intake::Student;
use crate::lms::{Gradebook, Roster};
use crate::scheme::time;
use crate::store::{Listing, Store};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};

/// Moodle's heading, and one for a sheet of your own.
const HEADINGS: [&str; 2] = ["last modified (submission)", "submitted at"];

#[derive(Default)]
pub struct Times {
    /// By the id of the work.
    pub of_work: HashMap<String, BTreeSet<Timestamp>>,
    /// People who have a time, and no work.
    pub without_work: BTreeSet<usize>,
    /// The names in rows that fit nobody.
    pub strangers: Vec<String>,
}

impl Times {
    pub fn read(
        store: &Store,
        class: &[Listing],
        placer: &Placer,
        owners: &Owners,
    ) -> Result<Times> {
        let Some(path) = &store.rules.times else {
            return Ok(Times::default());
        };
        let read = || {
            Times::of(
                Roster::of(Gradebook::read(path)?),
                store,
                class,
                placer,
                owners,
            )
        };
        read().with_context(|| format!("cannot read the scheme's `times`, {}", path.display()))
    }

    fn of(
        file: Roster,
        store: &Store,
        class: &[Listing],
        placer: &Placer,
        owners: &Owners,
    ) -> Result<Times> {
        let column = HEADINGS.iter().find_map(|name| file.book.column(name));
        let column =
            column.with_context(|| format!("it has no column `{}`", HEADINGS.join("` or `")))?;
        let mut by_row: HashMap<usize, Vec<&String>> = HashMap::new();
        for one in class {
            for row in file.place(&one.student).into_iter().flatten() {
                by_row.entry(row).or_default().push(&one.id);
            }
        }
        let mut times = Times::default();
        for (row, cells) in file.book.rows.iter().enumerate() {
            if ["", "-"].contains(&cells[column].trim()) {
                continue;
            }
            let at = time::read(&cells[column], &store.scheme.zone(), false)?;
            let mut works = by_row.remove(&row).unwrap_or_default();
            // A download may call someone by their login, and this file by their name.
            if works.is_empty() {
                match people(&file, row, placer) {
                    Some(people) => {
                        works = owners.work_of(&people);
                        times
                            .without_work
                            .extend(people.iter().filter(|_| works.is_empty()));
                    }
                    None => times.strangers.push(file.name(row)),
                }
            }
            for work in works {
                times.of_work.entry(work.clone()).or_default().insert(at);
            }
        }
        Ok(times)
    }
}

/// Those on the course whom a row stands for, unless its name and ids disagree.
fn people(file: &Roster, row: usize, placer: &Placer) -> Option<BTreeSet<usize>> {
    let by_name = placer.senders(&Student::named(&file.name(row))).ok()?;
    let by_id = file.ids(row).flat_map(|id| placer.roster.find(id));
    let mut found = BTreeSet::from_iter(by_id.map(|person| [person].into()).chain(by_name));
    found.pop_first().filter(|_| found.is_empty())
}
