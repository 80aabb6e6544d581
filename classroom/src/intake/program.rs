//! Picks the folder that counts for a program in Rust, and fills in the files that it lacks.

use super::bundle::{Bundle, File};
use super::choice::{Choice, NothingToGrade, describe, list_briefly};
use super::other_files::ungraded_files;
use crate::age::{self, Age};
use crate::status::GradeStatus;
use grader::course::{Lesson, file_name, folder_of};
use grader::text::{decode, one_line};
use grader::{Kit, Submission};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A student who zips the whole kit sends these folders along, and none holds their work.
const KIT_FOLDERS: [&str; 7] = [
    "backups",
    "holdouts",
    "lessons",
    "solutions",
    "starters",
    "target",
    "tests",
];

/// The contents of the lesson's untouched `.rs` files, by name.
type Starters<'a> = BTreeMap<&'a str, Vec<u8>>;

/// A folder of the student's that has some of the lesson's files.
struct Attempt<'a> {
    folder: &'a str,
    /// The latest copy of each file, by the name that the lesson gives it.
    files: BTreeMap<&'a str, &'a File>,
    /// The latest of those files that differ from the starter's.
    latest_edit: Option<&'a File>,
}

impl<'a> Attempt<'a> {
    /// A folder with only a `main.rs` may be any lesson's program.
    fn has_more_than_main(&self) -> bool {
        self.files.keys().any(|name| *name != "main.rs")
    }

    /// Whether the folder, or the package that it is the `src` of, has the name of this lesson's.
    fn is_named_for(&self, lesson: &Lesson) -> bool {
        file_name(self.folder.trim_end_matches("/src")) == file_name(lesson.folder())
    }

    /// The file that stands for the attempt, when attempts are dated or listed.
    fn representative(&self) -> Option<&'a File> {
        self.latest_edit.or(self.files.values().next().copied())
    }
}

/// Only the files that are `is_wanted` can make a folder count.
pub fn choose_rust<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &'a Lesson,
    is_wanted: impl Fn(&File) -> bool,
) -> Result<Choice<'a>, NothingToGrade> {
    let starters: Starters = lesson
        .files
        .iter()
        .chain([&lesson.work])
        .map(|path| file_name(path))
        .filter(|name| name.ends_with(".rs"))
        .map(|name| (name, kit.starter(lesson, name).unwrap_or_default()))
        .collect();
    let mut attempts = find_attempts(
        bundle.files.iter().filter(|file| is_wanted(file)),
        &starters,
    );
    keep_likeliest(&mut attempts, kit, lesson);
    let candidates: Vec<&File> = attempts
        .iter()
        .filter_map(Attempt::representative)
        .collect();
    let Some(chosen) = latest(&candidates) else {
        return Err(nothing_to_grade(bundle, &starters, lesson));
    };

    let is_edited = attempts[chosen].latest_edit.is_some();
    let passed_over = candidates
        .iter()
        .enumerate()
        .filter(|(index, _)| *index != chosen && is_edited)
        .map(|(_, file)| describe(file))
        .collect();
    let considered: Vec<&File> = attempts
        .iter()
        .flat_map(|attempt| attempt.files.values().copied())
        .collect();
    let mut skipped = bundle.damaged.clone();
    skipped.extend(ungraded_files(bundle, &considered, !is_edited, kit, lesson));
    Ok(Choice {
        file: candidates[chosen],
        age: age_of(candidates[chosen]),
        submission: assemble(&attempts[chosen], starters, bundle, lesson),
        hand_in: None,
        passed_over,
        skipped,
        question: None,
    })
}

pub fn is_in_kit_folder(file: &File) -> bool {
    file.path.split('/').any(|part| KIT_FOLDERS.contains(&part))
}

fn find_attempts<'a>(
    files: impl Iterator<Item = &'a File>,
    starters: &Starters<'a>,
) -> Vec<Attempt<'a>> {
    let mut folders: BTreeMap<&str, BTreeMap<&str, Vec<&File>>> = BTreeMap::new();
    for file in files.filter(|file| !is_in_kit_folder(file)) {
        let own_name = file_name(&file.path);
        if let Some(name) = starters.keys().find(|name| is_copy_of(name, own_name)) {
            let folder = folders.entry(folder_of(&file.path)).or_default();
            folder.entry(name).or_default().push(file);
        }
    }
    let mut attempts = Vec::new();
    for (folder, copies_by_name) in folders {
        let files: BTreeMap<&str, &File> = copies_by_name
            .into_iter()
            .filter_map(|(name, copies)| Some((name, copies[latest(&copies)?])))
            .collect();
        let edited: Vec<&File> = files
            .iter()
            .filter(|(name, file)| without_spaces(&file.bytes) != without_spaces(&starters[*name]))
            .map(|(_, file)| *file)
            .collect();
        attempts.push(Attempt {
            folder,
            latest_edit: latest(&edited).map(|index| edited[index]),
            files,
        });
    }
    attempts
}

