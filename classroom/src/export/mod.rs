//! `classroom export`, which writes what leaves the lecturer's machine for one lesson.
//!
//! `feedback` makes the page that each student gets, `uploads` packs those pages for the LMS,
//! `history` lists who changed what, and `gradebook` fills in the LMS's file. The term's
//! `classroom gradebook` uses the same four.
//! `gradescope` is separate: it packs an autograder, and writes that autograder's results.

pub mod feedback;
mod gradebook;
pub mod gradescope;
pub mod history;
mod uploads;

pub use gradebook::{FilledColumn, GradebookOptions, write_for_lms};
pub use uploads::Uploads;

use crate::identity::{Readers, Roster, distinct_names};
use crate::marks::{Basis, Marking, PersonalOverrides, Verdict};
use crate::sheet;
use crate::store::{Listing, Store};
use crate::terminal::say;
use anyhow::Result;
use grader::Kit;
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
    let uploads = Uploads::start(folder)?;
    let rendered = store.rows()?.map(|row| {
        let row = row?;
        let mark = marking.shared_mark(&store, &row, &personal);
        let name = &row.student.name;
        let group = marking.group_name(&store, &row.id);
        let is_waiting = matches!(mark.verdict, Verdict::Waiting(_));
        unfinished += usize::from(is_waiting && !marking.roster.is_test_student(&row.student));
        Ok((
            feedback::file_name(name, row.student.lms_id(), &row.id),
            feedback::submission_page(&row, group, lesson, &mark, is_under_scheme, is_by_checks),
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
    let mut roster = None;
    if let Some(options) = gradebook {
        options.write(folder, &store, lesson)?;
        roster = Some(Roster::read(&options.gradebook)?);
    }
    write_zip(uploads, &store, &marking, roster.as_ref(), &pages)
}

/// Packs the pages that are in the folder `pages`. `gradebook` is the file that the command was given.
fn write_zip(
    mut uploads: Uploads,
    store: &Store,
    marking: &Marking,
    gradebook: Option<&Roster>,
    pages: &Path,
) -> Result<()> {
    let file_name = |Listing { id, student, .. }: &Listing| {
        feedback::file_name(&student.name, student.lms_id(), id)
    };
    let read_page =
        |listing: &Listing, _| Ok(std::fs::read_to_string(pages.join(file_name(listing)))?);
    let deliveries = uploads
        .write_zip(store, marking, gradebook, read_page)?
        .unwrap_or_default();
    let class = store.listings()?;
    let names = distinct_names(&class, &marking.roster);
    let lesson = &store.rules.lesson;
    for listing in &class {
        match deliveries.get(&listing.id) {
            Some(Err(reason)) => {
                uploads.leave_out(lesson, &names[&listing.id], &file_name(listing), reason)
            }
            Some(Ok(Readers::Senders)) => {
                let senders = marking.owners.senders(&listing.id);
                let mut partners = marking.owners.people(&listing.id);
                partners.retain(|person| !senders.contains(person));
                for person in partners {
                    let name = marking.roster.distinct_name(person);
                    let reason = "Another member of their group handed the work in. The page reaches \
                        them only if the assignment is for groups in the LMS too.";
                    uploads.leave_out(lesson, &name, &file_name(listing), reason);
                }
            }
            _ => {}
        }
    }
    uploads.finish()
}
