//! Reads a lesson's times file, which says when each student handed in, and matches its rows to the
//! submissions. A row that matches nothing is reported, and never ignored.

use crate::identity::{Owners, Roster, RosterMatcher};
use crate::lms::Gradebook;
use crate::lms::cells::{number, plain};
use crate::lms::column::GradeInMoodle;
use crate::scheme::time::{Period, Reader};
use crate::store::{Listing, Store};
use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};

/// The heading of the column of times, in Moodle's worksheet and in a file that a lecturer writes.
const SUBMITTED: [&str; 2] = ["last modified (submission)", "submitted at"];
/// The heading of a student's own deadline. Moodle adds this column once anyone has one.
const DUE: &str = "due date";
/// Moodle's status is a list of phrases with ` - ` between them, and one may start with this.
const EXTENSION: &str = "extension granted until:";

#[derive(Default)]
pub struct Times {
    /// What the file says about each submission, by the id of the submission's row.
    pub by_submission: HashMap<String, LmsRecord>,
    /// The deadlines that the LMS gave to individual people.
    pub deadlines: Vec<(usize, Timestamp)>,
    /// The people who have a time in the file, but no submission.
    pub without_work: BTreeSet<usize>,
    /// The names in the rows that fit nobody.
    pub unmatched_names: Vec<String>,
    /// The assignment's maximum grade, if the file is Moodle's worksheet.
    pub maximum_grade: Option<f64>,
    /// Each person's grade, if the file is Moodle's worksheet. The worksheet is often newer than the
    /// roster, and only the worksheet shows which grades are locked.
    pub grades: HashMap<usize, GradeInMoodle>,
}

/// What the LMS says about one submission.
#[derive(Default)]
pub struct LmsRecord {
    /// The time in each row that is about the submission.
    pub times: BTreeSet<Period>,
    pub is_draft: bool,
    /// Whether Moodle has it as submitted, and doesn't call it late.
    pub is_on_time_in_moodle: bool,
}

/// The cells of one row. A time that the row doesn't have is `None`.
struct Cells {
    submitted: Option<String>,
    deadlines: Vec<String>,
    status: String,
}

impl Times {
    pub fn read(
        store: &Store,
        class: &[Listing],
        matcher: &RosterMatcher,
        owners: &Owners,
    ) -> Result<Times> {
        let Some(path) = &store.rules.times else {
            return Ok(Times::default());
        };
        ensure!(
            path.exists(),
            "the times file {} is missing. Save the lesson's hand-in times there, as docs/lms.md describes, \
             or correct or remove `times` in the scheme",
            path.display()
        );
        Gradebook::read(path)
            .and_then(|book| Times::from_file(Roster::of(book), store, class, matcher, owners))
            .with_context(|| format!("cannot read the times file {}", path.display()))
    }

    fn from_file(
        file: Roster,
        store: &Store,
        class: &[Listing],
        matcher: &RosterMatcher,
        owners: &Owners,
    ) -> Result<Times> {
        let rows = read_cells(&file.book)?;
        let texts: Vec<&str> = rows
            .iter()
            .flat_map(|row| row.submitted.iter().chain(&row.deadlines))
            .map(String::as_str)
            .collect();
        let reader = Reader::new(store.scheme.zone(), store.scheme.date_order, &texts)?;
        let mut submissions_by_row: HashMap<usize, Vec<&String>> = HashMap::new();
        for listing in class {
            for row in file.match_student(&listing.student).into_iter().flatten() {
                submissions_by_row.entry(row).or_default().push(&listing.id);
            }
        }
        let mut times = Times::default();
        if let Some(sheet) = file.book.worksheet() {
            times.maximum_grade = file.book.full_marks(sheet.grade).and_then(number);
        }
        for (row, cells) in rows.iter().enumerate() {
            let grade = grade_in(&file.book, row);
            if cells.submitted.is_none() && cells.deadlines.is_empty() && grade.is_none() {
                continue;
            }
            let name = file.name(row);
            let read = |text| {
                reader
                    .read(text)
                    .with_context(|| format!("in the row of `{name}`"))
            };
            let mut submissions = submissions_by_row.remove(&row).unwrap_or_default();
            let senders = submissions.iter().flat_map(|row_id| owners.senders(row_id));
            let mut people: BTreeSet<usize> = senders.collect();
            // The download may call a student by their login while this file uses their name. The
            // roster has both.
            if submissions.is_empty() {
                people = matcher.people_in_row(&file, row).unwrap_or_default();
                submissions = owners.work_of(&people);
            }
            if let Some(grade) = grade {
                times
                    .grades
                    .extend(people.iter().map(|&person| (person, grade)));
            }
            for text in &cells.deadlines {
                let due = read(text)?.latest;
                times
                    .deadlines
                    .extend(people.iter().map(|&person| (person, due)));
            }
            let Some(text) = &cells.submitted else {
                continue;
            };
            let period = read(text)?;
            if submissions.is_empty() && people.is_empty() {
                times.unmatched_names.push(name.clone());
            } else if submissions.is_empty() {
                times.without_work.extend(people);
            }
            for row_id in submissions {
                let record = times.by_submission.entry(row_id.clone()).or_default();
                record.times.insert(period);
                record.is_draft = cells.status.starts_with("draft");
                record.is_on_time_in_moodle = cells.status.starts_with("submitted for grading")
                    && !cells.status.contains(" late");
            }
        }
        Ok(times)
    }
}

/// Returns `None` unless the file is Moodle's worksheet, and this row's grade is given or locked.
fn grade_in(book: &Gradebook, row: usize) -> Option<GradeInMoodle> {
    let points = number(book.rows[row][book.worksheet()?.grade].trim());
    let is_locked = book.is_locked(row);
    (points.is_some() || is_locked).then_some(GradeInMoodle { points, is_locked })
}

fn read_cells(book: &Gradebook) -> Result<Vec<Cells>> {
    let submitted = SUBMITTED.iter().find_map(|name| book.column(name));
    let submitted = submitted.with_context(|| {
        format!(
            "it has no column `{}`. Download Moodle's worksheet in English, or add that column",
            SUBMITTED.join("` or `")
        )
    })?;
    let due = book.column(DUE);
    let status = book.column("status");
    let cells_of = |row: &Vec<String>| {
        let time_in = |column: usize| {
            let is_blank = ["", "-", "n/a", "na", "null"].contains(&plain(&row[column]).as_str());
            (!is_blank).then(|| row[column].trim().to_string())
        };
        let status = status.map(|column| plain(&row[column])).unwrap_or_default();
        let mut phrases = status.trim_end_matches(" -").split(" - ");
        let extension = phrases.find_map(|phrase| Some(phrase.split_once(EXTENSION)?.1.into()));
        Cells {
            submitted: time_in(submitted),
            deadlines: due.and_then(time_in).into_iter().chain(extension).collect(),
            status,
        }
    };
    Ok(book.rows.iter().map(cells_of).collect())
}
