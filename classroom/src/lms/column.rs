//! Turns marks into the cells of one gradebook column, and says why it left any cell alone.

use super::cells::{is_number, number, plain};
use super::gradebook::{Gradebook, Kind};
use crate::rubric::rounded;
use crate::scheme::Rules;
use crate::sheet;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;

pub const LOCKED: &str = "Moodle has locked the grade. Unlock it, and download the worksheet again";

pub enum Grade {
    /// A share of full marks.
    Share(f64),
    /// The 0 of someone who handed nothing in.
    NoWork,
    Excused,
}

pub struct Column {
    pub(super) at: usize,
    pub lesson: String,
    pub heading: String,
    pub full_marks: f64,
    /// Nothing says that the LMS has those full marks.
    is_assumed: bool,
    decimal_mark: &'static str,
    /// The new cells, by the gradebook's row.
    pub(super) grades: BTreeMap<usize, String>,
    pub(super) comments: BTreeMap<usize, String>,
}

impl Column {
    /// Full marks are those `given`, or else the file's, or else the LMS's as `known` from
    /// elsewhere, or else the scheme's own.
    pub fn of(
        book: &Gradebook,
        at: usize,
        rules: &Rules,
        given: Option<f64>,
        known: Option<f64>,
    ) -> Result<Column> {
        let heading = book.header[at].trim();
        let written = book.full_marks(at).unwrap_or("");
        let fallback = known.or(rules.is_in_scheme.then_some(rules.out_of));
        let points = given
            .or(number(written))
            .or(fallback.filter(|_| written.is_empty()))
            .filter(|points| points.is_finite() && *points > 0.0);
        let points = points.with_context(|| {
            format!(
                "it doesn't say plainly what full marks are in `{heading}`. Mend that, or give \
                 `classroom export` them, as in --points 10"
            )
        })?;
        if let Some(maximum) = book.worksheet().and(number(written)) {
            ensure!(
                points <= maximum,
                "its maximum is {written}, and Moodle skips a grade above that. Leave out --points"
            );
        }
        let has_decimal_comma = written.contains(',') && number(written).is_some();
        Ok(Column {
            at,
            lesson: rules.lesson.clone(),
            is_assumed: given.or(known).is_none() && written.is_empty(),
            heading: heading.into(),
            full_marks: points,
            decimal_mark: if has_decimal_comma { "," } else { "." },
            grades: BTreeMap::new(),
            comments: BTreeMap::new(),
        })
    }

    /// What to ask a person about the whole column, if anything.
    pub fn doubt(&self) -> Option<String> {
        self.is_assumed.then(|| {
            format!(
                "the LMS's file doesn't say what `{}` is out of, so its grades are out of {}. Look \
                 up the assignment's maximum grade, and give it as the lesson's `lms_out_of`",
                self.heading, self.full_marks
            )
        })
    }

    pub fn count(&self) -> usize {
        self.grades.len()
    }

    /// Returns whatever this replaces in the LMS, or else why the cell was left alone.
    pub fn fill(
        &mut self,
        book: &Gradebook,
        person: usize,
        grade: Grade,
        comment: &str,
    ) -> Result<Vec<String>, String> {
        let before = book.rows[person][self.at].trim();
        let is_still_excused = matches!(grade, Grade::Excused) && plain(before) == "ex";
        if !is_still_excused {
            require_open(book, person, self.at)?;
        }
        let grade = match grade {
            Grade::Excused if matches!(book.kind, Kind::Canvas) => "EX".into(),
            Grade::Excused => {
                return Err("excused, which Moodle can't import. Exclude the grade there".into());
            }
            Grade::NoWork if number(before).is_some_and(|points| points > 0.0) => {
                return Err(graded_without_work(before));
            }
            Grade::NoWork => self.cell(0.0),
            Grade::Share(share) => self.cell(share),
        };
        let mut replaced = Vec::new();
        if is_number(before) && number(before) != number(&grade) {
            replaced.push(format!("{before} is now {grade}"));
        }
        self.grades.insert(person, grade);
        let comments = book.worksheet().and_then(|sheet| sheet.comments);
        if let Some(comments) = comments.filter(|_| !comment.is_empty()) {
            let before = &book.rows[person][comments];
            let comment = as_html(comment);
            if !before.trim().is_empty() && *before != comment {
                replaced.push(format!("a new comment replaces `{before}`"));
            }
            self.comments.insert(person, comment);
        }
        Ok(replaced)
    }

    fn cell(&self, share: f64) -> String {
        format!("{:.2}", rounded(share * self.full_marks)).replace('.', self.decimal_mark)
    }
}

pub fn graded_without_work(grade: impl std::fmt::Display) -> String {
    format!(
        "we have no work of theirs, and the LMS has a grade of {grade}. Override the mark to say \
         which is right"
    )
}

/// Moodle reads a comment as HTML, so one that would mean something else there is escaped.
fn as_html(comment: &str) -> String {
    if !comment.contains(['<', '&', '\n']) {
        return comment.into();
    }
    let escaped = maud::html! { p { (comment) } };
    escaped.into_string().replace('\n', "<br>")
}

/// A spreadsheet sees no formula in the result, and Moodle shows it without an added apostrophe.
pub(super) fn inert_html(html: &str) -> String {
    sheet::escape_formulas(html, |sign| format!("&#{};", u32::from(sign)))
}

/// The error says why the LMS would not take a number in this cell, or would lose something by it.
fn require_open(book: &Gradebook, person: usize, column: usize) -> Result<(), &'static str> {
    let row = &book.rows[person];
    match plain(&row[column]).as_str() {
        _ if book.is_locked(person) => Err(LOCKED),
        "ex" => Err("excused in the gradebook. Excuse them here too, or take the EX out there"),
        "n/a" => Err("Canvas has N/A: not assigned to them, or anonymous and not yet posted"),
        cell if ["", "-"].contains(&cell) || is_number(cell) => Ok(()),
        _ => Err("the gradebook has a grade that is not a number. Enter this mark there by hand"),
    }
}
