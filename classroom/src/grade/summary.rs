//! Prints the summary at the end of `classroom grade`.

use crate::identity::{Roster, distinct_names};
use crate::scheme::Scheme;
use crate::store::Store;
use crate::terminal::{list, say};
use anyhow::Result;
use grader::course::Lesson;
use std::collections::BTreeMap;
use std::path::Path;

pub fn print(
    store: &Store,
    lesson: &Lesson,
    out: &Path,
    in_download: usize,
    unchanged: usize,
    older: Vec<(String, &str)>,
) -> Result<()> {
    // Grading must work before the scheme's roster has been saved, so an empty one is used.
    let no_roster = Roster::for_scheme(&Scheme::default(), &[])?;
    let names = distinct_names(&store.listings()?, &no_roster);
    let mut statuses = BTreeMap::new();
    let mut flags = BTreeMap::new();
    let mut ungraded = Vec::new();
    let mut synthetic = false;
    for row in store.rows()? {
        let row = row?;
        *statuses.entry(row.outcome.status).or_insert(0) += 1;
        for (flag, _) in &row.outcome.flags {
            *flags.entry(*flag).or_insert(0) += 1;
        }
        synthetic |= row.outcome.evidence.synthetic;
        if row.outcome.report.is_none() {
            ungraded.push(format!("{}: {}", names[&row.id], row.outcome.reason));
        }
    }
    let students: usize = statuses.values().sum();
    let label = if synthetic { " (synthetic)" } else { "" };
    let plural = if students == 1 { "" } else { "s" };
    say(&format!(
        "{}: {students} student{plural}{label}",
        lesson.title
    ));
    for (status, count) in statuses {
        say(&format!("{count:6}  {}", status.label()));
    }
    if unchanged > 0 {
        say(&format!(
            "Of these, {unchanged} had not changed, and kept the result from an earlier run."
        ));
    }
    if students > in_download {
        say(&format!(
            "This download has no work from {} of them, so their earlier results stay.",
            students - in_download
        ));
    }
    let mut older: Vec<String> = older
        .iter()
        .map(|(id, reason)| format!("{}: {reason}", names[id]))
        .collect();
    older.sort();
    list(
        "This work was left out, and the student's earlier result still counts:",
        &older,
    );
    if !older.is_empty() {
        say(
            "To make such work count, put it in a folder by itself, and grade that with --even-if-older.",
        );
    }
    list("Nothing could be graded for:", &ungraded);
    let flags: Vec<String> = flags
        .iter()
        .map(|(flag, count)| format!("{}: {count}", flag.label()))
        .collect();
    list(
        "Flags, which the column `details` of grades.csv explains:",
        &flags,
    );
    if !store.scheme.lessons.is_empty() && !store.rules.is_in_scheme {
        say(
            "\nThe scheme beside this folder doesn't list the lesson, so it counts towards no total. Add a [[lesson]] to the scheme if it should.",
        );
    }
    let marker = if store.scheme.markers.is_empty() {
        ""
    } else {
        " --marker NAME"
    };
    say(&format!(
        "\nWrote {}. Next: cargo run --bin classroom score {}{marker}",
        out.join("grades.csv").display(),
        out.display()
    ));
    Ok(())
}
