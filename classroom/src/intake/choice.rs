//! Picks the file that counts. It goes by what a file holds, since files get renamed.

use super::other_files::not_graded;
use super::rank::{Authorship, Starter};
use super::{Bundle, File};
use crate::age::{self, Age};
use crate::evidence::HandIn;
use crate::status::GradeStatus;
use grader::course::Lesson;
use grader::editor::is_editor_file;
use grader::text::one_line;
use grader::{Kit, Submission};
use std::cmp::Reverse;
use std::path::Path;

const MAX_CANDIDATES: usize = 300;

pub struct Choice<'a> {
    pub file: &'a File,
    pub age: Age,
    pub submission: Submission,
    pub hand_in: Option<HandIn<'a>>,
    /// Further attempts at this lesson that differ from the one that counts.
    pub passed_over: Vec<String>,
    /// Files that should have been work, and could not be read or are of a kind that we don't grade.
    pub unreadable: Vec<String>,
}

struct Attempt<'a> {
    file: &'a File,
    submission: Submission,
    authorship: Authorship,
}

/// The error is why there is nothing to grade.
pub fn choose<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &'a Lesson,
) -> Result<Choice<'a>, (GradeStatus, String)> {
    let files: Vec<&File> = bundle
        .files
        .iter()
        .filter(|file| could_be_work(file, kit))
        .collect();
    if files.len() > MAX_CANDIDATES {
        return Err((
            GradeStatus::Refused,
            format!("it has over {MAX_CANDIDATES} notebooks and Rust files"),
        ));
    }
    let starter = Starter::read(kit, lesson);
    let mut attempts = Vec::new();
    let mut unreadable = bundle.damaged.clone();
    let mut other_lesson = None;
    // These are either attempts that are weighed below, or are named as unreadable.
    let mut accounted_for = Vec::new();
    for file in files {
        let submission = Submission::from_bytes(neutral_name(file, lesson), &file.bytes);
        let attempts_any = |lesson: &Lesson| {
            lesson
                .exercises
                .iter()
                .any(|e| submission.function(&e.name).is_some())
        };
        if let Some(cause) = &submission.unreadable {
            unreadable.push(format!("{}: {cause}", one_line(&file.path, 150)));
            accounted_for.push(file);
        } else if attempts_any(lesson) {
            attempts.push(Attempt {
                authorship: starter.authorship(file, &submission),
                file,
                submission,
            });
        } else if let Some(other) = kit.course.lessons.iter().find(|other| attempts_any(other)) {
            other_lesson = Some(other);
        } else if has_name_of_work(file, lesson) {
            // Its functions may be misspelt, which the engine explains.
            attempts.push(Attempt {
                authorship: Authorship::Unknown,
                file,
                submission,
            });
        }
    }
    if other_lesson.is_some() {
        attempts.retain(|attempt| attempt.authorship != Authorship::Unknown);
    }
    if let Some((chosen, age)) = take_best(&mut attempts, bundle, lesson) {
        let file = chosen.file;
        let submission = chosen.submission;
        let is_rival = |other: &&Attempt| match other.authorship {
            _ if other.file.bytes == file.bytes => false,
            Authorship::Unknown | Authorship::Untouched => false,
            Authorship::NotesOnly => true,
            own => own == chosen.authorship,
        };
        let rivals = attempts.iter().filter(is_rival);
        let passed_over = rivals.map(|rival| describe(rival.file)).collect();
        let is_untouched = chosen.authorship <= Authorship::NotesOnly;
        let is_blank = |other: &&Attempt| {
            [Authorship::Untouched, Authorship::NotesOnly].contains(&other.authorship)
        };
        accounted_for.extend(attempts.iter().filter(is_blank).map(|other| other.file));
        accounted_for.push(file);
        unreadable.extend(not_graded(
            bundle,
            &accounted_for,
            is_untouched,
            kit,
            lesson,
        ));
        // The same notebook may have come both bare and in its hand-in.
        let mut copies = bundle
            .files
            .iter()
            .rev()
            .filter(|copy| copy.bytes == file.bytes);
        let hand_in = HandIn::around(file, bundle)
            .or_else(|| copies.find_map(|copy| HandIn::around(copy, bundle)));
        return Ok(Choice {
            file,
            age,
            submission,
            hand_in,
            passed_over,
            unreadable,
        });
    }
    Err(if let Some(other) = other_lesson {
        (
            GradeStatus::WrongLesson,
            format!("this is {}, not {}", other.title, lesson.title),
        )
    } else if !bundle.refused.is_empty() {
        (GradeStatus::Refused, listed(&bundle.refused))
    } else if !unreadable.is_empty() {
        (GradeStatus::Unreadable, listed(&unreadable))
    } else {
        let names: Vec<String> = bundle
            .files
            .iter()
            .map(|file| one_line(&file.path, 150))
            .collect();
        let found = if names.is_empty() {
            "no files".into()
        } else {
            listed(&names)
        };
        (
            GradeStatus::NoWork,
            format!(
                "no notebook or Rust file for {} (found {found})",
                lesson.title
            ),
        )
    })
}

