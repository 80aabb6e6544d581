//! Writes CSV. A spreadsheet opens our own sheets as text, whatever a learner put in them.

use crate::outcome::code;
use crate::store::Row;
use anyhow::{Context, Result};
use grader::course::Lesson;
use std::io::Write;
use std::path::Path;

/// A sheet for people to open.
pub fn write(path: &Path, rows: impl Iterator<Item = Result<Vec<String>>>) -> Result<()> {
    let guarded = |row: Vec<String>| row.iter().map(|cell| inert(cell)).collect();
    write_verbatim(path, rows.map(|row| row.map(guarded)))
}

pub fn write_table(path: &Path, header: &[&str], rows: Vec<Vec<String>>) -> Result<()> {
    let header = header.iter().map(|name| name.to_string()).collect();
    write(path, [header].into_iter().chain(rows).map(Ok))
}

/// A file for an LMS, which would take the guard's apostrophes for text. Replaces `path` in one step.
pub fn write_verbatim(path: &Path, rows: impl Iterator<Item = Result<Vec<String>>>) -> Result<()> {
    let write = || {
        let mut draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        let mut writer = csv::WriterBuilder::new()
            .flexible(true)
            .from_writer(&mut draft);
        for row in rows {
            writer.write_record(row?)?;
        }
        writer
            .into_inner()
            .map_err(|error| error.into_error())?
            .flush()?;
        anyhow::Ok(draft.persist(path).map(drop)?)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A leading apostrophe stops a formula. Negative numbers and Moodle's lone `-` aren't formulas.
/// Where the list separator is a semicolon, a spreadsheet starts a new cell after one.
pub fn inert(cell: &str) -> String {
    let disarm = |part: &str| {
        let is_number = part
            .strip_prefix('-')
            .is_some_and(|rest| rest.chars().all(|c| c.is_ascii_digit() || ".,".contains(c)));
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        match start.starts_with(['=', '+', '-', '@']) && !is_number {
            true => format!("'{part}"),
            false => part.into(),
        }
    };
    cell.split(';').map(disarm).collect::<Vec<_>>().join(";")
}

pub fn blank_if_unknown(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The header of `grades.csv`.
pub fn result_columns(lesson: &Lesson) -> Vec<String> {
    let mut header =
        Vec::from(["student", "lms_id", "status", "passed", "total"].map(String::from));
    header.extend(
        lesson
            .exercises
            .iter()
            .flat_map(|e| [format!("{}_passed", e.name), format!("{}_total", e.name)]),
    );
    header.extend(["file", "reason", "flags", "details", "synthetic", "version"].map(String::from));
    header
}

pub fn results(row: &Row, lesson: &Lesson) -> Vec<String> {
    let (outcome, report) = (&row.outcome, row.outcome.report.as_ref());
    let mut cells = vec![
        row.student.name.clone(),
        blank_if_unknown(row.student.lms_id()),
        code(outcome.standing),
    ];
    let by_exercise = lesson
        .exercises
        .iter()
        .map(|e| report.map(|report| report.score(&e.name)));
    for score in [report.map(|report| (report.passed, report.total))]
        .into_iter()
        .chain(by_exercise)
    {
        cells
            .extend([score.map(|score| score.0), score.map(|score| score.1)].map(blank_if_unknown));
    }
    let flags: Vec<String> = outcome.flags.iter().map(|(flag, _)| code(flag)).collect();
    let details: Vec<String> = outcome
        .flags
        .iter()
        .map(|(flag, detail)| format!("{}: {detail}.", flag.label()))
        .collect();
    let synthetic = if outcome.evidence.synthetic {
        "yes"
    } else {
        ""
    };
    cells.extend([
        outcome.file.clone(),
        outcome.reason.clone(),
        flags.join(" "),
        details.join(" "),
        synthetic.into(),
        "1".into(),
    ]);
    cells
}
