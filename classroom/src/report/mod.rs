//! `classroom report`: the anonymous record of one class. No learner's name or words reach it.

mod charts;
mod observed;
mod page;
mod tally;

use crate::store::Store;
use crate::terminal::say;
use anyhow::{Context, Result};
use grader::Kit;
use observed::Observed;
use std::path::Path;
use tally::Tally;

pub fn run(folder: &Path) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let (form, report) = (folder.join("observed.toml"), folder.join("report.html"));
    let observed = Observed::read_or_start(&form, lesson)
        .with_context(|| format!("cannot use {}", form.display()))?;
    let mut tally = Tally::new(&store.rules.rubric, lesson.package().is_some());
    for row in store.rows()? {
        tally.add(&row?);
    }
    std::fs::write(
        &report,
        page::render(&tally, &observed, lesson, &store.rules.rubric),
    )
    .with_context(|| format!("cannot write {}", report.display()))?;
    say(&format!("Wrote {}.", report.display()));
    say(&format!(
        "Put what only you saw in {}, and run this again.",
        form.display()
    ));
    Ok(())
}
