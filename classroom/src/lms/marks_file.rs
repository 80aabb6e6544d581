//! Reads the spreadsheet in which a lecturer keeps the marks of an assessment.
//!
//! This says what each row holds. `identity` decides whose a row is.

use super::cells::{is_number, letters, plain};
use super::other_rows::{is_summary_label, is_test_student_name};
use super::table;
use crate::rubric::rounded;
use anyhow::{Context, Result, bail, ensure};
use grader::text::one_line;
use std::path::Path;

// These are the headings that each column may have, as `letters` gives them. The first is preferred.
const NAMES: [&str; 4] = ["student", "studentname", "fullname", "name"];
const LAST_NAMES: [&str; 2] = ["lastname", "surname"];
const IDS: [&str; 8] = [
    "id",
    "studentid",
    "idnumber",
    "studentnumber",
    "sisuserid",
    "username",
    "emailaddress",
    "email",
];
const COMMENTS: [&str; 3] = ["comment", "comments", "feedback"];

pub struct MarkRow {
    pub name: String,
    pub id: String,
    /// The cell of the mark, as it was typed.
    pub typed: String,
    pub value: Value,
    pub comment: String,
    /// Whether it looks like a row of totals or averages.
    pub is_summary: bool,
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Blank,
    Excused,
    Points(f64),
    /// A number that is above full marks.
    TooHigh,
    /// This has the rest of a sentence that starts by naming the row.
    Unreadable(String),
}

impl MarkRow {
    /// Names the row in a message, as in ``The row of `Ada` with the ID `101` ``.
    pub fn describe(&self) -> String {
        let name = one_line(&self.name, 100);
        let id = one_line(&self.id, 100);
        match (name.is_empty(), id.is_empty()) {
            (true, true) => format!("The row with the mark `{}`", one_line(&self.typed, 40)),
            (true, false) => format!("The row with the ID `{id}`"),
            (false, true) => format!("The row of `{name}`"),
            (false, false) => format!("The row of `{name}` with the ID `{id}`"),
        }
    }
}

/// Returns the rows below the header, whose marks should be out of `out_of`.
pub fn read(path: &Path, out_of: f64) -> Result<Vec<MarkRow>> {
    let text = table::read_text(path)?;
    for separator in table::SEPARATORS {
        let rows = table::rows(&text, separator);
        // Anything above the header is a title that someone added.
        for (at, header) in rows.iter().enumerate() {
            let Some(columns) = Columns::find(header, out_of)? else {
                continue;
            };
            ensure!(
                !table::has_unclosed_quote(&text, separator),
                "a cell starts with a quotation mark that is never closed, so the rows after it \
                 can't be told apart. Close it, or take it out"
            );
            let others = rows[at + 1..].iter().filter(|row| *row != header);
            let read_row = |row: &Vec<String>| columns.read_row(row, separator, out_of);
            return Ok(others.filter_map(read_row).collect());
        }
    }
    bail!(
        "it has no row of headings with `Mark`, and with `Student` or `ID`. Head its columns \
         Student, ID, Mark and Comment, and give each mark out of {out_of}"
    )
}

struct Columns<'a> {
    header: &'a [String],
    /// This has one column, or two if the first and last names are apart. It may have none.
    name: Vec<usize>,
    id: Option<usize>,
    mark: usize,
    comment: Option<usize>,
}

