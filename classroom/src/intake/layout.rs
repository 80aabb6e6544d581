//! Sorts a download's entries into piles, each with a student's name on it.

use super::download::{Content, Download, Entry};
use super::labels::{Label, are_all_from_canvas, lms_label, owners_among, plain_label};
use super::student::Student;
use crate::age::split_copy_number;
use grader::course::Lesson;
use grader::records::hand_in::MANIFEST;
use grader::source::MAX_FILE_BYTES;
use grader::text::checksum;
use std::collections::{BTreeMap, BTreeSet};

/// Files of one student's.
#[derive(Default)]
pub struct Pile {
    pub student: Student,
    pub late: bool,
    /// Each with Canvas's file id, which grows with time, or else 0.
    pub(super) entries: Vec<(u64, Entry)>,
}

impl Pile {
    pub fn of_one_student(entries: Vec<Entry>) -> Pile {
        Pile {
            entries: entries.into_iter().map(|entry| (0, entry)).collect(),
            ..Pile::default()
        }
    }

    /// Of its files, in seconds since 1970, or 0.
    pub fn newest_time(&self) -> u64 {
        let entries = self.entries.iter().map(|(_, entry)| entry);
        let files = entries.filter(|entry| !matches!(entry.content, Content::Folder));
        files.map(|entry| entry.modified).max().unwrap_or(0)
    }

    /// The student's piles come in the order of their uploads.
    pub fn add(&mut self, later: Pile) {
        let is_next_upload = later.student.last_upload() > self.student.last_upload();
        self.late = later.late || self.late && !is_next_upload;
        self.student.absorb(&later.student);
        self.entries.extend(later.entries);
    }
}

/// A pile for each file or folder at the top, in the order of their uploads. A student may have
/// several. `title` names the student if the download is just one hand-in.
pub fn piles(download: &Download, entries: Vec<Entry>, title: &str, lesson: &Lesson) -> Vec<Pile> {
    let is_one_hand_in = entries.iter().any(|entry| entry.path == [MANIFEST]);
    let mut by_top: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for mut entry in entries {
        if is_one_hand_in {
            entry.path.insert(0, title.into());
        }
        by_top.entry(entry.path[0].clone()).or_default().push(entry);
    }
    let alone = by_top.len() == 1 && !is_one_hand_in;
    let mut labels = lms_labels(download, &by_top);
    let mut found = Vec::new();
    for (top, mut entries) in by_top {
        let from_lms = labels.remove(&top);
        if from_lms.is_none() && is_wrapper(&entries, alone, lesson) {
            entries.retain(|entry| entry.path.len() > 1);
            entries
                .iter_mut()
                .for_each(|entry| drop(entry.path.remove(0)));
            found.extend(piles(download, entries, &top, lesson));
            continue;
        }
        let mut label = from_lms.unwrap_or_else(|| own_label(&top, &entries, lesson));
        label.student.was_on_time_in_canvas = label.upload > 0 && !label.late;
        let entries = entries.into_iter().map(|mut entry| {
            entry.path[0].clone_from(&label.original);
            (label.upload, entry)
        });
        found.push(Pile {
            entries: entries.collect(),
            student: label.student,
            late: label.late,
        });
    }
    found.sort_by_key(|pile| pile.student.last_upload());
    found
}

/// By name, for those that the names beside them don't show to be a person's own doing.
fn lms_labels(download: &Download, tops: &BTreeMap<String, Vec<Entry>>) -> BTreeMap<String, Label> {
    let all_alike = are_all_from_canvas(tops.keys().map(String::as_str));
    let mut by_numbers: BTreeMap<_, Vec<(String, Label)>> = BTreeMap::new();
    for top in tops.keys() {
        let Some(label) = lms_label(top, all_alike) else {
            continue;
        };
        let numbers = match &label.student.canvas_id {
            Some(id) if label.upload > 0 => (id.clone(), label.upload),
            None if label.student.is_in_doubt() => (label.student.key.clone(), 0),
            _ => (top.clone(), 0),
        };
        let sharers = by_numbers.entry(numbers).or_default();
        sharers.push((top.clone(), label));
    }
    let contents = |top: &String| match &tops[top][..] {
        [file] => download.read(&file.content, MAX_FILE_BYTES).ok(),
        _ => None,
    };
    // `week_3_1_ada.rs` and `week_3_2_bo.rs` are two people's. And in Canvas one id is one file.
    by_numbers.retain(|(_, upload), sharers| {
        let names = sharers.iter().map(|(_, label)| stem(&label.original));
        let names = names.map(|name| String::from(split_copy_number(&name).0));
        let sums = sharers.iter().filter_map(|(top, _)| contents(top));
        sharers.len() == 1
            || names.into_iter().collect::<BTreeSet<_>>().len() == 1
                && (*upload == 0 || sums.map(checksum).collect::<BTreeSet<_>>().len() <= 1)
    });
    by_numbers.into_values().flatten().collect()
}

fn own_label(top: &str, entries: &[Entry], lesson: &Lesson) -> Label {
    let is_file =
        |entry: &Entry| entry.path.len() == 1 && !matches!(entry.content, Content::Folder);
    let label = plain_label(top, entries.iter().any(is_file));
    // Where the rest names nobody, the date is all that tells two students apart.
    match label.student.undated() {
        Some(student) if !is_lessons_name(&student.name, lesson) => Label { student, ..label },
        _ => label,
    }
}

fn stem(name: &str) -> String {
    plain_label(name, true).student.name
}

/// What everyone's file is called, but for a date or a copy's number.
fn is_lessons_name(name: &str, lesson: &Lesson) -> bool {
    let named = Student::named(&stem(name));
    let name = named.undated().unwrap_or(named).name;
    let editor_file = lesson.editor_file();
    let paths = [&lesson.work].into_iter().chain(&editor_file);
    let mut usual = (paths.flat_map(|path| path.split('/')).map(stem))
        .chain([format!("hand-in-{}", lesson.id)]);
    usual.any(|usual| usual == name || usual == split_copy_number(&name).0)
}

/// A folder that holds a class, or a section of one, rather than one student's work.
fn is_wrapper(entries: &[Entry], alone: bool, lesson: &Lesson) -> bool {
    let inside: BTreeSet<&str> = entries
        .iter()
        .filter_map(|entry| Some(entry.path.get(1)?.as_str()))
        .collect();
    let from_lms = owners_among(inside.iter().copied());
    let is_one_file = inside.len() == 1 && entries.iter().all(|entry| entry.path.len() <= 2);
    let has_own_work = inside.iter().any(|name| is_lessons_name(name, lesson));
    let is_one_student = inside.is_empty() || is_one_file || has_own_work;
    from_lms > 1 || alone && (from_lms == 1 || !is_one_student)
}
