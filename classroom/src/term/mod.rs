//! A term: one folder, with `scheme.toml` and a folder for each lesson's class.

mod fill;
pub mod gradebook;
pub mod merge;
pub mod override_command;
mod page;
mod to_do;
mod total;

use crate::identity::Roster;
use crate::store::{self, Store};
use anyhow::{Result, bail};
use grader::Kit;
use grader::records::attempt::listing;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The scheme's roster. If it names none, the roster is made from every lesson of the term, so that
/// it also has a student who handed nothing in for this one.
fn term_roster(kit: &Kit, store: &Store) -> Result<Roster> {
    let mut listings = store.listings()?;
    if store.rules.is_in_scheme && store.scheme.roster.is_none() {
        let term = crate::scheme::path_for_class(&store.folder)?.with_file_name("");
        for folder in classes(&term)?.values() {
            listings.extend(Store::open(kit, folder)?.listings()?);
        }
    }
    let students: Vec<_> = listings.iter().map(|listing| &listing.student).collect();
    Roster::for_scheme(&store.scheme, &students)
}

/// The folder of each lesson that has been graded.
fn classes(term: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut classes = BTreeMap::new();
    for folder in listing(term) {
        if !folder.join(store::FILE).is_file() {
            continue;
        }
        let lesson = Store::lesson_in(&folder)?;
        if let Some(other) = classes.insert(lesson.clone(), folder.clone()) {
            bail!(
                "{} and {} both hold lesson `{lesson}`. Merge one into the other with \
                 `classroom merge`, and move it out of the term's folder",
                other.display(),
                folder.display()
            );
        }
    }
    Ok(classes)
}
