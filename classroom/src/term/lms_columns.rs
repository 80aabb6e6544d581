//! Finds each lesson's column in the LMS's gradebook, and fills it with that lesson's marks.

use super::to_do::ToDo;
use super::total::MarkedLesson;
use crate::export::FilledColumn;
use crate::lms::Gradebook;
use crate::lms::column::Column;
use anyhow::{Result, bail, ensure};
use std::collections::BTreeMap;
use std::path::Path;

const HOW_TO_CHOOSE: &str = "`column` in the scheme";

/// Adds a line to `to_do` for each mark that can't be filled in. This returns no columns if the
/// roster, which was read from `file`, is only a list of people.
pub fn fill<'a>(
    lessons: &'a [MarkedLesson],
    book: &Gradebook,
    file: &Path,
    to_do: &mut ToDo,
) -> Result<Vec<FilledColumn<'a>>> {
    ensure!(
        book.worksheet().is_none() || lessons.len() == 1,
        "{} is one assignment's worksheet, and a term needs the whole gradebook. In Moodle, choose Grades and then Export",
        file.display()
    );
    let mut columns = Vec::new();
    let scheme_names_a_column = lessons
        .iter()
        .any(|lesson| lesson.store.rules.column.is_some());
    if book.grade_columns().is_empty() && !scheme_names_a_column {
        return Ok(columns);
    }
    let mut lesson_by_column = BTreeMap::new();
    for marked in lessons {
        let rules = &marked.store.rules;
        let id = &rules.lesson;
        let title = marked.title();
        let index = match book.grade_column(rules.column.as_deref(), title, HOW_TO_CHOOSE) {
            Ok(index) => index,
            Err(why) => {
                let line = format!(
                    "This {} is left out of the file for the LMS: {why}.",
                    rules.noun()
                );
                to_do.add(id, "everyone", &line);
                continue;
            }
        };
        let column = Column::of(
            book,
            index,
            rules,
            None,
            marked.marking.lms_out_of(marked.store),
        )?;
        if let Some(other) = lesson_by_column.insert(index, id) {
            bail!(
                "lessons `{other}` and `{id}` would both fill the column `{}`. Give each its own {HOW_TO_CHOOSE}",
                column.heading
            );
        }
        if let Some(why) = column.doubt() {
            to_do.add(id, "everyone", &format!("Check the scale: {why}."));
        }
        let filled = FilledColumn::new(book, column, &marked.marks);
        for (entry, why) in &filled.refused {
            let line = format!("This mark is left out of the file for the LMS: {why}.");
            to_do.add(id, &entry.name, &line);
        }
        columns.push(filled);
    }
    Ok(columns)
}