/// A student may send every lesson's folder, and several of those have a `main.rs`. This keeps the
/// folders that are most likely to be their work for this lesson.
fn keep_likeliest(attempts: &mut Vec<Attempt>, kit: &Kit, lesson: &Lesson) {
    attempts.retain(|attempt| {
        let package = attempt
            .folder
            .strip_suffix("/src")
            .unwrap_or(attempt.folder);
        let is_its_folder = |other: &Lesson| {
            other.id != lesson.id && file_name(other.folder()) == file_name(package)
        };
        attempt.has_more_than_main() || !kit.course.lessons.iter().any(is_its_folder)
    });
    let is_edited = |attempt: &Attempt| attempt.latest_edit.is_some();
    let has_right_name = |attempt: &Attempt| attempt.is_named_for(lesson);
    if lesson.has_manifest()
        && attempts
            .iter()
            .any(|one| has_right_name(one) && is_edited(one))
    {
        attempts.retain(has_right_name);
    }
    if attempts.iter().any(is_edited) {
        attempts.retain(is_edited);
    }
    if attempts.iter().any(Attempt::has_more_than_main) {
        attempts.retain(Attempt::has_more_than_main);
    }
}

/// Lays the attempt's files over the starter's, with any modules that the student has added.
fn assemble(attempt: &Attempt, starters: Starters, bundle: &Bundle, lesson: &Lesson) -> Submission {
    let mut files: BTreeMap<PathBuf, Vec<u8>> = BTreeMap::new();
    for (name, bytes) in starters {
        files.insert(name.into(), bytes);
    }
    let prefix = match attempt.folder {
        "." => String::new(),
        folder => format!("{folder}/"),
    };
    for file in &bundle.files {
        if let Some(path) = file.path.strip_prefix(&prefix)
            && path.ends_with(".rs")
        {
            files.insert(path.into(), file.bytes.clone());
        }
    }
    for (name, file) in &attempt.files {
        files.insert(name.into(), file.bytes.clone());
    }
    // A student's own manifest is never used, so only the contents of their `src` count.
    let root = Path::new(if lesson.has_manifest() { "src" } else { "" });
    let files = files
        .into_iter()
        .map(|(path, bytes)| (root.join(path), bytes));
    Submission::from_files(
        lesson.folder(),
        lesson.main_file().as_ref(),
        files.collect(),
    )
}

fn nothing_to_grade(bundle: &Bundle, starters: &Starters, lesson: &Lesson) -> NothingToGrade {
    if !bundle.refused.is_empty() {
        (GradeStatus::Refused, list_briefly(&bundle.refused))
    } else if !bundle.damaged.is_empty() {
        (GradeStatus::Unreadable, list_briefly(&bundle.damaged))
    } else {
        let mut names: Vec<&str> = starters.keys().copied().collect();
        let mains = lesson.languages.values().filter_map(|files| files.first());
        names.extend(mains.map(String::as_str));
        let reason = format!("it has none of the lesson's files ({})", names.join(", "));
        (GradeStatus::NoWork, reason)
    }
}

/// An LMS or a browser renames a second `service.rs` to `service-1.rs` or `service (2).rs`.
fn is_copy_of(name: &str, other: &str) -> bool {
    let other = other.to_lowercase();
    let added = other
        .strip_prefix(name.trim_end_matches(".rs"))
        .and_then(|rest| rest.strip_suffix(".rs"));
    added.is_some_and(|added| !added.contains(char::is_alphabetic))
}

pub fn without_spaces(bytes: &[u8]) -> String {
    let text = decode(bytes).unwrap_or_default();
    text.split_whitespace().collect()
}

pub fn latest(files: &[&File]) -> Option<usize> {
    let ages: Vec<Age> = files.iter().map(|file| age_of(file)).collect();
    age::latest(&ages)
}

pub fn age_of(file: &File) -> Age {
    Age {
        upload: file.upload,
        handed_in: String::new(),
        path: one_line(&file.path, 300),
        modified: file.modified,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_lessons_own_folder_counts_with_the_modules_that_were_added_to_it() {
        let kit = Kit::at(Kit::built_from()).unwrap();
        let lesson = kit.course.lesson("server").unwrap();
        let mut bundle = Bundle::default();
        // Each file is newer than the one before, so the latest of all is not the one that counts.
        let paths = [
            "kit/practical-work/server/src/main.rs",
            "kit/practical-work/server/src/tools/add.rs",
            "kit/practical-work/server/build.rs",
            "kit/practical-work/client/src/main.rs",
            "kit/scratch/main.rs",
            "kit/solutions/server/src/main.rs",
        ];
        for (path, modified) in paths.into_iter().zip(1..) {
            bundle.files.push(File {
                path: path.into(),
                bytes: format!("// {path}").into_bytes(),
                upload: 0,
                modified,
            });
        }
        let choice = choose_rust(&bundle, &kit, lesson, |_| true).unwrap();
        assert_eq!(choice.file.path, paths[0]);
        let files = choice.submission.folder.unwrap().files;
        let names: Vec<_> = files
            .iter()
            .map(|(path, _)| path.to_str().unwrap())
            .collect();
        assert_eq!(names, ["src/main.rs", "src/tools/add.rs"]);
        assert_eq!(files[0].1, bundle.files[0].bytes);
    }
}
