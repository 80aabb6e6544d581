//! The lesson's `times`: which work each row is about. No row goes unused without a word.

use crate::identity::{Owners, Roster, RosterMatcher};
use crate::lms::Gradebook;
use crate::lms::cells::{number, plain};
use crate::lms::column::GradeInMoodle;
use crate::scheme::time::{Period, Reader};
use crate::store::{Listing, Store};
use anyhow::{Context, Result};
use jiff::Timestamp;
use std::collections::{BTreeSet, HashMap};

/// Moodle's heading, and one for a sheet of your own.
const SUBMITTED: [&str; 2] = ["last modified (submission)", "submitted at"];
/// A student's own deadline. Moodle adds this column once anyone has an override.
const DUE: &str = "due date";
/// Moodle's status is a list of phrases with ` - ` between them, and this starts one.
const EXTENSION: &str = "extension granted until:";

#[derive(Default)]
pub struct Times {
    /// By the id of the work.
    pub of_work: HashMap<String, Submitted>,
    /// The deadlines that the LMS gave to people.
    pub deadlines: Vec<(usize, Timestamp)>,
    /// People who have a time, and no work.
    pub without_work: BTreeSet<usize>,
    /// The names in rows that fit nobody.
    pub strangers: Vec<String>,
    /// The assignment's maximum grade, if the file is Moodle's worksheet.
    pub maximum: Option<f64>,
    /// By person, likewise. The worksheet is often newer than the roster, which has no locks.
    pub grades: HashMap<usize, GradeInMoodle>,
}

/// What the LMS says of one piece of work.
#[derive(Default)]
pub struct Submitted {
    /// One for each row that is about it.
    pub times: BTreeSet<Period>,
    pub is_draft: bool,
    /// Moodle has it as submitted, and doesn't call it late.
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
        Gradebook::read(path)
            .and_then(|book| Times::of(Roster::of(book), store, class, matcher, owners))
            .with_context(|| format!("cannot read the scheme's `times`, {}", path.display()))
    }

    fn of(
        file: Roster,
        store: &Store,
        class: &[Listing],
        matcher: &RosterMatcher,
        owners: &Owners,
    ) -> Result<Times> {
        let rows = cells(&file.book)?;
        let texts = rows
            .iter()
            .flat_map(|row| row.submitted.iter().chain(&row.deadlines));
        let texts: Vec<&str> = texts.map(String::as_str).collect();
        let reader = Reader::new(store.scheme.zone(), store.scheme.date_order, &texts)?;
        let mut by_row: HashMap<usize, Vec<&String>> = HashMap::new();
        for one in class {
            for row in file.match_student(&one.student).into_iter().flatten() {
                by_row.entry(row).or_default().push(&one.id);
            }
        }
        let mut times = Times::default();
        if let Some(sheet) = file.book.worksheet() {
            times.maximum = file.book.full_marks(sheet.grade).and_then(number);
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
            let mut works = by_row.remove(&row).unwrap_or_default();
            let senders = works.iter().flat_map(|work| owners.senders(work));
            let mut people: BTreeSet<usize> = senders.collect();
            // A download may call someone by their login, and this file by their name.
            if works.is_empty() {
                people = matcher.people_in_row(&file, row).unwrap_or_default();
                works = owners.work_of(&people);
            }
            if let Some(grade) = grade {
                times.grades.extend(people.iter().map(|&one| (one, grade)));
            }
            for text in &cells.deadlines {
                let due = read(text)?.latest;
                times.deadlines.extend(people.iter().map(|&one| (one, due)));
            }
            let Some(text) = &cells.submitted else {
                continue;
            };
            let period = read(text)?;
            if works.is_empty() && people.is_empty() {
                times.strangers.push(name.clone());
            } else if works.is_empty() {
                times.without_work.extend(people);
            }
            for work in works {
                let submitted = times.of_work.entry(work.clone()).or_default();
                submitted.times.insert(period);
                submitted.is_draft = cells.status.starts_with("draft");
                submitted.is_on_time_in_moodle = cells.status.starts_with("submitted for grading")
                    && !cells.status.contains(" late");
            }
        }
        Ok(times)
    }
}

/// `None` unless the file is a worksheet, and this row's grade is given or locked.
fn grade_in(book: &Gradebook, row: usize) -> Option<GradeInMoodle> {
    let points = number(book.rows[row][book.worksheet()?.grade].trim());
    let is_locked = book.is_locked(row);
    (points.is_some() || is_locked).then_some(GradeInMoodle { points, is_locked })
}

fn cells(book: &Gradebook) -> Result<Vec<Cells>> {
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
        let time_in = |at: usize| {
            let is_blank = ["", "-", "n/a", "na", "null"].contains(&plain(&row[at]).as_str());
            (!is_blank).then(|| row[at].trim().to_string())
        };
        let status = status.map(|at| plain(&row[at])).unwrap_or_default();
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
