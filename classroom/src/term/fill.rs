//! Finds each lesson's column in the LMS's file.

use super::to_do::ToDo;
use super::total::Part;
use crate::export::FilledColumn;
use crate::lms::Gradebook;
use crate::lms::column::Column;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;

const HOW_TO_CHOOSE: &str = "`column` in the scheme";

/// There are no columns if the roster is only a list of people.
pub fn columns<'a>(
    parts: &'a [Part],
    book: &Gradebook,
    file: &Path,
    to_do: &mut ToDo,
) -> Result<Vec<FilledColumn<'a>>> {
    ensure!(
        book.worksheet().is_none() || parts.len() == 1,
        "{} is one assignment's worksheet. For a term, use Grades, then Export, in Moodle",
        file.display()
    );
    let mut columns = Vec::new();
    let is_named = parts.iter().any(|part| part.store.rules.column.is_some());
    if book.grade_columns().is_empty() && !is_named {
        return Ok(columns);
    }
    let mut taken = BTreeMap::new();
    for part in parts {
        let rules = &part.store.rules;
        let lesson = &rules.lesson;
        let found = book.grade_column(rules.column.as_deref(), &part.lesson.title, HOW_TO_CHOOSE);
        let at = match found {
            Ok(at) => at,
            Err(why) => {
                to_do.add(lesson, "everyone", &format!("not in the LMS's file: {why}"));
                continue;
            }
        };
        let column = Column::of(book, at, rules, None, part.lms_out_of)?;
        let heading = &column.heading;
        if let Some(other) = taken.insert(at, lesson) {
            bail!(
                "lessons `{other}` and `{lesson}` would both fill `{heading}`. Give each its {HOW_TO_CHOOSE}"
            );
        }
        if let Some(why) = column.doubt() {
            to_do.add(lesson, "everyone", &why);
        }
        let filled = FilledColumn::new(book, column, &part.marks);
        for (entry, why) in &filled.refused {
            to_do.add(
                lesson,
                &entry.name,
                &format!("not in the LMS's file: {why}"),
            );
        }
        columns.push(filled);
    }
    Ok(columns)
}
