//! Puts a lesson's marks in the LMS's gradebook. `classroom export --gradebook` fills one column, and
//! `classroom gradebook` fills one for each lesson. Both do it through [`FilledColumn::new`].

use crate::identity::Roster;
use crate::lms::column::{Column, Grade};
use crate::lms::{Gradebook, import_file};
use crate::marks::{Basis, Entry, MarkSheet, Marking, Verdict};
use crate::sheet;
use crate::store::Store;
use crate::terminal::{count_repeats, list, say};
use anyhow::{Context, Result};
use grader::course::Lesson;
use std::path::{Path, PathBuf};

/// One column, with a grade for everyone who can have one.
pub struct FilledColumn<'a> {
    column: Column,
    /// A line for each grade or comment in the LMS that an import would replace.
    replaced: Vec<String>,
    /// The people who have a mark that the LMS's file can't take, each with the reason.
    pub refused: Vec<(&'a Entry, String)>,
}

impl<'a> FilledColumn<'a> {
    pub fn new(book: &Gradebook, mut column: Column, marks: &'a MarkSheet) -> FilledColumn<'a> {
        let mut replaced = Vec::new();
        let mut refused = Vec::new();
        for (&person, entry) in &marks.entries {
            let mark = &entry.mark;
            let grade = match mark.verdict {
                Verdict::Waiting(_) => continue,
                Verdict::Excused => Grade::Excused,
                Verdict::Points(_) if mark.is_for_no_work() => Grade::NoWork,
                Verdict::Points(points) => Grade::Share(points / mark.out_of),
            };
            let in_moodle = marks.in_moodle.get(&person).copied();
            match column.fill(book, person, grade, &entry.comment, in_moodle) {
                Ok(changes) => {
                    let about = |change| format!("{}, {}: {change}", column.lesson, entry.name);
                    replaced.extend(changes.iter().map(about));
                }
                Err(why) => refused.push((entry, why)),
            }
        }
        FilledColumn {
            column,
            replaced,
            refused,
        }
    }
}

/// Writes the files to import, and says what they will change.
pub fn write_for_lms(folder: &Path, book: &Gradebook, filled: &[FilledColumn]) -> Result<()> {
    let columns: Vec<&Column> = filled.iter().map(|one| &one.column).collect();
    let paths = import_file::write_all(folder, book, &columns)?;
    let paths: Vec<String> = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    match &paths[..] {
        [] => {}
        _ if columns.iter().all(|column| column.count() == 0) => {
            say("There is nothing to import yet, because no student has a grade for the LMS.");
            return Ok(());
        }
        [only] => say(&format!(
            "Import {only} into the LMS, and read its preview."
        )),
        _ => list(
            "Some students have a mark for only some lessons, and a blank would erase a grade. \
             So import each of these, and read its preview:",
            &paths,
        ),
    }
    let summary = |column: &&Column| {
        let count = column.count();
        format!(
            "{count} for the column `{}`, whose full marks are {}",
            column.heading, column.full_marks
        )
    };
    let summaries: Vec<String> = columns.iter().map(summary).collect();
    list("Grades to import:", &summaries);
    let replaced: Vec<String> = filled.iter().flat_map(|one| one.replaced.clone()).collect();
    list(
        "Importing will replace these grades or comments in the LMS:",
        &replaced,
    );
    Ok(())
}

/// The options of `export --gradebook`.
pub struct GradebookOptions {
    pub gradebook: PathBuf,
    pub column: Option<String>,
    pub points: Option<f64>,
    pub basis: Basis,
}

impl GradebookOptions {
    /// Says which figure is which, if `--grade` makes the LMS's grade differ from the mark.
    fn explain_basis(&self, is_in_scheme: bool) -> Option<String> {
        let rubric_total = "the rubric's total";
        let grade = match self.basis {
            Basis::Checks => {
                "the share of all checks that passed, including those that the starter already passes"
            }
            Basis::Rubric if is_in_scheme => rubric_total,
            _ => return None,
        };
        let mark = if is_in_scheme {
            "the scheme's mark"
        } else {
            rubric_total
        };
        Some(format!(
            "Each grade for the LMS is {grade}. The column `mark` of scores.csv is a different figure: it is {mark}."
        ))
    }

    pub(super) fn write(&self, folder: &Path, store: &Store, lesson: &Lesson) -> Result<()> {
        import_file::require_other_than(folder, &self.gradebook)?;
        let rules = &store.rules;
        let class = store.listings()?;
        let mut marking =
            Marking::read_with_roster(store, &class, Roster::read(&self.gradebook)?.into())?;
        marking.basis = self.basis;
        let book = &marking.roster.book;
        let choose_column = || {
            let wanted = self.column.as_deref().or(rules.column.as_deref());
            let index = book.grade_column(wanted, &lesson.title, "--column")?;
            Column::of(book, index, rules, self.points, marking.lms_out_of(store))
        };
        let column = choose_column()
            .with_context(|| format!("cannot fill in {}", self.gradebook.display()))?;
        let mut marks = marking.sheet(store, &class)?;
        marks
            .notices
            .extend(column.doubt().map(|why| ("everyone".into(), why)));
        let filled = FilledColumn::new(book, column, &marks);

        let waiting = marks.entries.values();
        let waiting = waiting.filter_map(|entry| Some((entry, entry.to_do.clone()?)));
        let mut absent = Vec::new();
        let mut left = Vec::new();
        for (entry, why) in waiting.chain(filled.refused.iter().cloned()) {
            match entry.work {
                None => absent.push((entry.name.clone(), why)),
                Some(_) => left.push((entry.name.clone(), why)),
            }
        }
        // Each list has a name for the `list` column of not-filled.csv, and a heading for the terminal.
        let lists = [
            (
                "Submitted, and unmatched",
                "These submissions count for no row of the gradebook:",
                &marks.unmatched,
            ),
            (
                "In the gradebook, and unmatched",
                "These students are in the gradebook, and no submission counts for them:",
                &absent,
            ),
            (
                "Left as they were",
                "These students sent work, and are left out of the file to import:",
                &left,
            ),
            (
                "To look at",
                "These notes change no grade, but please look into them:",
                &marks.notices,
            ),
        ];
        let mut rows = Vec::new();
        for (list_name, _, people) in lists {
            for (name, why) in people {
                rows.push(vec![name.clone(), list_name.into(), why.clone()]);
            }
        }
        let header = ["name", "list", "reason"];
        sheet::write_table(&folder.join("not-filled.csv"), &header, rows)?;
        if let Some(explanation) = self.explain_basis(rules.is_in_scheme) {
            say(&explanation);
        }
        write_for_lms(folder, book, &[filled])?;
        for (_, heading, people) in lists {
            list(
                heading,
                &count_repeats(people.iter().map(|(name, why)| (name, why))),
            );
        }
        if lists.iter().any(|(_, _, people)| !people.is_empty()) {
            say("\nnot-filled.csv has these lists in full, with every name.");
        }
        Ok(())
    }
}
