//! Reads the names at the top of a download together. One name alone can look like Canvas's when
//! a person wrote it, and the names beside it often show which is the case.

use super::file_name::{ParsedName, parse_lms_name, parse_plain_name};
use super::key::StudentKey;
use super::same_student::match_students;
use super::student::Student;
use crate::age::split_copy_number;
use grader::course::Lesson;
use grader::language::PROGRAM_FILE;
use grader::text::checksum;
use std::collections::{BTreeMap, BTreeSet};

/// Fewer students than this could have typed numbers that all differ by chance.
const MIN_CERTAIN_CLASS: usize = 3;

/// What several names have in common, if they can all be from the LMS only as copies of one file.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum SharedPart<'a> {
    /// In Canvas, one file id stands for one file.
    Upload { canvas_id: String, upload: u64 },
    /// `week_3_1_ada.rs` and `week_3_2_bo.rs` both read as user 3, and are two people's files.
    DoubtfulId(StudentKey),
    /// The name needs no comparing, so it is in a group of its own.
    Nothing(&'a str),
}

/// Parses each name that an LMS wrote, and leaves out the others. `contents` reads the file of that
/// name, and returns `None` for a folder.
pub fn read_lms_names(
    names: &[&str],
    contents: impl Fn(&str) -> Option<Vec<u8>>,
) -> BTreeMap<String, ParsedName> {
    let all_from_canvas = canvas_class_size(names) >= MIN_CERTAIN_CLASS;
    let mut groups: BTreeMap<SharedPart, Vec<(String, ParsedName)>> = BTreeMap::new();
    for &name in names {
        let Some(parsed) = parse_lms_name(name, all_from_canvas) else {
            continue;
        };
        let student = &parsed.student;
        let shared = match &student.canvas_id {
            Some(id) if parsed.upload > 0 => SharedPart::Upload {
                canvas_id: id.clone(),
                upload: parsed.upload,
            },
            None if student.has_doubtful_id() => SharedPart::DoubtfulId(student.key.clone()),
            _ => SharedPart::Nothing(name),
        };
        let group = groups.entry(shared).or_default();
        group.push((name.into(), parsed));
    }
    groups.retain(|shared, group| {
        if group.len() == 1 {
            return true;
        }
        let originals: BTreeSet<String> = group
            .iter()
            .map(|(_, parsed)| split_copy_number(&stem(&parsed.original)).0.into())
            .collect();
        let has_same_contents = || {
            let files = group.iter().filter_map(|(name, _)| contents(name));
            files.map(checksum).collect::<BTreeSet<_>>().len() <= 1
        };
        let is_one_upload = matches!(shared, SharedPart::Upload { .. });
        originals.len() == 1 && (!is_one_upload || has_same_contents())
    });
    groups.into_values().flatten().collect()
}

/// Parses a name that a person wrote. A date in it is no part of the student's name.
pub fn read_own_name(name: &str, is_file: bool, lesson: &Lesson) -> ParsedName {
    let parsed = parse_plain_name(name, is_file);
    match parsed.student.without_date() {
        // In `guard-2026-10-01.rs`, the date stays, since nothing else tells two students apart.
        Some(student) if !is_usual_name(&student.name, lesson) => ParsedName { student, ..parsed },
        _ => parsed,
    }
}

/// Whether this is what everyone's work for the lesson is called, apart from a date or a copy's
/// number. Such a name says nothing of its owner.
pub fn is_usual_name(name: &str, lesson: &Lesson) -> bool {
    let student = Student::named(&stem(name));
    let name = student.without_date().unwrap_or(student).name;
    let editor_file = lesson.editor_file();
    [&lesson.work]
        .into_iter()
        .chain(&editor_file)
        .chain(lesson.languages.values().flatten())
        .flat_map(|path| path.split('/'))
        .map(stem)
        .chain([format!("hand-in-{}", lesson.id), PROGRAM_FILE.into()])
        .any(|usual| usual == name || usual == split_copy_number(&name).0)
}

/// How many different students an LMS has named in these file names. More than one shows that a
/// folder or a ZIP holds a class, and not one student's work.
pub fn count_lms_students(names: &[&str]) -> usize {
    // Two students are proof enough here, since a mistake cannot put a mark in the wrong row.
    let all_from_canvas = canvas_class_size(names) >= 2;
    let parsed: Vec<ParsedName> = names
        .iter()
        .filter_map(|name| parse_lms_name(name, all_from_canvas))
        .collect();
    let students: Vec<&Student> = parsed
        .iter()
        .map(|parsed| &parsed.student)
        .filter(|student| !student.has_doubtful_id())
        .collect();
    match_students(&[], &students).len()
}

/// How many students these names are from, if Canvas wrote them all. Returns 0 if any name has no
/// id, or if two students share one, as they would share a month, a week or a version.
fn canvas_class_size(names: &[&str]) -> usize {
    let mut name_by_id = BTreeMap::new();
    for name in names {
        let student = parse_lms_name(name, true).unwrap_or_default().student;
        let Some(id) = student.canvas_id else {
            return 0;
        };
        if *name_by_id.entry(id).or_insert(student.name.clone()) != student.name {
            return 0;
        }
    }
    name_by_id.values().collect::<BTreeSet<_>>().len()
}

/// The name without its extensions.
fn stem(name: &str) -> String {
    parse_plain_name(name, true).student.name
}
