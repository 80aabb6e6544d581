//! `check list` and `check hint`. Progress is graded afresh, so it is never out of date.

use crate::grade::own_work;
use anyhow::{Context, Result};
use colored::Colorize;
use grader::course::{Exercise, Lesson};
use grader::records::progress::{self, Help};
use grader::{Grader, LessonReport, Status};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fs;

/// A line for each lesson. Exercises are listed for the current one, and where help was opened.
pub fn list(grader: &Grader) -> Result<String> {
    let current = current(grader)?;
    let (mut text, mut unread) = (String::from("\n"), String::new());
    for lesson in &grader.kit.course.lessons {
        let report = own_work(grader, lesson)?;
        let help = progress::help(&grader.kit, lesson).unwrap_or_else(|error| {
            unread = format!("Hints are not shown: {error:#}\n");
            BTreeMap::new()
        });
        let count = format!("{}/{}", report.passed, report.total);
        let mark = if report.complete() {
            "✓".green()
        } else {
            "…".yellow()
        };
        text += &format!(
            "{mark} {} {count:6} {}: {}\n",
            format!("{:7}", lesson.id).bold(),
            lesson.title,
            lesson.topic
        );
        for Exercise { name, .. } in &lesson.exercises {
            let help = help.get(name).copied().unwrap_or_default();
            if current.is_some_and(|current| current.id == lesson.id) || help != Help::default() {
                text += &exercise_line(&report, name, help);
            }
        }
    }
    text += &unread;
    Ok(match current {
        Some(lesson) => format!(
            "{text}\nNext: read {}, and edit {}\n",
            lesson.page, lesson.work
        ),
        None => format!("{text}\nEvery lesson's checks pass.\n"),
    })
}

fn exercise_line(report: &LessonReport, name: &str, help: Help) -> String {
    let (passed, total) = report.score(name);
    let mut own = report.checks.iter().filter(|check| check.exercise == name);
    let mark = match own.all(|check| check.status == Status::NotWritten) {
        _ if passed == total => "✓".green(),
        true => "…".yellow(),
        false => "✗".red(),
    };
    let opened = match help {
        Help { revealed: true, .. } => "  (answer seen)".into(),
        Help {
            highest_hint: 0, ..
        } => String::new(),
        Help { highest_hint, .. } => format!("  (hint {highest_hint} opened)"),
    };
    format!("        {mark} {name:20} {passed}/{total}{opened}\n")
}

/// The unfinished lesson that was edited last, or else the first one of the course.
pub fn current(grader: &Grader) -> Result<Option<&Lesson>> {
    let kit = &grader.kit;
    let edited_at = |lesson: &Lesson| {
        let work = kit.work_folder.join(&lesson.work);
        let starter = fs::read(kit.root.join(lesson.starter(&lesson.work))).ok();
        fs::metadata(&work)
            .and_then(|file| file.modified())
            .ok()
            .filter(|_| crate::files::read(&work).ok() != starter)
    };
    let mut lessons: Vec<&Lesson> = kit.course.lessons.iter().collect();
    lessons.sort_by_cached_key(|lesson| Reverse(edited_at(lesson)));
    for lesson in lessons {
        if !own_work(grader, lesson)?.complete() {
            return Ok(Some(lesson));
        }
    }
    Ok(None)
}

/// `words` may name a lesson, an exercise, both or neither. What they leave open is the first
/// thing that is unfinished.
pub fn hint(grader: &Grader, words: &[String], stretch: bool) -> Result<String> {
    let course = &grader.kit.course;
    let owner = |name| {
        course
            .with_stretches()
            .find(|lesson| lesson.exercise(name).is_ok())
    };
    let (lesson, named) = match words {
        [] if stretch => {
            let found = course.with_stretches().find(|lesson| lesson.is_stretch);
            (found.context("no lesson has a stretch task")?, None)
        }
        [] => match current(grader)? {
            Some(lesson) => (lesson, None),
            None => return Ok("Every lesson's checks pass, so no hint was opened.\n".into()),
        },
        [word] => match owner(word) {
            Some(lesson) => (lesson, Some(word.clone())),
            None => (course.lesson(word)?, None),
        },
        [lesson, exercise, ..] => (course.lesson(lesson)?, Some(exercise.clone())),
    };
    let is_its_own = |task: &&Lesson| {
        named
            .as_ref()
            .is_some_and(|name| task.exercise(name).is_ok())
    };
    let lesson = lesson
        .stretch
        .as_deref()
        .filter(is_its_own)
        .map_or_else(|| lesson.or_stretch(stretch), Ok)?;
    let failing = || {
        anyhow::Ok(
            own_work(grader, lesson)?
                .first_failure()
                .map(|check| check.exercise.clone()),
        )
    };
    let Some(name) = named.map_or_else(failing, |name| Ok(Some(name)))? else {
        return Ok(format!(
            "{}'s checks all pass, so no hint was opened.\n",
            lesson.title
        ));
    };
    let exercise = lesson.exercise(&name)?;
    let (seen, levels) = (
        progress::help(&grader.kit, lesson)?[&name].highest_hint,
        exercise.hints.len(),
    );
    if seen < levels {
        progress::open_hint(&grader.kit, lesson, exercise, seen + 1)?;
    }
    let mut text = String::new();
    for (hint, level) in exercise.hints.iter().zip(1..=seen + 1) {
        text += &format!(
            "\n{}\n{hint}\n",
            format!("Hint {level} of {levels} for {name}").bold()
        );
    }
    let closing = if seen + 1 < levels {
        "Try that first. Ask again for the next one."
    } else {
        "That is the last hint."
    };
    Ok(format!("{text}\n{closing}\n"))
}