impl<'a> Columns<'a> {
    /// Returns `None` if this row is not the header.
    fn find(header: &'a [String], out_of: f64) -> Result<Option<Columns<'a>>> {
        let headings: Vec<String> = header.iter().map(|cell| letters(cell)).collect();
        let at = |names: &[&str]| {
            let position = |name: &&str| headings.iter().position(|heading| heading == name);
            names.iter().find_map(position)
        };
        let both_names = || Some(vec![at(&["firstname"])?, at(&LAST_NAMES)?]);
        let name = at(&NAMES).map(|whole| vec![whole]).or_else(both_names);
        let id = at(&IDS);
        // A heading may repeat the full marks, as in `Mark (out of 40)`. One with another scale,
        // such as `Mark %`, is not ours.
        let full_marks = letters(&out_of.to_string());
        let is_mark = |at: &usize| {
            let heading = &headings[*at];
            let rest = heading
                .strip_prefix("marks")
                .or(heading.strip_prefix("mark"));
            let scale = rest.map(|rest| rest.trim_start_matches("outof"));
            scale.is_some_and(|scale| scale.is_empty() || scale == full_marks)
                && (!header[*at].contains('%') || out_of == 100.0)
        };
        let marks: Vec<usize> = (0..header.len()).filter(is_mark).collect();
        if marks.is_empty() || (name.is_none() && id.is_none()) {
            return Ok(None);
        }
        let [mark] = marks[..] else {
            bail!("it has more than one column called `Mark`. Rename those that should not count");
        };
        Ok(Some(Columns {
            header,
            name: name.unwrap_or_default(),
            id,
            mark,
            comment: at(&COMMENTS),
        }))
    }

    /// Returns `None` for Canvas's test student, and for a row with no name, ID or mark.
    fn read_row(&self, row: &[String], separator: u8, out_of: f64) -> Option<MarkRow> {
        let cell = |at: usize| row.get(at).map_or("", |cell| cell.trim());
        let names: Vec<&str> = self.name.iter().map(|&at| cell(at)).collect();
        let name = names.join(" ").trim().to_string();
        let id = self.id.map_or("", cell);
        let typed = cell(self.mark);
        let comment = self.comment.map_or("", cell);
        let is_summary = match (name.as_str(), id) {
            ("", "") if typed.is_empty() => return None,
            ("", "") => row.iter().any(|cell| is_summary_label(cell)),
            ("", label) | (label, _) => is_summary_label(label),
        };
        if is_test_student_name(&name) {
            return None;
        }
        // Between commas, a mark of 35,5 that has no quotes becomes 35 with the comment 5.
        let is_cut_at_comma = separator == b','
            && self.comment == Some(self.mark + 1)
            && typed.parse::<u32>().is_ok()
            && comment.len() <= 2
            && comment.parse::<u32>().is_ok();
        let value = if table::is_too_long(row, self.header) {
            Value::Unreadable(
                "has more cells than the header. Put quotation marks around each cell that has a \
                 comma or a semicolon in it"
                    .into(),
            )
        } else if is_cut_at_comma {
            Value::Unreadable(format!(
                "may have the mark {typed},{comment}, or the mark {typed} and the comment \
                 {comment}. Write {typed}.{comment}, or reword the comment"
            ))
        } else {
            read_value(typed, out_of)
        };
        Some(MarkRow {
            name,
            id: id.into(),
            typed: typed.into(),
            value,
            comment: comment.replace("\r\n", "\n"),
            is_summary,
        })
    }
}

fn read_value(typed: &str, out_of: f64) -> Value {
    // An apostrophe in front keeps a spreadsheet from taking 9/10 for a date.
    let text = plain(typed.trim_start_matches('\''));
    match text.as_str() {
        "" | "-" | "–" | "—" => return Value::Blank,
        "ex" | "excused" => return Value::Excused,
        _ => {}
    }
    let shown = one_line(typed, 40);
    match points(&text.replace('−', "-"), out_of) {
        Err(why) => Value::Unreadable(format!("has the mark `{shown}`, {why}")),
        Ok(points) if rounded(points) > out_of => Value::TooHigh,
        Ok(points) if points < 0.0 => Value::Unreadable(format!(
            "has the mark `{shown}`, which is below 0. Correct it"
        )),
        Ok(points) => Value::Points(points.abs().min(out_of)),
    }
}

/// Reads `35`, `35,5`, `35/40` or `87%`.
fn points(text: &str, out_of: f64) -> Result<f64> {
    let number = |text: &str| {
        let text = text.trim();
        let figure = text.replace(',', ".").parse::<f64>().ok();
        // A cell in the scientific format has `3.55E+01`.
        let figure = figure
            .filter(|_| is_number(text) || text.contains("e+"))
            .with_context(|| {
                format!("which is not a number. Write a mark out of {out_of}, or EX to excuse them")
            })?;
        let could_be_thousands = text
            .split_once([',', '.'])
            .is_some_and(|(whole, rest)| rest.len() == 3 && !["", "0"].contains(&whole));
        ensure!(
            !could_be_thousands || figure * 1000.0 > out_of,
            "which could have decimals or thousands. Write it with two decimal places or none"
        );
        Ok(figure)
    };
    if let Some(percent) = text.strip_suffix('%') {
        return Ok(number(percent)? * out_of / 100.0);
    }
    let fraction = text.split_once('/').or(text.split_once(" out of "));
    let Some((earned, full_marks)) = fraction else {
        return number(text);
    };
    ensure!(
        number(full_marks)? == out_of,
        "but the scheme's `out_of` is {out_of}. Correct one of the two"
    );
    number(earned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mark_is_read_as_it_was_meant_or_not_at_all() {
        for (typed, points) in [
            ("0", 0.0),
            ("40.00", 40.0),
            ("35,5", 35.5),
            ("33.125", 33.125),
            ("35 / 40", 35.0),
            ("'9/40", 9.0),
            ("35 out of 40", 35.0),
            ("87,5\u{a0}%", 35.0),
            ("３５", 35.0),
            ("3.55E+01", 35.5),
        ] {
            assert!(read_value(typed, 40.0) == Value::Points(points), "{typed}");
        }
        for typed in ["40.01", "101%", "41/40"] {
            assert!(read_value(typed, 40.0) == Value::TooHigh, "{typed}");
        }
        for typed in [
            "-1", "−1", "35/50", "B+", "absent", "NaN", "inf", "1e1", "#REF!", "9-Oct", "3.5.1",
        ] {
            let value = read_value(typed, 40.0);
            assert!(matches!(value, Value::Unreadable(_)), "{typed}");
        }
        assert!(matches!(read_value("1,000", 2000.0), Value::Unreadable(_)));
    }
}
