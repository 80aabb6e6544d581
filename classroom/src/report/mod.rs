//! `classroom report` writes `report.html`, which shows how a whole class did in one lesson.
//!
//! The report is anonymous, so that it can be shared: no learner's name or words may reach it.
//! Whatever the submissions don't show is reported as unknown, and never as 0.
//!
//! `tally` turns the submissions into counts, and `marks` summarises the marks. `observed` reads what
//! the facilitator counted in the room. `page` lays all of that out, with the help of `charts`.

mod charts;
mod marks;
mod observed;
mod page;
mod tally;

use crate::marks::{Marking, PersonalOverrides};
use crate::store::{Listing, Store};
use crate::terminal::say;
use anyhow::{Context, Result};
use grader::Kit;
use grader::kit::write_atomically;
use marks::MarkSpread;
use observed::Observed;
use std::path::Path;
use tally::Tally;

pub fn run(folder: &Path) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let form = folder.join("observed.toml");
    let report = folder.join("report.html");
    let observed = Observed::read_or_create(&form, lesson)
        .with_context(|| format!("cannot use {}", form.display()))?;
    let mut tally = Tally::new(&store.rules.rubric, lesson.package().is_some());
    let class = store.listings()?;
    let marking = Marking::read(&store, &class)?;
    for listing in &class {
        tally.add(
            &store.row(&listing.id)?,
            marking.owners.is_set_aside(&listing.id),
        );
    }
    let marks = marks_of(&store, &class, &marking)?;
    write_atomically(
        &report,
        page::render(&tally, &marks, &observed, lesson, &store.rules.rubric).as_bytes(),
    )
    .with_context(|| format!("cannot write {}", report.display()))?;
    say(&format!("Wrote {}.", report.display()));
    say(&format!(
        "To add what you counted in the room, fill in {}, and run this command again.",
        form.display()
    ));
    Ok(())
}

/// Under a scheme there is one mark for each student, as in the gradebook. With no scheme there is
/// one for each submission.
fn marks_of(store: &Store, class: &[Listing], marking: &Marking) -> Result<MarkSpread> {
    let mut verdicts = Vec::new();
    if store.rules.is_in_scheme {
        let entries = marking.draft_sheet(store, class)?.entries.into_values();
        verdicts.extend(entries.map(|entry| (entry.mark.verdict, entry.work.is_some())));
    } else {
        let personal = PersonalOverrides::read(store, &marking.roster)?;
        for listing in class
            .iter()
            .filter(|listing| !marking.owners.is_set_aside(&listing.id))
        {
            let row = store.row(&listing.id)?;
            if !row.outcome.evidence.worked_example {
                verdicts.push((marking.mark(store, &row, &personal).verdict, true));
            }
        }
    }
    Ok(MarkSpread::new(store.rules.out_of, verdicts))
}
