//! The commands that work on a whole term, or that need to know about it.
//!
//! A term is one folder. It holds `scheme.toml`, and one folder for each lesson that has been graded.
//! The `marks` module works out the marks of one lesson, and this module joins the lessons together.
//! An assessment counts as one more lesson here. Its folder holds only overrides.
//!
//! - `gradebook` writes the term's files. It uses `total` for each student's total, `lms_columns`
//!   for the file to import, `student_page` and `uploads` for feedback, and `to_do` for what needs
//!   a person.
//! - `override_command` changes a mark from the command line.
//! - `merge` takes in what markers did on their own copies of the folder.

pub mod gradebook;
mod lms_columns;
pub mod merge;
pub mod override_command;
mod student_page;
mod to_do;
mod total;
mod uploads;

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
        for folder in lesson_folders(&term)?.values() {
            listings.extend(Store::open(kit, folder)?.listings()?);
        }
    }
    let students: Vec<_> = listings.iter().map(|listing| &listing.student).collect();
    Roster::for_scheme(&store.scheme, &students)
}

/// The folder of each lesson that has been graded, by the lesson's id.
fn lesson_folders(term: &Path) -> Result<BTreeMap<String, PathBuf>> {
    let mut folders = BTreeMap::new();
    for folder in listing(term) {
        if !folder.join(store::FILE).is_file() {
            continue;
        }
        let lesson = Store::lesson_in(&folder)?;
        if let Some(other) = folders.insert(lesson.clone(), folder.clone()) {
            bail!(
                "{} and {} both hold lesson `{lesson}`. Merge one into the other with \
                 `classroom merge`, and then move it out of the term's folder",
                other.display(),
                folder.display()
            );
        }
    }
    Ok(folders)
}
