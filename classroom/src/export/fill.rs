//! Writes a copy of the gradebook with one column filled in, and lists whatever it left alone.

use super::cells::{is_number, number, plain};
use super::gradebook::Gradebook;
use super::matching::pair;
use crate::sheet;
use crate::standing::Flag;
use crate::store::{Row, Store};
use crate::terminal::{list, say};
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum Basis {
    #[default]
    Rubric,
    Checks,
}

pub struct Filling {
    pub gradebook: PathBuf,
    pub column: Option<String>,
    pub points: Option<f64>,
    pub basis: Basis,
}

const OUTPUT: &str = "gradebook-filled.csv";

impl Filling {
    pub(super) fn write(&self, folder: &Path, store: &Store, lesson: &Lesson) -> Result<()> {
        let output = folder.join(OUTPUT);
        ensure!(
            output.canonicalize().ok().is_none_or(|output| self
                .gradebook
                .canonicalize()
                .is_ok_and(|given| given != output)),
            "{OUTPUT} is what export writes. Give --gradebook a fresh export from your LMS"
        );
        let about_book = || format!("cannot fill in {}", self.gradebook.display());
        let mut book = Gradebook::read(&self.gradebook).with_context(about_book)?;
        let column = book
            .grade_column(self.column.as_deref(), &lesson.title)
            .with_context(about_book)?;
        let (full_marks, decimal_mark) = self.full_marks(&book, column).with_context(about_book)?;
        let comments = book.worksheet().and_then(|sheet| sheet.comments);

        let class = store.listings()?;
        let pairs = pair(
            &book,
            &class
                .iter()
                .map(|listing| &listing.student)
                .collect::<Vec<_>>(),
        );
        let (mut unmatched, mut left, mut replaced, mut filled) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        let mut has_submission = vec![false; book.rows.len()];
        for (listing, paired) in class.iter().zip(pairs) {
            let name = &listing.student.name;
            let Ok(places) = paired.inspect_err(|why| unmatched.push((name.clone(), *why))) else {
                continue;
            };
            let (row, is_group) = (store.row(&listing.id)?, places.len() > 1);
            for at in places {
                has_submission[at] = true;
                let name = match is_group {
                    true => format!("{name} ({})", book.known_as(&book.rows[at])),
                    false => name.clone(),
                };
                let share = is_open(&book, at, column).and_then(|()| self.share(&row));
                let Ok(share) = share.inspect_err(|why| left.push((name.clone(), *why))) else {
                    continue;
                };
                let cells = &mut book.rows[at];
                let grade = format!("{:.2}", share * full_marks).replace('.', decimal_mark);
                let before = cells[column].trim();
                if is_number(before) && number(before) != number(&grade) {
                    replaced.push(format!("{name}: {before} is now {grade}"));
                }
                cells[column] = grade;
                filled += 1;
                if let Some(comments) = comments.filter(|_| !row.comment.trim().is_empty()) {
                    let comment = as_html(row.comment.trim());
                    let before = std::mem::replace(&mut cells[comments], comment);
                    if !before.trim().is_empty() && before != cells[comments] {
                        replaced.push(format!("{name}: a new comment replaces `{before}`"));
                    }
                }
            }
        }
        let absent = book
            .rows
            .iter()
            .zip(has_submission)
            .filter(|(row, found)| !found && book.is_person(row));
        let absent: Vec<_> = absent
            .map(|(row, _)| (book.known_as(row), "no submission fits"))
            .collect();

        sheet::write_verbatim(
            &output,
            [&book.header]
                .into_iter()
                .chain(&book.rows)
                .cloned()
                .map(Ok),
        )?;
        say(&format!(
            "Wrote {}: {filled} grades in `{}`, out of {full_marks}.",
            output.display(),
            book.header[column].trim()
        ));
        list("Grades that replace an earlier one:", &replaced);
        let lists = [
            ("Submitted, and unmatched", unmatched),
            ("In the gradebook, and unmatched", absent),
            ("Left as they were", left),
        ];
        let mut not_filled = vec![["name", "list", "reason"].map(String::from).to_vec()];
        for (heading, people) in lists {
            list(
                &format!("{heading}:"),
                &people
                    .iter()
                    .map(|(name, why)| format!("{name}: {why}"))
                    .collect::<Vec<_>>(),
            );
            not_filled.extend(
                people
                    .into_iter()
                    .map(|(name, why)| vec![name, heading.into(), why.into()]),
            );
        }
        sheet::write(
            &folder.join("not-filled.csv"),
            not_filled.into_iter().map(Ok),
        )
    }

    /// Of full marks. No grade is ever a 0 for want of one.
    fn share(&self, row: &Row) -> Result<f64, &'static str> {
        match (self.basis, &row.outcome.report) {
            (Basis::Checks, _) if row.has(Flag::WorkedExample) => {
                Err("marked as the worked example")
            }
            (Basis::Checks, Some(report)) => Ok(report.passed as f64 / report.total as f64),
            (Basis::Checks, None) => Err(row.outcome.standing.label()),
            (Basis::Rubric, _) if row.has(Flag::ScoredEarlierWork) => {
                Err("the scores are for earlier work")
            }
            (Basis::Rubric, _) => Ok(f64::from(row.total().ok_or("not fully scored")?)
                / f64::from(row.rubric.most_points())),
        }
    }

    /// With the decimal mark that the file uses.
    fn full_marks(&self, book: &Gradebook, column: usize) -> Result<(f64, &'static str)> {
        let written = book.full_marks(column).unwrap_or("");
        let points = self
            .points
            .or(number(written))
            .filter(|points| points.is_finite() && *points > 0.0);
        let points = points
            .context("it doesn't say plainly what full marks are. Give them, as in --points 10")?;
        if let Some(maximum) = book.worksheet().and(number(written)) {
            ensure!(
                points <= maximum,
                "its maximum is {written}, and Moodle skips a grade above that. Leave out --points"
            );
        }
        let has_decimal_comma = written.contains(',') && number(written).is_some();
        Ok((points, if has_decimal_comma { "," } else { "." }))
    }
}

/// Moodle reads a comment as HTML, so one that would mean something else there is escaped.
fn as_html(comment: &str) -> String {
    if !comment.contains(['<', '&', '\n']) {
        return comment.into();
    }
    let escaped = maud::html! { p { (comment) } };
    escaped.into_string().replace('\n', "<br>")
}

/// Or else why the LMS would not take a number in this cell, or would lose something by it.
fn is_open(book: &Gradebook, at: usize, column: usize) -> Result<(), &'static str> {
    let row = &book.rows[at];
    let lock = book.worksheet().and_then(|sheet| sheet.can_be_changed);
    match plain(&row[column]).as_str() {
        _ if lock.is_some_and(|lock| plain(&row[lock]) == "no") => {
            Err("Moodle has locked the grade")
        }
        "ex" => Err("excused in the gradebook"),
        "n/a" => Err("Canvas has N/A: not assigned to them, or anonymous and not yet posted"),
        cell if ["", "-"].contains(&cell) || is_number(cell) => Ok(()),
        _ => Err("the gradebook has a grade that is not a number"),
    }
}
