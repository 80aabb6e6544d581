//! Picks the file that counts. It goes by what a file holds, since files get renamed.

use super::authorship::{Authorship, Starter};
use super::other_files::ungraded_files;
use super::{Bundle, File};
use crate::age::{self, Age};
use crate::evidence::HandIn;
use crate::status::GradeStatus;
use grader::course::{Lesson, file_name};
use grader::editor::is_editor_file;
use grader::text::one_line;
use grader::{Kit, Submission};
use std::cmp::Reverse;
use std::path::Path;

const MAX_CANDIDATES: usize = 300;

/// The status to give a submission that has nothing to grade, and the reason for it.
pub type NothingToGrade = (GradeStatus, String);

/// The work that counts for one student.
pub struct Choice<'a> {
    pub file: &'a File,
    pub age: Age,
    pub submission: Submission,
    /// The records that came with the file, if it came in a hand-in ZIP.
    pub hand_in: Option<HandIn<'a>>,
    /// Further attempts at this lesson that differ from the one that counts.
    pub passed_over: Vec<String>,
    /// Files that should have been work, and could not be read or are of a kind that we don't grade.
    pub skipped: Vec<String>,
    /// Why a person must decide before this work can be graded.
    pub question: Option<String>,
}

struct Attempt<'a> {
    file: &'a File,
    submission: Submission,
    authorship: Authorship,
}

/// What a student's notebooks and Rust files turn out to be.
#[derive(Default)]
struct Candidates<'a> {
    attempts: Vec<Attempt<'a>>,
    /// The files that could not be parsed, each with a line that says why.
    unreadable: Vec<(&'a File, String)>,
    /// The title of another lesson, if a file is work for that one.
    other_lesson: Option<String>,
}

/// Picks the file to grade, for a lesson whose exercises are functions.
pub fn choose_file<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &'a Lesson,
) -> Result<Choice<'a>, NothingToGrade> {
    let Candidates {
        mut attempts,
        unreadable,
        other_lesson,
    } = read_candidates(bundle, kit, lesson)?;
    let (mut considered, problems): (Vec<&File>, Vec<String>) = unreadable.into_iter().unzip();
    let mut skipped = [bundle.damaged.clone(), problems].concat();
    let Some((chosen, age)) = take_best(&mut attempts, bundle, lesson) else {
        return Err(nothing_to_grade(bundle, lesson, other_lesson, &skipped));
    };
    let file = chosen.file;

    let is_worth_naming = |other: &&Attempt| match other.authorship {
        _ if other.file.bytes == file.bytes => false,
        Authorship::Unknown | Authorship::Untouched => false,
        Authorship::NotesOnly => true,
        authorship => authorship == chosen.authorship,
    };
    let passed_over = attempts
        .iter()
        .filter(is_worth_naming)
        .map(|other| describe(other.file))
        .collect();

    considered.push(file);
    for other in &attempts {
        if matches!(
            other.authorship,
            Authorship::Untouched | Authorship::NotesOnly
        ) {
            considered.push(other.file);
        }
    }
    let is_untouched = chosen.authorship <= Authorship::NotesOnly;
    skipped.extend(ungraded_files(
        bundle,
        &considered,
        is_untouched,
        kit,
        lesson,
    ));

    // The same notebook may have come both by itself and in its hand-in.
    let copies = bundle
        .files
        .iter()
        .rev()
        .filter(|copy| copy.bytes == file.bytes);
    let hand_in = [file]
        .into_iter()
        .chain(copies)
        .find_map(|copy| HandIn::around(copy, bundle));
    Ok(Choice {
        file,
        age,
        submission: chosen.submission,
        hand_in,
        passed_over,
        skipped,
        question: None,
    })
}