/// The student's own work, then the lesson's kind of file, then the latest.
fn take_best<'a>(
    attempts: &mut Vec<Attempt<'a>>,
    bundle: &Bundle,
    lesson: &Lesson,
) -> Option<(Attempt<'a>, Age)> {
    let rank = |attempt: &Attempt| {
        let rust = attempt.submission.file.as_ref();
        let is_expected_kind = is_notebook(attempt.file) == lesson.is_notebook()
            || rust.is_some_and(|file| is_editor_file(&file.code));
        (attempt.authorship, is_expected_kind)
    };
    attempts.sort_by_cached_key(|attempt| Reverse(rank(attempt)));
    let best = rank(attempts.first()?);
    let age = |Attempt { file, .. }: &Attempt| Age {
        upload: file.upload,
        handed_in: HandIn::around(file, bundle)
            .and_then(|hand_in| hand_in.last_event())
            .unwrap_or_default(),
        path: one_line(&file.path, 300),
        modified: file.modified,
    };
    let equals = attempts.iter().take_while(|attempt| rank(attempt) == best);
    let mut ages: Vec<Age> = equals.map(age).collect();
    let latest = age::latest(&ages.iter().collect::<Vec<_>>())?;
    Some((attempts.remove(latest), ages.swap_remove(latest)))
}

fn could_be_work(file: &File, kit: &Kit) -> bool {
    let name = file.path.rsplit('/').next().unwrap_or("").to_lowercase();
    if name.ends_with(".rs") || name.contains(".ipynb") {
        return true;
    }
    let prose_or_record = [".md", ".html", ".toml", ".jsonl", ".log", ".wire"];
    let text = grader::source::decode(&file.bytes).unwrap_or_default();
    let exercises = || {
        kit.course
            .lessons
            .iter()
            .flat_map(|lesson| &lesson.exercises)
    };
    match text.trim_start().starts_with('{') {
        _ if prose_or_record.iter().any(|ending| name.ends_with(ending)) => false,
        true => text.contains("\"cell_type\"") && text.contains("\"cells\""),
        false => exercises().any(|e| text.contains(&format!("fn {}", e.name))),
    }
}

fn has_name_of_work(file: &File, lesson: &Lesson) -> bool {
    let stem = Path::new(&lesson.work)
        .file_stem()
        .and_then(|stem| stem.to_str());
    file.path
        .rsplit('/')
        .next()
        .zip(stem)
        .is_some_and(|(name, stem)| name.starts_with(stem))
}

fn is_notebook(file: &File) -> bool {
    let text = grader::source::decode(&file.bytes).unwrap_or_default();
    let is_rust = text.contains("fn ") && !text.contains("\"cells\"") && !text.starts_with('<');
    text.trim_start().starts_with('{') || file.path.to_lowercase().contains(".ipynb") && !is_rust
}

/// Reports quote this name, so it must not be one that gives the student away.
fn neutral_name<'a>(file: &File, lesson: &'a Lesson) -> &'a str {
    match (is_notebook(file), lesson.is_notebook()) {
        (true, false) => "notebook.ipynb",
        (false, true) => "answer.rs",
        _ => lesson.work.rsplit('/').next().unwrap_or(&lesson.work),
    }
}

pub fn describe(file: &File) -> String {
    let path = one_line(&file.path, 150);
    match file.upload {
        0 => path,
        upload => format!("{path} (upload {upload})"),
    }
}

pub fn listed(items: &[String]) -> String {
    match items.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{}; and {} more", first.join("; "), rest.len())
        }
        _ => items.join("; "),
    }
}
