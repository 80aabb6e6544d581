//! Sorts the entries of a download by student.

use super::download::{Content, Download, Entry};
use crate::identity::{Student, count_lms_students, is_usual_name, read_lms_names, read_own_name};
use grader::course::Lesson;
use grader::records::hand_in::MANIFEST;
use grader::source::MAX_FILE_BYTES;
use std::collections::{BTreeMap, BTreeSet};

/// The entries of a download that are from one student. Their contents have not been read yet.
#[derive(Default)]
pub struct StudentFiles {
    pub student: Student,
    /// Whether Canvas marked their latest upload as late.
    pub late: bool,
    /// Each entry comes with Canvas's id of the upload that it is in, or else 0.
    pub(super) entries: Vec<(u64, Entry)>,
}

impl StudentFiles {
    /// For a folder that is known to hold one student's work, as Gradescope's does.
    pub fn unnamed(entries: Vec<Entry>) -> StudentFiles {
        StudentFiles {
            entries: entries.into_iter().map(|entry| (0, entry)).collect(),
            ..StudentFiles::default()
        }
    }

    /// The time of the newest file, in seconds since 1970, or 0 if that is unknown.
    pub fn newest_time(&self) -> u64 {
        let entries = self.entries.iter().map(|(_, entry)| entry);
        let files = entries.filter(|entry| !matches!(entry.content, Content::Folder));
        files.map(|entry| entry.modified).max().unwrap_or(0)
    }

    /// Adds more files from the same student, which must not be from an earlier upload.
    pub fn append(&mut self, later: StudentFiles) {
        let is_new_upload = later.student.last_upload() > self.student.last_upload();
        self.late = later.late || (self.late && !is_new_upload);
        self.student.merge(&later.student);
        self.entries.extend(later.entries);
    }
}

/// Returns one item for each file or folder at the top of the download, in order of upload. A
/// student may have several, which `Store::enrol` joins.
///
/// If the whole download is a single hand-in, its student is named `download_name`.
pub fn split_by_student(
    download: &Download,
    entries: Vec<Entry>,
    download_name: &str,
    lesson: &Lesson,
) -> Vec<StudentFiles> {
    let is_one_hand_in = entries.iter().any(|entry| entry.path == [MANIFEST]);
    let mut by_top: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for mut entry in entries {
        if is_one_hand_in {
            entry.path.insert(0, download_name.into());
        }
        by_top.entry(entry.path[0].clone()).or_default().push(entry);
    }
    let is_only_folder = by_top.len() == 1 && !is_one_hand_in;
    let top_names: Vec<&str> = by_top.keys().map(String::as_str).collect();
    let mut lms_names = read_lms_names(&top_names, |name| match &by_top[name][..] {
        [file] => download.read(&file.content, MAX_FILE_BYTES).ok(),
        _ => None,
    });

    let mut found = Vec::new();
    for (top, mut entries) in by_top {
        let lms_name = lms_names.remove(&top);
        if lms_name.is_none() && holds_a_class(&entries, is_only_folder, lesson) {
            entries.retain(|entry| entry.path.len() > 1);
            for entry in &mut entries {
                entry.path.remove(0);
            }
            found.extend(split_by_student(download, entries, &top, lesson));
            continue;
        }
        let is_file = entries
            .iter()
            .any(|entry| entry.path.len() == 1 && !matches!(entry.content, Content::Folder));
        let mut name = lms_name.unwrap_or_else(|| read_own_name(&top, is_file, lesson));
        name.student.was_on_time_in_canvas = name.upload > 0 && !name.late;
        let entries = entries.into_iter().map(|mut entry| {
            entry.path[0].clone_from(&name.original);
            (name.upload, entry)
        });
        found.push(StudentFiles {
            entries: entries.collect(),
            student: name.student,
            late: name.late,
        });
    }
    found.sort_by_key(|files| files.student.last_upload());
    found
}

/// Whether a folder holds a class or a section of one, rather than one student's work.
fn holds_a_class(entries: &[Entry], is_only_folder: bool, lesson: &Lesson) -> bool {
    let names: BTreeSet<&str> = entries
        .iter()
        .filter_map(|entry| Some(entry.path.get(1)?.as_str()))
        .collect();
    let names: Vec<&str> = names.into_iter().collect();
    let lms_students = count_lms_students(&names);
    let is_one_file = names.len() == 1 && entries.iter().all(|entry| entry.path.len() <= 2);
    let has_own_work = names.iter().any(|name| is_usual_name(name, lesson));
    let is_one_student = names.is_empty() || is_one_file || has_own_work;
    lms_students > 1 || (is_only_folder && (lms_students == 1 || !is_one_student))
}
