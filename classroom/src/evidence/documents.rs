//! Reads the Markdown files that a lesson asks its learners to fill in.

use super::truncate;
use crate::age::{self, Age, split_copy_number};
use crate::intake::{Bundle, File};
use grader::Kit;
use grader::course::{Lesson, file_name, folder_of};
use grader::text::decode;
use std::collections::BTreeMap;

pub fn names(lesson: &Lesson) -> impl Iterator<Item = &str> {
    let files = lesson.files.iter().map(|path| file_name(path));
    files.filter(|name| name.ends_with(".md"))
}

/// Returns the text of the latest edited copy of each document. If any such copy is in the same
/// folder as `work`, the file that counts, then the copies elsewhere are ignored.
pub fn read(bundle: &Bundle, work: &File, kit: &Kit, lesson: &Lesson) -> BTreeMap<String, String> {
    let mut documents = BTreeMap::new();
    for name in names(lesson) {
        let starter = kit.starter(lesson, name).unwrap_or_default();
        let starter = String::from_utf8(starter).unwrap_or_default();
        let text = |file: &File| {
            decode(&file.bytes).unwrap_or_else(|_| String::from_utf8_lossy(&file.bytes).into())
        };
        let mut copies: Vec<_> = bundle
            .files
            .iter()
            .filter(|file| is_copy(file, name))
            .collect();
        if copies.is_empty() {
            continue;
        }
        copies.retain(|file| text(file).split_whitespace().ne(starter.split_whitespace()));
        let is_beside = |file: &&File| folder_of(&file.path) == folder_of(&work.path);
        if copies.iter().any(is_beside) {
            copies.retain(is_beside);
        }
        let ages: Vec<_> = copies
            .iter()
            .map(|file| Age {
                upload: file.upload,
                path: file.path.clone(),
                modified: file.modified,
                ..Age::default()
            })
            .collect();
        let latest = age::latest(&ages).map(|at| truncate(&text(copies[at])));
        documents.insert(name.into(), latest.unwrap_or_default());
    }
    documents
}

/// Whether `file` is the student's copy of this document. Its name may differ in case, have a copy's
/// number, or end in `.txt`.
fn is_copy(file: &File, name: &str) -> bool {
    let own = file_name(&file.path).to_lowercase();
    let stem = own.trim_end_matches(".txt").trim_end_matches(".md");
    let is_kit_folder = |folder| ["solutions", "starters"].contains(&folder);
    stem != own
        && split_copy_number(stem).0 == name.to_lowercase().trim_end_matches(".md")
        && !file.path.split('/').any(is_kit_folder)
}
