//! Turns marks into the cells of one gradebook column, and says why it left any cell alone.

use super::cells::{is_number, number, plain};
use super::gradebook::{Gradebook, Kind};
use crate::rubric::rounded;
use crate::scheme::Rules;
use crate::sheet;
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;

const LOCKED: &str = "Moodle has locked the grade. Unlock it, and download the worksheet again";

pub enum Grade {
    /// A share of full marks, from 0 to 1.
    Share(f64),
    /// A zero for having handed nothing in. It never replaces a grade above zero.
    NoWork,
    Excused,
}

/// What Moodle's grading worksheet says of one student's grade.
#[derive(Clone, Copy, Default)]
pub struct GradeInMoodle {
    pub points: Option<f64>,
    pub is_locked: bool,
}

/// One column of a gradebook, with the new grades that are to go in it.
pub struct Column {
    pub(super) index: usize,
    pub lesson: String,
    pub heading: String,
    pub full_marks: f64,
    /// True if `full_marks` is the scheme's own figure, since nothing says what the LMS has.
    is_assumed: bool,
    decimal_mark: &'static str,
    /// The new cells, by the gradebook's row.
    pub(super) grades: BTreeMap<usize, String>,
    pub(super) comments: BTreeMap<usize, String>,
}

impl Column {
    /// Full marks are the first of these that there is: `given` by `--points`, the figure in the file,
    /// the LMS's figure as `known` from the scheme or its `times`, and the lesson's `out_of`.
    pub fn of(
        book: &Gradebook,
        index: usize,
        rules: &Rules,
        given: Option<f64>,
        known: Option<f64>,
    ) -> Result<Column> {
        let heading = book.header[index].trim();
        let written = book.full_marks(index).unwrap_or("");
        let fallback = known.or(rules.is_in_scheme.then_some(rules.out_of));
        let points = given
            .or(number(written))
            .or(fallback.filter(|_| written.is_empty()))
            .filter(|points| points.is_finite() && *points > 0.0);
        let points = points.with_context(|| {
            format!(
                "it doesn't say clearly what `{heading}` is out of. Correct that in the file, or \
                 tell `classroom export`, as in --points 10"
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
            index,
            lesson: rules.lesson.clone(),
            is_assumed: given.or(known).is_none() && written.is_empty(),
            heading: heading.into(),
            full_marks: points,
            decimal_mark: if has_decimal_comma { "," } else { "." },
            grades: BTreeMap::new(),
            comments: BTreeMap::new(),
        })
    }

    /// A warning for the lecturer, if the full marks had to be assumed.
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

    /// Sets one person's grade and comment. Returns a line for each thing that this replaces in the
    /// LMS, or else the reason why the cell was left alone.
    ///
    /// `in_moodle` is from the lesson's `times`, which is often newer than `book`.
    pub fn fill(
        &mut self,
        book: &Gradebook,
        person: usize,
        grade: Grade,
        comment: &str,
        in_moodle: Option<GradeInMoodle>,
    ) -> Result<Vec<String>, String> {
        // If the file being filled is itself a worksheet, it has its own locks and grades.
        let in_moodle = in_moodle
            .filter(|_| book.worksheet().is_none())
            .unwrap_or_default();
        if in_moodle.is_locked {
            return Err(LOCKED.into());
        }
        if let (Grade::NoWork, Some(points)) = (&grade, in_moodle.points)
            && points > 0.0
        {
            return Err(graded_without_work(points));
        }
        let before = book.rows[person][self.index].trim();
        let is_still_excused = matches!(grade, Grade::Excused) && plain(before) == "ex";
        if !is_still_excused {
            require_writable(book, person, self.index)?;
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

fn graded_without_work(grade: impl std::fmt::Display) -> String {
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

/// Writes the sign that starts a formula as an HTML entity. A spreadsheet then sees no formula, and
/// Moodle shows the comment as it was typed, without the apostrophe that other cells get.
pub(super) fn escape_formulas_as_html(html: &str) -> String {
    sheet::escape_formulas(html, |sign| format!("&#{};", u32::from(sign)))
}

/// The error says why the LMS would not take a number in this cell, or would lose something by it.
fn require_writable(book: &Gradebook, person: usize, column: usize) -> Result<(), &'static str> {
    let row = &book.rows[person];
    match plain(&row[column]).as_str() {
        _ if book.is_locked(person) => Err(LOCKED),
        "ex" => Err("excused in the gradebook. Excuse them here too, or take the EX out there"),
        "n/a" => Err("Canvas has N/A: not assigned to them, or anonymous and not yet posted"),
        cell if ["", "-"].contains(&cell) || is_number(cell) => Ok(()),
        _ => Err("the gradebook has a grade that is not a number. Enter this mark there by hand"),
    }
}
