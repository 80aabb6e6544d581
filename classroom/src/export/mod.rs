//! `classroom export`, which writes what leaves the lecturer's machine for one lesson.
//!
//! `feedback` makes the page that each student gets, `history` lists who changed what, and
//! `gradebook` fills in the LMS's file. The term's `classroom gradebook` uses the same three.
//! `gradescope` is separate: it packs an autograder, and writes that autograder's results.

pub mod feedback;
mod gradebook;
pub mod gradescope;
pub mod history;

pub use gradebook::{FilledColumn, GradebookOptions, write_for_lms};

use crate::marks::{Basis, Marking, PersonalOverrides, Verdict};
use crate::sheet;
use crate::store::Store;
use crate::terminal::say;
use anyhow::Result;
use grader::Kit;
use maud::html;
use std::path::Path;

pub fn run(folder: &Path, gradebook: Option<&GradebookOptions>) -> Result<()> {
    let kit = Kit::find()?;
    let store = Store::open(&kit, folder)?;
    let lesson = kit.course.lesson(&store.lesson()?)?;
    let marking = Marking::read(&store, &store.listings()?)?;
    let personal = PersonalOverrides::read(&store, &marking.roster)?;
    let pages = folder.join("feedback");
    let scores = folder.join("scores.csv");
    let is_under_scheme = store.rules.is_in_scheme;
    let is_by_checks = gradebook.is_some_and(|options| options.basis == Basis::Checks);
    let mut unfinished = 0;
    let rendered = store.rows()?.map(|row| {
        let row = row?;
        let mark = marking.shared_mark(&store, &row, &personal);
        let name = &row.student.name;
        unfinished += usize::from(matches!(mark.verdict, Verdict::Waiting(_)));
        let body = html! {
            @if is_by_checks { (feedback::grade_from_checks(&row, &mark)) }
            (feedback::work_sections(&row, lesson, &mark, is_under_scheme))
        };
        Ok((
            feedback::file_name(name, row.student.lms_id(), &row.id),
            feedback::student_page(&lesson.title, name, row.outcome.evidence.synthetic, body),
        ))
    });
    let students = feedback::write_all(&pages, rendered)?;
    let mut header = sheet::result_columns(lesson);
    let dimensions = &store.rules.rubric.dimensions;
    header.extend(dimensions.iter().map(|one| format!("rubric_{}", one.id)));
    let further = [
        "rubric_total",
        "rubric_out_of",
        "comment",
        "mark",
        "mark_out_of",
        "mark_notes",
    ];
    header.extend(further.map(String::from));
    let rows = store.rows()?.map(|row| {
        let row = row?;
        let mark = marking.shared_mark(&store, &row, &personal);
        let mut cells = sheet::results(&row, lesson);
        let points = row
            .scores
            .iter()
            .copied()
            .chain([row.total(), Some(row.rubric.max_points())]);
        cells.extend(points.map(sheet::blank_if_unknown));
        let notes = mark.remarks().collect::<Vec<_>>().join(". ");
        cells.extend([row.comment, mark.cell(), mark.out_of.to_string(), notes]);
        Ok(cells)
    });
    sheet::write(&scores, [Ok(header)].into_iter().chain(rows))?;
    sheet::write_table(
        &folder.join("history.csv"),
        &history::HEADER,
        history::rows(&store, &marking.roster)?,
    )?;
    say(&format!(
        "Wrote scores.csv, history.csv and {students} pages of feedback in {}.",
        folder.display()
    ));
    if unfinished > 0 && is_under_scheme {
        say(&format!(
            "{unfinished} of the students have no mark yet. The column `mark_notes` of scores.csv says why."
        ));
    } else if unfinished > 0 && !is_by_checks {
        say(&format!(
            "{unfinished} of the students have no mark yet, and the column `mark_notes` of scores.csv says why. A mark needs a score for all {} dimensions, which you give with `classroom score {}`.",
            dimensions.len(),
            folder.display()
        ));
    }
    match gradebook {
        Some(options) => options.write(folder, &store, lesson),
        None => Ok(()),
    }
}
