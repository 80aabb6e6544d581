//! `classroom merge` takes in the scores, comments and overrides that markers gave on their own
//! copies, and then lists what they disagree on.

use super::{lesson_folders, term_roster};
use crate::marks::overrides::label;
use crate::scheme::{self, Scheme};
use crate::store::history::Change;
use crate::store::{self, Store};
use crate::terminal::{list, say};
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::text::one_line;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// `folder` and each of the `copies` may be one lesson's folder, or a whole term's.
pub fn run(folder: &Path, copies: &[PathBuf]) -> Result<()> {
    let kit = Kit::find()?;
    let our_folders = places_to_merge_into(&kit, folder)?;
    let mut copies_by_folder: BTreeMap<&PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for copy in copies {
        for (lesson, theirs) in classes_in(copy)? {
            let ours = our_folders.get(&lesson).with_context(|| {
                format!(
                    "{} holds lesson `{lesson}`, but {} doesn't. Copy that lesson's folder over, or leave it out of the merge",
                    theirs.display(),
                    folder.display()
                )
            })?;
            copies_by_folder.entry(ours).or_default().push(theirs);
        }
    }
    for (ours, copies) in copies_by_folder {
        let store = Store::open_to_change(&kit, ours)?;
        for copy in copies {
            let added = store
                .merge(&copy)
                .with_context(|| format!("cannot merge {}", copy.display()))?;
            say(&format!(
                "Added {added} new changes from {} to {}.",
                copy.display(),
                ours.display()
            ));
        }
        let disagreements = disagreements(&kit, &store)?;
        list(
            "Markers disagree on these. Both values are kept until someone chooses:",
            &disagreements,
        );
        if !disagreements.is_empty() && store.rules.assessment.is_none() {
            say(&format!(
                "To choose, run `classroom score {}` and press d.\n",
                ours.display()
            ));
        }
    }
    Ok(())
}

/// Like `classes_in`, but this also has each assessment that has no overrides here yet.
fn places_to_merge_into(kit: &Kit, folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    if let Ok(store) = Store::open(kit, folder) {
        return Ok(BTreeMap::from([(store.rules.lesson, folder.into())]));
    }
    let scheme = folder.join(scheme::FILE);
    if !scheme.is_file() {
        return classes_in(folder);
    }
    let mut folders = lesson_folders(folder)?;
    for rules in Scheme::read(kit, &scheme)?.lessons {
        if rules.assessment.is_some() {
            let own = folder.join(&rules.lesson);
            folders.entry(rules.lesson).or_insert(own);
        }
    }
    Ok(folders)
}

/// The folder of each graded lesson at or in `folder`, by the lesson's id.
fn classes_in(folder: &Path) -> Result<BTreeMap<String, PathBuf>> {
    if folder.join(store::FILE).is_file() {
        return Ok(BTreeMap::from([(Store::lesson_in(folder)?, folder.into())]));
    }
    let folders = lesson_folders(folder)?;
    ensure!(
        !folders.is_empty(),
        "{} holds no graded class. Give a lesson's folder, or a term's",
        folder.display()
    );
    Ok(folders)
}

/// One line for each score, comment or override on which markers disagree.
fn disagreements(kit: &Kit, store: &Store) -> Result<Vec<String>> {
    let describe = |name: &str, changes: Vec<&Change>| {
        let values: Vec<String> = changes
            .iter()
            .map(|change| format!("{} has {}", change.author(), one_line(change.text(), 40)))
            .collect();
        let field = label(&store.rules, &changes[0].field);
        format!("{name}, {field}: {}", values.join("; "))
    };
    let mut lines = Vec::new();
    for listing in store.listings()? {
        for changes in store.history(&listing.id)?.disagreements(&listing.work) {
            lines.push(describe(&listing.student.name, changes));
        }
    }
    let roster = term_roster(kit, store)?;
    let personal_changes = store.personal_changes()?.into_iter();
    let people: BTreeSet<String> = personal_changes.map(|change| change.subject).collect();
    for subject in people {
        let name = roster.name_of_subject(&subject).unwrap_or_default();
        for changes in store.history(&subject)?.disagreements("") {
            lines.push(describe(&name, changes) + " (use `classroom override --settle`)");
        }
    }
    Ok(lines)
}
