//! A term: one folder, with `scheme.toml` and a folder for each lesson's class.

pub mod amend;
mod fill;
pub mod gradebook;
pub mod merge;
mod page;
mod to_do;
mod total;
mod whom;

use crate::store::{self, Store};
use anyhow::{Result, bail};
use grader::records::attempt::listing;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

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
