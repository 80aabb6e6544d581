//! `check list`. Progress is graded afresh, so it is never out of date.

use crate::grade::{needs_a_program, own_work};
use anyhow::Result;
use colored::Colorize;
use grader::course::{Exercise, Lesson};
use grader::editor::Work;
use grader::language::{Start, work_passed_over};
use grader::records::progress::{self, Help};
use grader::{Grader, Kit, LessonReport, Status};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;

/// A line for each lesson. Exercises are listed for the current one, and where help was opened.
pub fn list(grader: &Grader) -> Result<String> {
    let current = current(grader)?;
    let mut text = String::from("\n");
    let mut unread = String::new();
    for lesson in &grader.kit.course.lessons {
        if is_left_for_later(&grader.kit, lesson) {
            text += &lesson_line(lesson, false, "new");
            continue;
        }
        let report = match own_work(grader, lesson) {
            Err(error) if needs_a_program(&grader.kit, lesson) => {
                let id = format!("{:7}", lesson.id).bold();
                text += &format!("{} {id} not graded: {error:#}\n", "!".red());
                continue;
            }
            report => report?,
        };
        let help = progress::help(&grader.kit, lesson).unwrap_or_else(|error| {
            unread = format!("Hints are not shown: {error:#}\n");
            BTreeMap::new()
        });
        let count = format!("{}/{}", report.passed, report.total);
        text += &lesson_line(lesson, report.complete(), &count);
        for Exercise { name, .. } in &lesson.exercises {
            let help = help.get(name).copied().unwrap_or_default();
            if current.is_some_and(|current| current.id == lesson.id) || help != Help::default() {
                text += &exercise_line(&report, name, help);
            }
        }
    }
    text += &unread;
    for lesson in &grader.kit.course.lessons {
        if let Some(other) = work_passed_over(&grader.kit, lesson) {
            text += &format!("Note: {}.\n", other.note);
        }
    }
    Ok(match current {
        Some(lesson) => format!(
            "{text}\nNext: read {}, and edit {}\n",
            lesson.page,
            to_edit(&grader.kit, lesson)
        ),
        None => format!("{text}\nEvery lesson's checks pass.\n"),
    })
}

fn lesson_line(lesson: &Lesson, is_complete: bool, count: &str) -> String {
    let mark = if is_complete {
        "✓".green()
    } else {
        "…".yellow()
    };
    format!(
        "{mark} {} {count:6} {}: {}\n",
        format!("{:7}", lesson.id).bold(),
        lesson.title,
        lesson.topic
    )
}

/// Whether the lesson has libraries to build, which takes minutes, and its starter is untouched.
fn is_left_for_later(kit: &Kit, lesson: &Lesson) -> bool {
    if lesson.libraries.is_empty() {
        return false;
    }
    let language = Start::of(kit, lesson)
        .ok()
        .and_then(|start| start.language());
    let files = language.map_or(Vec::new(), |language| lesson.files_in(language));
    let is_untouched = |path: &String| {
        let bytes = crate::files::read(&kit.work_folder.join(path));
        bytes.is_ok_and(|bytes| kit.is_starter(lesson, path, &bytes))
    };
    files.contains(&Work::of(kit, lesson).path) && files.iter().all(is_untouched)
}

/// Both of a notebook lesson's files, until the learner has chosen one.
fn to_edit(kit: &Kit, lesson: &Lesson) -> String {
    let work = Work::of(kit, lesson);
    let is_a_choice =
        |file: &String| kit.work_folder.join(file).is_file() && !work.is_edited(kit, lesson);
    match lesson.editor_file().filter(is_a_choice) {
        Some(file) => format!("{} or {file}", work.path),
        None => work.path,
    }
}

fn exercise_line(report: &LessonReport, name: &str, help: Help) -> String {
    let (passed, total) = report.score(name);
    let mut own = report.checks.iter().filter(|check| check.exercise == name);
    let mark = match own.all(|check| check.status == Status::NotWritten) {
        _ if passed == total => "✓".green(),
        true => "…".yellow(),
        false => "✗".red(),
    };
    let used = [
        (help.highest_hint > 0).then(|| format!("hint {} opened", help.highest_hint)),
        help.counterexample.then(|| "counterexample seen".into()),
        help.revealed.then(|| "answer seen".into()),
    ];
    let used: Vec<String> = used.into_iter().flatten().collect();
    let opened = match used.is_empty() {
        true => String::new(),
        false => format!("  ({})", used.join(", ")),
    };
    format!("        {mark} {name:20} {passed}/{total}{opened}\n")
}

/// The unfinished lesson that was edited last, or else the first one of the course.
pub fn current(grader: &Grader) -> Result<Option<&Lesson>> {
    let kit = &grader.kit;
    let edited_at = |lesson: &Lesson| {
        let path = Work::of(kit, lesson).path;
        let work = kit.work_folder.join(&path);
        let is_starter = |bytes: Vec<u8>| kit.is_starter(lesson, &path, &bytes);
        if crate::files::read(&work).is_ok_and(is_starter) {
            return None;
        }
        fs::metadata(&work).and_then(|file| file.modified()).ok()
    };
    let mut lessons: Vec<&Lesson> = kit.course.lessons.iter().collect();
    lessons.sort_by_cached_key(|lesson| Reverse(edited_at(lesson)));
    for lesson in lessons {
        if is_left_for_later(kit, lesson) {
            return Ok(Some(lesson));
        }
        let is_complete = match own_work(grader, lesson) {
            Err(_) if needs_a_program(kit, lesson) => false,
            report => report?.complete(),
        };
        if !is_complete {
            return Ok(Some(lesson));
        }
    }
    Ok(None)
}
