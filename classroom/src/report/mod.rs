//! `classroom report`: the anonymous record of one class. No learner's name or words reach it.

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
use marks::Marks;
use observed::Observed;
use std::path::Path;
use tally::Tally;

pub fn run(folder: &Path) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let form = folder.join("observed.toml");
    let report = folder.join("report.html");
    let observed = Observed::read_or_start(&form, lesson)
        .with_context(|| format!("cannot use {}", form.display()))?;
    let mut tally = Tally::new(&store.rules.rubric, lesson.package().is_some());
    let class = store.listings()?;
    let marking = Marking::read(&store, &class)?;
    for listing in &class {
        tally.add(&store.row(&listing.id)?, marking.is_set_aside(&listing.id));
    }
    let marks = marks_of(&store, &class, &marking)?;
    write_atomically(
        &report,
        page::render(&tally, &marks, &observed, lesson, &store.rules.rubric).as_bytes(),
    )
    .with_context(|| format!("cannot write {}", report.display()))?;
    say(&format!("Wrote {}.", report.display()));
    say(&format!(
        "Put what only you saw in {}, and run this again.",
        form.display()
    ));
    Ok(())
}

/// Under a scheme, each person's mark as the gradebook has it. With none, each piece of work's.
fn marks_of(store: &Store, class: &[Listing], marking: &Marking) -> Result<Marks> {
    let mut verdicts = Vec::new();
    if store.rules.is_in_scheme {
        let entries = marking.draft(store, class)?.entries.into_values();
        verdicts.extend(entries.map(|entry| (entry.mark.verdict, entry.work.is_some())));
    } else {
        let personal = PersonalOverrides::read(store, &marking.roster)?;
        for listing in class.iter().filter(|one| !marking.is_set_aside(&one.id)) {
            let row = store.row(&listing.id)?;
            if !row.outcome.evidence.worked_example {
                verdicts.push((marking.mark(store, &row, &personal).verdict, true));
            }
        }
    }
    Ok(Marks::of(store.rules.out_of, verdicts))
}
