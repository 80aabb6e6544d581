//! Checks an `[[assessment]]`, which is work that was marked outside the kit, such as an exam.
//!
//! An assessment gets [`Rules`] as a lesson does, so groups, overrides, totals and the LMS's file
//! treat the two alike.

use super::{Rules, file};
use crate::rubric::Rubric;
use anyhow::{Result, ensure};
use grader::Kit;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MAX_ID_LENGTH: usize = 60;
/// An id names a folder of the term, a column of `marks.csv` and a part of `to-do.csv`. These
/// names have other uses there.
const RESERVED_IDS: [&str; 9] = [
    "all", "id", "marks", "notes", "out_of", "percent", "student", "total", "version",
];

#[derive(Clone)]
pub struct Assessment {
    pub title: String,
    /// The CSV file that has the marks. It need not exist until the work has been marked.
    pub marks: PathBuf,
}

/// The path in `entry` starts from `folder`. No part of the mark comes from `rubric`.
pub(super) fn rules(
    entry: &file::Assessment,
    kit: &Kit,
    rubric: Arc<Rubric>,
    folder: &Path,
) -> Result<Rules> {
    let id = &entry.id.0;
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "-_".contains(c);
    ensure!(
        (1..=MAX_ID_LENGTH).contains(&id.len()) && id.chars().all(is_allowed),
        "its `id` names a folder, so it must be 1 to {MAX_ID_LENGTH} small letters, digits and \
         hyphens, such as \"final-exam\". Put the name that students see in `title`"
    );
    ensure!(
        !RESERVED_IDS.contains(&id.as_str()) && kit.course.lesson(id).is_err(),
        "the kit uses that `id` for a lesson, a folder or a column of its own. Choose another"
    );
    let mut maximums = entry.lms_out_of.into_iter().chain([entry.out_of]);
    ensure!(
        maximums.all(|max| max.is_finite() && max > 0.0),
        "`out_of` and `lms_out_of` must be above 0"
    );
    let words = id.replace(['-', '_'], " ");
    let default_title = words[..1].to_uppercase() + &words[1..];
    Ok(Rules {
        is_in_scheme: true,
        out_of: entry.out_of,
        column: entry.column.clone(),
        lms_out_of: entry.lms_out_of,
        assessment: Some(Assessment {
            title: entry.title.clone().unwrap_or(default_title),
            marks: folder.join(&entry.marks),
        }),
        ..Rules::without_scheme(id, rubric)
    })
}
