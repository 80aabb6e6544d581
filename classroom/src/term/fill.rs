//! Every lesson's column of the LMS's file, at once.

use super::total::Part;
use crate::export::grade_of;
use crate::lms::fill::{Column, Outcome, require_other_than, write_copy};
use crate::lms::{Gradebook, Roster};
use crate::terminal::{list, say};
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;

pub struct Filled {
    book: Gradebook,
    columns: Vec<String>,
    replaced: Vec<String>,
}

/// `None` for a roster that is only a list of people.
pub fn all(
    parts: &[Part],
    roster: &Roster,
    (file, out): (&Path, &Path),
    to_do: &mut Vec<[String; 3]>,
) -> Result<Option<Filled>> {
    require_other_than(out, file)?;
    let mut book = roster.book.clone();
    ensure!(
        book.worksheet().is_none() || parts.len() == 1,
        "{} is one assignment's worksheet. For a term, use Grades, then Export, in Moodle",
        file.display()
    );
    let is_named = parts.iter().any(|part| part.store.rules.column.is_some());
    if book.grade_columns().is_empty() && !is_named {
        return Ok(None);
    }
    let (mut columns, mut replaced, mut taken) = (Vec::new(), Vec::new(), BTreeMap::new());
    for part in parts {
        let (rules, lesson) = (&part.store.rules, part.lesson.key());
        let how = "`column` in the scheme";
        let at = match book.grade_column(rules.column.as_deref(), &part.lesson.title, how) {
            Ok(at) => at,
            Err(why) => {
                to_do.push([
                    lesson,
                    "everyone".into(),
                    format!("not in the LMS's file: {why}"),
                ]);
                continue;
            }
        };
        let heading = book.header[at].trim().to_string();
        if let Some(other) = taken.insert(at, lesson.clone()) {
            bail!(
                "lessons `{other}` and `{lesson}` would both fill `{heading}`. Give each its {how}"
            );
        }
        let (column, mut count) = (Column::of(&book, at, None, Some(rules.out_of))?, 0);
        for (&person, entry) in &part.marks.entries {
            let (grade, name) = (grade_of(entry), &entry.name);
            let is_listed = grade.is_err();
            match column.fill(&mut book, person, grade, &entry.comment) {
                Outcome::Filled(changes) => {
                    count += 1;
                    replaced.extend(changes.iter().map(|one| format!("{lesson}, {name}: {one}")));
                }
                Outcome::Left(_) if is_listed => {}
                Outcome::Left(why) => to_do.push([
                    lesson.clone(),
                    name.clone(),
                    format!("not in the LMS's file: {why}"),
                ]),
            }
        }
        columns.push(format!(
            "{count} in `{heading}`, out of {}",
            column.full_marks
        ));
    }
    Ok(Some(Filled {
        book,
        columns,
        replaced,
    }))
}

impl Filled {
    pub fn write(self, out: &Path) -> Result<()> {
        let path = write_copy(out, &self.book)?;
        say(&format!(
            "Import {} into the LMS, and read its preview.",
            path.display()
        ));
        list("Grades in it:", &self.columns);
        list("Grades that replace an earlier one:", &self.replaced);
        Ok(())
    }
}
