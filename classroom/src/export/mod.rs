//! `classroom export`: feedback pages, a plain CSV, and the facilitator's gradebook filled in.

mod cells;
mod feedback;
mod fill;
mod gradebook;
pub mod gradescope;
mod matching;
mod worksheet;

pub use fill::{Basis, Filling};

use crate::sheet;
use crate::store::Store;
use crate::terminal::say;
use anyhow::{Context, Result};
use grader::Kit;
use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

pub fn run(folder: &Path, filling: Option<&Filling>) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let pages = folder.join("feedback");
    fs::create_dir_all(&pages).with_context(|| format!("cannot write to {}", pages.display()))?;
    let (mut written, mut unfinished) = (BTreeSet::new(), 0);
    for row in store.rows()? {
        let row = row?;
        let path = pages.join(feedback::file_name(&row));
        fs::write(&path, feedback::render(&row, lesson))
            .with_context(|| format!("cannot write {}", path.display()))?;
        written.insert(path);
        unfinished += usize::from(row.total().is_none());
    }
    // A student who was renamed would have two pages, and one would have an old mark.
    for page in fs::read_dir(&pages)? {
        let path = page?.path();
        if !written.contains(&path) && feedback::is_page(&path) {
            fs::remove_file(&path).with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    let (students, scores) = (written.len(), folder.join("scores.csv"));
    sheet::write_class(&scores, &store, lesson, true)?;
    say(&format!(
        "Wrote {students} pages in {}, and {}.",
        pages.display(),
        scores.display()
    ));
    if unfinished > 0 {
        say(&format!(
            "{unfinished} have no rubric total yet, which needs all {} dimensions scored.",
            store.rubric.dimensions.len()
        ));
    }
    filling.map_or(Ok(()), |filling| filling.write(folder, &store, lesson))
}
