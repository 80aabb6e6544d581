//! Puts grades in a copy of a gradebook, and says why it left any cell alone.

use super::cells::{is_number, number, plain};
use super::gradebook::{Gradebook, Kind};
use crate::rubric::rounded;
use crate::sheet;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};

const OUTPUT: &str = "gradebook-filled.csv";

pub enum Grade {
    /// Of full marks.
    Share(f64),
    Excused,
}

pub enum Outcome {
    /// With whatever it replaced.
    Filled(Vec<String>),
    Left(String),
}

pub struct Column {
    at: usize,
    pub full_marks: f64,
    decimal_mark: &'static str,
}

impl Column {
    /// Full marks are those `given`, or else the file's, or else the `usual` ones.
    pub fn of(
        book: &Gradebook,
        at: usize,
        given: Option<f64>,
        usual: Option<f64>,
    ) -> Result<Column> {
        let written = book.full_marks(at).unwrap_or("");
        let points = (given
            .or(number(written))
            .or(usual.filter(|_| written.is_empty())))
        .filter(|points| points.is_finite() && *points > 0.0);
        let points = points.with_context(|| {
            format!(
                "it doesn't say plainly what full marks are in `{}`. Mend that, or give `classroom export` them, as in --points 10",
                book.header[at].trim()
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
            full_marks: points,
            decimal_mark: if has_decimal_comma { "," } else { "." },
        })
    }

    /// An error in `grade` is why there is none.
    pub fn fill(
        &self,
        book: &mut Gradebook,
        person: usize,
        grade: Result<Grade, &str>,
        comment: &str,
    ) -> Outcome {
        let before = book.rows[person][self.at].trim().to_string();
        let grade = match (is_open(book, person, self.at), grade) {
            (_, Ok(Grade::Excused)) if plain(&before) == "ex" => before.clone(),
            (Err(why), _) | (_, Err(why)) => return Outcome::Left(why.into()),
            (_, Ok(Grade::Excused)) if matches!(book.kind, Kind::Canvas) => "EX".into(),
            (_, Ok(Grade::Excused)) => {
                return Outcome::Left(
                    "excused, which Moodle can't import. Exclude the grade there".into(),
                );
            }
            (_, Ok(Grade::Share(share))) => {
                format!("{:.2}", rounded(share * self.full_marks)).replace('.', self.decimal_mark)
            }
        };
        let comments = book.worksheet().and_then(|sheet| sheet.comments);
        let (cells, mut replaced) = (&mut book.rows[person], Vec::new());
        if is_number(&before) && number(&before) != number(&grade) {
            replaced.push(format!("{before} is now {grade}"));
        }
        cells[self.at] = grade;
        if let Some(comments) = comments.filter(|_| !comment.is_empty()) {
            let before = std::mem::replace(&mut cells[comments], as_html(comment));
            if !before.trim().is_empty() && before != cells[comments] {
                replaced.push(format!("a new comment replaces `{before}`"));
            }
        }
        Outcome::Filled(replaced)
    }
}

/// Refuses a gradebook that is the copy itself.
pub fn require_other_than(folder: &Path, given: &Path) -> Result<()> {
    let output = folder.join(OUTPUT).canonicalize().ok();
    ensure!(
        output.is_none_or(|output| given.canonicalize().ok() != Some(output)),
        "{OUTPUT} is what export writes. Give --gradebook a fresh export from your LMS"
    );
    Ok(())
}

pub fn write_copy(folder: &Path, book: &Gradebook) -> Result<PathBuf> {
    let (path, rows) = (
        folder.join(OUTPUT),
        [&book.header].into_iter().chain(&book.rows),
    );
    sheet::write_verbatim(&path, rows.cloned().map(Ok))?;
    Ok(path)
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
