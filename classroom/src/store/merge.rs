//! Takes in what markers did on a copy of the class.

use super::history::SCORE;
use super::{LESSON_RUBRIC, Listing, Store};
use crate::identity::{Student, match_students};
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::Path;

impl Store {
    /// Adds every change in the copy that this class lacks, and returns how many there were. No
    /// change on either side is lost.
    pub fn merge(&self, folder: &Path) -> Result<usize> {
        let copy = Store::connect(folder, self.scheme.clone(), self.rules.clone())?;
        let their_lesson = Store::lesson_in(folder)?;
        let our_lesson = &self.rules.lesson;
        ensure!(
            their_lesson == *our_lesson,
            "it holds lesson `{their_lesson}`, not `{our_lesson}`"
        );
        let theirs = copy.listings()?;
        let changes = copy.changes_after(0)?;
        if copy.setting(LESSON_RUBRIC)? != self.setting(LESSON_RUBRIC)? {
            let mut scored = changes
                .iter()
                .filter_map(|change| change.field.strip_prefix(SCORE));
            ensure!(
                scored.all(|dimension| self.rules.rubric.position(dimension).is_some()),
                "it is scored on another rubric, because only one of the two classes was graded before this lesson had a rubric of its own. Finish the marking in one of them, and give each marker a copy of that one"
            );
        }
        self.atomically(|| {
            let ours = self.listings()?;
            let our_row_ids = match_rows(&ours, &theirs);
            let names: HashMap<&String, &String> =
                theirs.iter().map(|row| (&row.id, &row.student.name)).collect();
            let mut added = 0;
            for mut change in changes {
                // A change about a person or the whole class has the same subject in every copy.
                if let Some(name) = names.get(&change.subject) {
                    let our_id = our_row_ids.get(&change.subject).with_context(|| {
                        format!("it has marks for {name}, who has no row here. Grade their work here first")
                    })?;
                    change.subject.clone_from(our_id);
                }
                added += usize::from(self.add(&change)?);
            }
            Ok(added)
        })
    }
}

/// Maps the id of each of their rows to the id of our row for the same student. The ids can differ
/// if rows were joined on one side, or if each side graded the student from another file's name.
fn match_rows(ours: &[Listing], theirs: &[Listing]) -> HashMap<String, String> {
    let our_students: Vec<&Student> = ours.iter().map(|row| &row.student).collect();
    let their_students: Vec<&Student> = theirs.iter().map(|row| &row.student).collect();
    let mut ids = HashMap::new();
    for same in match_students(&our_students, &their_students) {
        let candidates: Vec<&String> = same.known.iter().map(|&index| &ours[index].id).collect();
        for their_id in same.incoming.iter().map(|&index| &theirs[index].id) {
            if candidates.contains(&their_id) {
                ids.insert(their_id.clone(), their_id.clone());
            } else if let [only] = candidates[..] {
                ids.insert(their_id.clone(), only.clone());
            }
        }
    }
    ids
}

#[cfg(test)]
mod tests;
