//! Writes the files that an LMS imports. They hold only what we mean to change there.
//!
//! Canvas's import and Moodle's grade import both take a blank cell as an order to erase the
//! grade. So a file has a student only if it has a new grade for them in each of its columns.

use super::column::{Column, escape_formulas_as_html};
use super::gradebook::Gradebook;
use crate::sheet;
use anyhow::{Context, Result, ensure};
use grader::records::attempt::listing;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const STEM: &str = "gradebook-filled";

/// Refuses a gradebook that is one of the files which this module has written in `folder`.
pub fn require_other_than(folder: &Path, given: &Path) -> Result<()> {
    let given = given.canonicalize().ok();
    let is_given = |path: &PathBuf| given.is_some() && path.canonicalize().ok() == given;
    ensure!(
        !written_in(folder).iter().any(is_given),
        "{STEM}.csv is what export writes. Give --gradebook a fresh export from your LMS"
    );
    Ok(())
}

/// The first file has the students with a grade in every column. The other students' grades go in
/// a further file for each lesson. With no columns, this only removes an earlier run's files.
pub fn write_all(folder: &Path, book: &Gradebook, columns: &[&Column]) -> Result<Vec<PathBuf>> {
    let mut columns = columns.to_vec();
    if columns.iter().any(|column| column.count() > 0) {
        columns.retain(|column| column.count() > 0);
    }
    let has_every_grade = |row: &usize| columns.iter().all(|one| one.grades.contains_key(row));
    let mut written = Vec::new();
    if !columns.is_empty() {
        let path = folder.join(format!("{STEM}.csv"));
        let people = (0..book.rows.len()).filter(has_every_grade).collect();
        write(&path, book, &columns, &people)?;
        written.push(path);
    }
    for column in &columns {
        let graded = column.grades.keys().copied();
        let others: BTreeSet<usize> = graded.filter(|row| !has_every_grade(row)).collect();
        if !others.is_empty() {
            let path = folder.join(format!("{STEM}-rest-of-{}.csv", column.lesson));
            write(&path, book, &[column], &others)?;
            written.push(path);
        }
    }
    // A file from an earlier run would put old marks back.
    for path in written_in(folder) {
        if !written.contains(&path) {
            std::fs::remove_file(&path)
                .with_context(|| format!("cannot remove {}", path.display()))?;
        }
    }
    Ok(written)
}

/// The files to import that any run has left in `folder`.
fn written_in(folder: &Path) -> Vec<PathBuf> {
    let is_ours = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let middle = name.strip_prefix(STEM).and_then(|s| s.strip_suffix(".csv"));
        middle.is_some_and(|middle| middle.is_empty() || middle.starts_with("-rest-of-"))
    };
    listing(folder).into_iter().filter(is_ours).collect()
}

fn write(
    path: &Path,
    book: &Gradebook,
    columns: &[&Column],
    people: &BTreeSet<usize>,
) -> Result<()> {
    let mut kept_columns = book.identity_columns();
    let identity_count = kept_columns.len();
    kept_columns.extend(columns.iter().map(|column| column.index));
    let worksheet = book.worksheet();
    let has_comments = columns.iter().any(|column| !column.comments.is_empty());
    let comments = worksheet.and_then(|sheet| sheet.comments.filter(|_| has_comments));
    kept_columns.extend(comments);
    // Moodle requires this column, and uses it to skip anyone who was graded there since.
    kept_columns.extend(worksheet.and_then(|sheet| sheet.last_graded));
    // Canvas needs the columns that identify a student first. The other columns stay in the order that they came in.
    kept_columns[identity_count..].sort_unstable();

    let mut rows = vec![book.header.clone()];
    rows.extend(book.points_row().cloned());
    for person in people {
        let mut row = book.rows[*person].clone();
        for column in columns {
            row[column.index].clone_from(&column.grades[person]);
            if let Some(at) = comments {
                row[at] = escape_formulas_as_html(column.comments.get(person).unwrap_or(&row[at]));
            }
        }
        rows.push(row);
    }
    let narrowed = |row: Vec<String>| Ok(kept_columns.iter().map(|&at| row[at].clone()).collect());
    sheet::write(path, rows.into_iter().map(narrowed))
}
