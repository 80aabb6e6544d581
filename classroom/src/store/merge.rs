//! Takes in what markers did on a copy of the class.

use super::Store;
use super::history::PERSON;
use crate::intake::same_students;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::path::Path;

impl Store {
    /// Returns how many changes were new. The copy's markers lose nothing, and nor do ours.
    pub fn merge(&self, folder: &Path) -> Result<usize> {
        let copy = Store::connect(folder, self.scheme.clone(), self.rules.clone())?;
        let lesson = copy.lesson()?;
        let own = self.lesson()?;
        ensure!(lesson == own, "it holds lesson `{lesson}`, not `{own}`");
        let theirs = copy.listings()?;
        let changes = copy.changes_after(0)?;
        self.atomically(|| {
            let ours = self.listings()?;
            let everyone: Vec<_> = ours.iter().chain(&theirs).collect();
            // A row may have been joined with another, or have been graded apart on each copy.
            let mut rows = HashMap::new();
            for places in same_students(&everyone.iter().map(|one| &one.student).collect::<Vec<_>>()) {
                let (here, there) = places.split_at(places.partition_point(|&at| at < ours.len()));
                for listing in there.iter().map(|&at| everyone[at]) {
                    let same = here.iter().find(|&&at| ours[at].id == listing.id);
                    let row = same.or(here.first().filter(|_| here.len() == 1));
                    rows.insert(&listing.id, (row.map(|&at| &ours[at].id), listing));
                }
            }
            let mut added = 0;
            for mut change in changes {
                if !change.subject.starts_with(PERSON)
                    && let Some((row, listing)) = rows.get(&change.subject)
                {
                    let name = &listing.student.name;
                    change.subject.clone_from(row.with_context(|| {
                        format!("it has marks for {name}, who has no row here. Grade their work here first")
                    })?);
                }
                added += usize::from(self.add(&change)?);
            }
            Ok(added)
        })
    }
}

#[cfg(test)]
mod tests;
