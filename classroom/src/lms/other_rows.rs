//! Recognises the rows of a gradebook that look like students and are not.

use super::cells::letters;
use super::gradebook::{Gradebook, Kind};

/// The first word of a row that a person or a spreadsheet added below the students.
const SUMMARY_STARTS: [&str; 5] = ["total", "totals", "subtotal", "average", "averages"];
/// These count only as the whole label, since some of them can begin a person's name.
const SUMMARY_LABELS: [&str; 10] = [
    "classaverage",
    "count",
    "grandtotal",
    "groupaverage",
    "maximum",
    "mean",
    "median",
    "minimum",
    "overallaverage",
    "sum",
];

/// The account that Canvas makes for a teacher who opens Student View.
pub fn is_test_student(book: &Gradebook, row: &[String]) -> bool {
    matches!(book.kind, Kind::Canvas) && is_test_student_name(&book.name(row))
}

pub fn is_test_student_name(name: &str) -> bool {
    ["studenttest", "teststudent"].contains(&letters(name).as_str())
}

/// Whether this is a row of totals or averages.
pub fn is_summary(book: &Gradebook, row: &[String]) -> bool {
    let name = book.name(row);
    let mut texts = [&name].into_iter().chain(row);
    let label = texts.find(|text| text.contains(char::is_alphabetic));
    label.is_some_and(|label| is_summary_label(label))
}

pub fn is_summary_label(label: &str) -> bool {
    let label = label.to_lowercase();
    let words: Vec<&str> = label
        .split(|c: char| !c.is_alphabetic())
        .filter(|word| !word.is_empty())
        .collect();
    let starts_as_one = words
        .first()
        .is_some_and(|word| SUMMARY_STARTS.contains(word));
    starts_as_one || SUMMARY_LABELS.contains(&words.concat().as_str())
}

/// Pasting one section's export below another's repeats the header.
pub fn is_header(book: &Gradebook, row: &[String]) -> bool {
    row.starts_with(&book.header)
}