fn read_candidates<'a>(
    bundle: &'a Bundle,
    kit: &Kit,
    lesson: &Lesson,
) -> Result<Candidates<'a>, NothingToGrade> {
    let files: Vec<&File> = bundle
        .files
        .iter()
        .filter(|file| could_be_work(file, kit))
        .collect();
    if files.len() > MAX_CANDIDATES {
        let reason = format!("it has over {MAX_CANDIDATES} notebooks and Rust files");
        return Err((GradeStatus::Refused, reason));
    }
    let starter = Starter::read(kit, lesson);
    let mut found = Candidates::default();
    for file in files {
        let submission = Submission::from_bytes(neutral_name(file, lesson), &file.bytes);
        let is_work_for = |lesson: &Lesson| {
            let mut exercises = lesson.exercises.iter();
            exercises.any(|exercise| submission.function(&exercise.name).is_some())
        };
        if let Some(cause) = &submission.unreadable {
            let problem = format!("{}: {cause}", one_line(&file.path, 150));
            found.unreadable.push((file, problem));
        } else if is_work_for(lesson) {
            found.attempts.push(Attempt {
                authorship: starter.authorship(file, &submission),
                file,
                submission,
            });
        } else if let Some(other) = kit.course.lessons.iter().find(|other| is_work_for(other)) {
            found.other_lesson = Some(other.title.clone());
        } else if has_name_of_work(file, lesson) {
            // Its functions may be misspelt, which the engine explains.
            found.attempts.push(Attempt {
                authorship: Authorship::Unknown,
                file,
                submission,
            });
        }
    }
    if found.other_lesson.is_some() {
        found
            .attempts
            .retain(|attempt| attempt.authorship != Authorship::Unknown);
    }
    Ok(found)
}

fn nothing_to_grade(
    bundle: &Bundle,
    lesson: &Lesson,
    other_lesson: Option<String>,
    unreadable: &[String],
) -> NothingToGrade {
    let title = &lesson.title;
    if let Some(other) = other_lesson {
        (
            GradeStatus::WrongLesson,
            format!("this is {other}, not {title}"),
        )
    } else if !bundle.refused.is_empty() {
        (GradeStatus::Refused, list_briefly(&bundle.refused))
    } else if !unreadable.is_empty() {
        (GradeStatus::Unreadable, list_briefly(unreadable))
    } else {
        let names: Vec<String> = bundle
            .files
            .iter()
            .map(|file| one_line(&file.path, 150))
            .collect();
        let found = if names.is_empty() {
            "no files".into()
        } else {
            list_briefly(&names)
        };
        let reason = format!("no notebook or Rust file for {title} (found {found})");
        (GradeStatus::NoWork, reason)
    }
}

/// Removes the attempt that counts, and returns it. It is the one that is most the student's own.
/// A tie goes to the kind of file that the lesson uses, and then to the latest.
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
    let latest = age::latest(&ages)?;
    Some((attempts.remove(latest), ages.swap_remove(latest)))
}

fn could_be_work(file: &File, kit: &Kit) -> bool {
    let name = file_name(&file.path).to_lowercase();
    if name.ends_with(".rs") || name.contains(".ipynb") {
        return true;
    }
    let prose_or_record = [".md", ".html", ".toml", ".jsonl", ".log", ".wire"];
    if prose_or_record.iter().any(|ending| name.ends_with(ending)) {
        return false;
    }
    let text = grader::source::decode(&file.bytes).unwrap_or_default();
    if text.trim_start().starts_with('{') {
        return text.contains("\"cell_type\"") && text.contains("\"cells\"");
    }
    let mut exercises = kit
        .course
        .lessons
        .iter()
        .flat_map(|lesson| &lesson.exercises);
    exercises.any(|exercise| text.contains(&format!("fn {}", exercise.name)))
}

fn has_name_of_work(file: &File, lesson: &Lesson) -> bool {
    let stem = Path::new(&lesson.work)
        .file_stem()
        .and_then(|stem| stem.to_str());
    stem.is_some_and(|stem| file_name(&file.path).starts_with(stem))
}

fn is_notebook(file: &File) -> bool {
    let text = grader::source::decode(&file.bytes).unwrap_or_default();
    let is_rust = text.contains("fn ") && !text.contains("\"cells\"") && !text.starts_with('<');
    text.trim_start().starts_with('{') || (file.path.to_lowercase().contains(".ipynb") && !is_rust)
}

/// The name to grade a file under. Reports quote it, and a marker may be scoring with names hidden,
/// so it can't be the name that the student chose.
fn neutral_name<'a>(file: &File, lesson: &'a Lesson) -> &'a str {
    match (is_notebook(file), lesson.is_notebook()) {
        (true, false) => "notebook.ipynb",
        (false, true) => "answer.rs",
        _ => file_name(&lesson.work),
    }
}

/// A file's path for a message, with Canvas's id if it has one.
pub fn describe(file: &File) -> String {
    let path = one_line(&file.path, 150);
    match file.upload {
        0 => path,
        upload => format!("{path} (upload {upload})"),
    }
}

/// Joins the first three items, and counts the rest.
pub fn list_briefly(items: &[String]) -> String {
    match items.split_at_checked(3) {
        Some((first, rest)) if !rest.is_empty() => {
            format!("{}; and {} more", first.join("; "), rest.len())
        }
        _ => items.join("; "),
    }
}
