//! `check hint` and `check counterexample`. The learner's record notes each use of either.

use crate::files::own_submission;
use crate::grade::own_work;
use crate::progress::current;
use anyhow::{Context, Result};
use colored::Colorize;
use grader::course::Lesson;
use grader::language::work_passed_over;
use grader::records::progress;
use grader::{Grader, Options};

/// Finds the lesson and the exercise that `words` name. If they name no lesson, the current one is
/// taken, and the result is `None` if every lesson is finished.
fn lesson_and_exercise<'a>(
    grader: &'a Grader,
    words: &[String],
    stretch: bool,
) -> Result<Option<(&'a Lesson, Option<String>)>> {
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
            None => return Ok(None),
        },
        [word] => match owner(word) {
            Some(lesson) => (lesson, Some(word.clone())),
            None => (course.lesson(word)?, None),
        },
        [lesson, exercise, ..] => (course.lesson(lesson)?, Some(exercise.clone())),
    };
    if let Some(task) = lesson.stretch.as_deref()
        && named
            .as_ref()
            .is_some_and(|name| task.exercise(name).is_ok())
    {
        return Ok(Some((task, named)));
    }
    Ok(Some((lesson.or_stretch(stretch)?, named)))
}

/// Opens the next hint. If `words` name no exercise, it is for the first one that fails.
pub fn hint(grader: &Grader, words: &[String], stretch: bool) -> Result<String> {
    let Some((lesson, named)) = lesson_and_exercise(grader, words, stretch)? else {
        return Ok("Every lesson's checks pass, so no hint was opened.\n".into());
    };
    let name = match named {
        Some(name) => Some(name),
        None => {
            let report = own_work(grader, lesson)?;
            report.first_failure().map(|check| check.exercise.clone())
        }
    };
    let Some(name) = name else {
        return Ok(format!(
            "{}'s checks all pass, so no hint was opened.\n",
            lesson.title
        ));
    };
    let exercise = lesson.exercise(&name)?;
    let seen = progress::help(&grader.kit, lesson)?[&name].highest_hint;
    let levels = exercise.hints.len();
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
    text += &format!("\n{closing}\n");
    if let Some(other) = work_passed_over(&grader.kit, lesson).filter(|it| it.is_the_only_work) {
        text += &format!("Note: {}.\n", other.note);
    }
    Ok(text)
}

/// If `words` name no exercise, this takes the first one that fails a visible or a hidden check.
pub fn counterexample(grader: &Grader, words: &[String]) -> Result<String> {
    grader::counterexample::require_teachers_copy(&grader.kit)?;
    let (lesson, named) = lesson_and_exercise(grader, words, false)?
        .context("every lesson's visible checks pass, so say which exercise to try")?;
    let submission = own_submission(&grader.kit, lesson);
    let name = match named {
        Some(name) => name,
        None => {
            let options = Options {
                holdouts: true,
                ..Options::default()
            };
            let report = grader.grade(&grader.exam(lesson, &options)?, &submission)?;
            let Some(failure) = report.first_failure() else {
                return Ok(format!(
                    "{} passes every check, hidden ones too, so there is no input to show.\n",
                    submission.name
                ));
            };
            failure.exercise.clone()
        }
    };
    let found = grader::counterexample::find(grader, lesson, &name, &submission)?;
    let heading = format!("{}: {}", lesson.title, submission.name).bold();
    let mut text = format!("\n{heading}\n{}\n", found.summary);
    if !found.lines.is_empty() {
        let lines = found.lines.join("\n  ");
        text += &format!("\n  {lines}\n\nYour record now says that you saw this.\n");
    }
    Ok(text)
}
