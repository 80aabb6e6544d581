//! Picks the folder that counts for a program exercise, and fills in the files that it lacks.

use super::bundle::{Bundle, File};
use super::choice::{Choice, describe, listed};
use super::other_files::not_graded;
use crate::age::{self, Age};
use crate::status::GradeStatus;
use grader::course::{Lesson, file_name, folder_of};
use grader::text::{decode, one_line};
use grader::{Kit, Submission};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What a student who zips the whole kit sends along.
const NOT_THEIR_WORK: [&str; 7] = [
    "backups",
    "holdouts",
    "lessons",
    "solutions",
    "starters",
    "target",
    "tests",
];

/// One folder that has some of the lesson's files, by their proper names.
struct Attempt<'a> {
    folder: &'a str,
    files: BTreeMap<&'a str, &'a File>,
    /// Of the files that differ from the starter's.
    latest_edit: Option<&'a File>,
}

pub fn choose<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &'a Lesson,
) -> Result<Choice<'a>, (GradeStatus, String)> {
    let names = lesson
        .files
        .iter()
        .map(String::as_str)
        .chain([file_name(&lesson.work)]);
    let read = |name| (name, kit.starter(lesson, name).unwrap_or_default());
    let starters: BTreeMap<_, _> = names
        .filter(|name| name.ends_with(".rs"))
        .map(read)
        .collect();
    let mut attempts = attempts(bundle, &starters);
    // A student may send every lesson's folder, and several have a `main.rs`.
    let others = kit
        .course
        .lessons
        .iter()
        .filter(|other| other.id != lesson.id);
    let others: Vec<_> = others.map(|other| file_name(other.folder())).collect();
    attempts.retain(|attempt| {
        let folder = attempt
            .folder
            .strip_suffix("/src")
            .unwrap_or(attempt.folder);
        !others.contains(&file_name(folder)) || attempt.files.keys().any(|name| *name != "main.rs")
    });
    let has_its_name = |attempt: &Attempt| {
        attempt.folder.trim_end_matches("/src").rsplit('/').next()
            == Some(file_name(lesson.folder()))
    };
    if lesson.has_manifest()
        && attempts
            .iter()
            .any(|attempt| has_its_name(attempt) && attempt.latest_edit.is_some())
    {
        attempts.retain(has_its_name);
    }
    let edited = attempts.iter().any(|attempt| attempt.latest_edit.is_some());
    attempts.retain(|attempt| attempt.latest_edit.is_some() == edited);
    // `main.rs` alone may be any program's.
    let is_this_lesson = |attempt: &Attempt| attempt.files.keys().any(|name| *name != "main.rs");
    if attempts.iter().any(is_this_lesson) {
        attempts.retain(is_this_lesson);
    }
    let mark = |attempt: &Attempt<'a>| {
        attempt
            .latest_edit
            .or(attempt.files.values().next().copied())
    };
    let marks: Vec<_> = attempts.iter().filter_map(mark).collect();
    let Some(index) = latest(&marks) else {
        let wanted = starters.keys().copied().collect::<Vec<_>>().join(", ");
        return Err(match (&bundle.refused[..], &bundle.damaged[..]) {
            ([], []) => (GradeStatus::NoWork, format!("it has none of {wanted}")),
            ([], damaged) => (GradeStatus::Unreadable, listed(damaged)),
            (refused, _) => (GradeStatus::Refused, listed(refused)),
        });
    };
    let chosen = &attempts[index];
    let mut files: BTreeMap<_, _> = starters
        .into_iter()
        .map(|(name, bytes)| (PathBuf::from(name), bytes))
        .collect();
    // Modules that the student added come along.
    for file in bundle
        .files
        .iter()
        .filter(|file| file.path.ends_with(".rs"))
    {
        let inside = if chosen.folder == "." {
            Some(&*file.path)
        } else {
            file.path.strip_prefix(&format!("{}/", chosen.folder))
        };
        files.extend(inside.map(|path| (path.into(), file.bytes.clone())));
    }
    files.extend(
        chosen
            .files
            .iter()
            .map(|(name, file)| (name.into(), file.bytes.clone())),
    );
    if lesson.has_manifest() {
        // No manifest of a student's is built from, so it is only their `src` that counts.
        files = files
            .into_iter()
            .map(|(path, bytes)| (Path::new("src").join(path), bytes))
            .collect();
    }
    let others = marks
        .iter()
        .enumerate()
        .filter(|(other, _)| *other != index && edited);
    let read = attempts.iter().flat_map(|attempt| attempt.files.values());
    let read: Vec<&File> = read.copied().collect();
    let mut unreadable = bundle.damaged.clone();
    unreadable.extend(not_graded(bundle, &read, !edited, kit, lesson));
    Ok(Choice {
        file: marks[index],
        age: age_of(marks[index]),
        submission: Submission::from_files(
            lesson.folder(),
            lesson.main_file().as_ref(),
            files.into_iter().collect(),
        ),
        hand_in: None,
        passed_over: others.map(|(_, file)| describe(file)).collect(),
        unreadable,
    })
}

fn attempts<'a>(bundle: &'a Bundle, starters: &BTreeMap<&'a str, Vec<u8>>) -> Vec<Attempt<'a>> {
    let mut folders = BTreeMap::<_, BTreeMap<_, Vec<_>>>::new();
    for file in &bundle.files {
        let name = starters
            .keys()
            .find(|name| is_copy_of(name, file_name(&file.path)));
        if let Some(name) = name.filter(|_| {
            !file
                .path
                .split('/')
                .any(|part| NOT_THEIR_WORK.contains(&part))
        }) {
            folders
                .entry(folder_of(&file.path))
                .or_default()
                .entry(*name)
                .or_default()
                .push(file);
        }
    }
    let words = |bytes: &[u8]| {
        decode(bytes)
            .unwrap_or_default()
            .split_whitespace()
            .collect::<String>()
    };
    let attempt = |(folder, copies): (_, BTreeMap<&'a str, Vec<&'a File>>)| {
        let newest = copies
            .into_iter()
            .filter_map(|(name, copies)| Some((name, copies[latest(&copies)?])));
        let files: BTreeMap<_, _> = newest.into_iter().collect();
        let edited = files
            .iter()
            .filter(|(name, file)| words(&file.bytes) != words(&starters[*name]));
        let edited: Vec<_> = edited.map(|(_, file)| *file).collect();
        Attempt {
            folder,
            latest_edit: latest(&edited).map(|index| edited[index]),
            files,
        }
    };
    folders.into_iter().map(attempt).collect()
}

/// An LMS or a browser makes `service-1.rs` or `service (2).rs` of a second `service.rs`.
fn is_copy_of(name: &str, other: &str) -> bool {
    let other = other.to_lowercase();
    let added = other
        .strip_prefix(name.trim_end_matches(".rs"))
        .and_then(|rest| rest.strip_suffix(".rs"));
    added.is_some_and(|added| !added.contains(char::is_alphabetic))
}

fn latest(files: &[&File]) -> Option<usize> {
    let ages: Vec<_> = files.iter().map(|file| age_of(file)).collect();
    age::latest(&ages.iter().collect::<Vec<_>>())
}

fn age_of(file: &File) -> Age {
    Age {
        upload: file.upload,
        handed_in: Default::default(),
        path: one_line(&file.path, 300),
        modified: file.modified,
    }
}
