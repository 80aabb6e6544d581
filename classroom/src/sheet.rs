//! Writes CSV files, escaped so that a spreadsheet runs no formula that a learner put in a cell.

use crate::lms::cells::is_number;
use crate::outcome::stored_name;
use crate::private_file;
use crate::store::Row;
use anyhow::Result;
use grader::course::Lesson;
use std::path::Path;

/// A spreadsheet that expects another separator than ours ignores our quotes. It then starts a new
/// cell after that separator, and after each line break.
const CELL_BREAKS: [char; 5] = [';', '\t', '|', '\n', '\r'];
const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// Replaces `path` in one step. Rows are written as they come, so the class is never all in memory.
pub fn write(path: &Path, rows: impl Iterator<Item = Result<Vec<String>>>) -> Result<()> {
    private_file::write_with(path, |file| {
        let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(file);
        for row in rows {
            writer.write_record(row?.iter().map(|cell| escape_cell(cell)))?;
        }
        Ok(writer.flush()?)
    })
}

pub fn write_table(path: &Path, header: &[&str], rows: Vec<Vec<String>>) -> Result<()> {
    let header = header.iter().map(|name| name.to_string()).collect();
    write(path, [header].into_iter().chain(rows).map(Ok))
}

/// Puts an apostrophe before each formula, which makes a spreadsheet show it as text.
pub fn escape_cell(cell: &str) -> String {
    escape_formulas(cell, |sign| format!("'{sign}"))
}

/// Replaces each sign that could start a formula, whichever separator the sheet is opened with.
/// A cell that is a negative number, or Moodle's lone `-`, stays as it is.
pub fn escape_formulas(cell: &str, escape: impl Fn(char) -> String) -> String {
    if cell == "-" || is_number(cell) {
        return cell.into();
    }
    let mut text = String::new();
    let mut is_at_start = true;
    for c in cell.chars() {
        if is_at_start && FORMULA_SIGNS.contains(&c) {
            text += &escape(c);
        } else {
            text.push(c);
        }
        let is_padding = c.is_whitespace() || c == '"';
        is_at_start = text.ends_with(CELL_BREAKS) || (is_at_start && is_padding);
    }
    text
}

pub fn blank_if_unknown(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

/// The header of `grades.csv`.
pub fn result_columns(lesson: &Lesson) -> Vec<String> {
    let mut header =
        Vec::from(["student", "lms_id", "status", "passed", "total"].map(String::from));
    for exercise in &lesson.exercises {
        header.push(format!("{}_passed", exercise.name));
        header.push(format!("{}_total", exercise.name));
    }
    header.extend(["file", "reason", "flags", "details", "synthetic", "version"].map(String::from));
    header
}

/// A student's row of `grades.csv`.
pub fn results(row: &Row, lesson: &Lesson) -> Vec<String> {
    let outcome = &row.outcome;
    let report = outcome.report.as_ref();
    let mut cells = vec![
        row.student.name.clone(),
        blank_if_unknown(row.student.lms_id()),
        stored_name(outcome.status),
        blank_if_unknown(report.map(|report| report.passed)),
        blank_if_unknown(report.map(|report| report.total)),
    ];
    for exercise in &lesson.exercises {
        let (passed, total) = report.map(|report| report.score(&exercise.name)).unzip();
        cells.extend([blank_if_unknown(passed), blank_if_unknown(total)]);
    }
    let flags: Vec<String> = outcome
        .flags
        .iter()
        .map(|(flag, _)| stored_name(flag))
        .collect();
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
