//! Tests the drivers of program exercises, with the reference and with one mistake at a time in it.

use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use grader::wrong_answers::WrongAnswer;
use grader::{Grader, Kit, LessonReport, Options, Status, Submission};
use std::sync::{LazyLock, Mutex};
use std::thread;

/// Most of each run is spent waiting.
const THREADS: usize = 6;

static GRADER: LazyLock<Grader> = LazyLock::new(|| Grader::new(Kit::find().unwrap()).unwrap());

/// Each program lesson that has known wrong answers, of the one that `MCP_LAB_LESSON` names or else of all.
fn lessons() -> Result<Vec<(&'static Lesson, Vec<WrongAnswer>)>> {
    let only = std::env::var("MCP_LAB_LESSON").ok();
    let mut found = Vec::new();
    for lesson in GRADER.kit.course.with_stretches() {
        let file = format!("holdouts/{}/mistakes.toml", lesson.id);
        let is_chosen = only.as_ref().is_none_or(|id| *id == lesson.id);
        if lesson.package().is_none() || !is_chosen || !GRADER.kit.root.join(file).exists() {
            continue;
        }
        // The file may hold only the mistakes of the functions that this stretch task follows.
        let mistakes = GRADER.kit.wrong_answers(lesson)?;
        if !mistakes.is_empty() || !lesson.is_stretch {
            found.push((lesson, mistakes));
        }
    }
    Ok(found)
}

fn grade(lesson: &Lesson, submission: &Submission, options: Options) -> Result<LessonReport> {
    GRADER.grade(&GRADER.exam(lesson, &options)?, submission)
}

fn earns_its_hint(lesson: &Lesson, mistake: &WrongAnswer) -> Result<()> {
    let submission = mistake.submission(&GRADER, lesson)?;
    let only = vec![mistake.exercise.clone()];
    let report = grade(
        lesson,
        &submission,
        Options {
            only,
            ..Options::default()
        },
    )?;
    let failure = report.first_failure().context("it passed")?;
    ensure!(
        failure.rule.as_ref() == Some(&mistake.earns),
        "it got {:?}: {} {:?}",
        failure.rule,
        failure.message,
        report.errors
    );
    Ok(())
}

#[test]
#[ignore = "slow"]
fn every_mistake_earns_its_hint() -> Result<()> {
    let lessons = lessons()?;
    for (lesson, mistakes) in &lessons {
        for exercise in &lesson.exercises {
            ensure!(
                mistakes.iter().any(|own| own.exercise == exercise.name),
                "holdouts/{}/mistakes.toml has no mistake for `{}`",
                lesson.id,
                exercise.name
            );
        }
    }
    // The later stages have the longest waits, so they start first and overlap with the others.
    let mut waiting = Vec::new();
    for (lesson, mistakes) in &lessons {
        waiting.extend(mistakes.iter().map(|mistake| (*lesson, mistake)));
    }
    waiting.sort_by_key(|(lesson, mistake)| {
        lesson
            .exercises
            .iter()
            .position(|stage| stage.name == mistake.exercise)
    });
    let waiting = Mutex::new(waiting);
    let surprises = Mutex::new(Vec::new());
    let next = || waiting.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some((lesson, mistake)) = next() {
                    if let Err(error) = earns_its_hint(lesson, mistake) {
                        surprises.lock().unwrap().push(format!(
                            "{} should earn `{}`: {error:#}",
                            mistake.place(),
                            mistake.earns
                        ));
                    }
                }
            });
        }
    });
    let surprises = surprises.into_inner()?;
    ensure!(surprises.is_empty(), "\n{}", surprises.join("\n"));
    Ok(())
}

#[test]
#[ignore = "slow"]
fn every_reference_passes_and_no_starter_passes_anything() -> Result<()> {
    for (lesson, _) in lessons()? {
        let options = Options {
            holdouts: true,
            seed: 7,
            ..Options::default()
        };
        let report = grade(lesson, &GRADER.reference(lesson)?, options)?;
        ensure!(
            report.complete(),
            "{:?} {:?}",
            report.first_failure(),
            report.errors
        );

        let starters = lesson.sources_and_copies().into_iter().map(|(_, copy)| {
            let inside = copy[lesson.folder().len() + 1..].into();
            Ok((inside, GRADER.kit.starter(lesson, &copy)?))
        });
        let starter = Submission::from_files(
            "starter",
            lesson.main_file().as_ref(),
            starters.collect::<Result<_>>()?,
        );
        let report = grade(lesson, &starter, Options::default())?;
        ensure!(
            report
                .checks
                .iter()
                .all(|check| check.status == Status::NotWritten),
            "{:?}",
            report.checks
        );
    }
    Ok(())
}
