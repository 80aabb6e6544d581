//! Tests the drivers of program exercises, with the reference and with one mistake at a time in it.

use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use grader::{Grader, Kit, LessonReport, Options, Status, Submission};
use serde::Deserialize;
use std::path::Path;
use std::sync::{LazyLock, Mutex};
use std::{fs, thread};

/// Most of each run is spent waiting.
const THREADS: usize = 6;

static GRADER: LazyLock<Grader> = LazyLock::new(|| Grader::new(Kit::find().unwrap()).unwrap());

/// `holdouts/ID/mistakes.toml`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mistakes {
    version: u64,
    wrong: Vec<Mistake>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Mistake {
    exercise: String,
    /// The id of the rule whose hint it gets.
    earns: String,
    /// A piece of the reference, and what takes its place. Whitespace is not compared.
    edit: (String, String),
}

/// Each program lesson that has such a file, of the one that `MCP_LAB_LESSON` names or else of all.
fn lessons() -> Result<Vec<(&'static Lesson, Vec<Mistake>)>> {
    let (only, mut found) = (std::env::var("MCP_LAB_LESSON").ok(), Vec::new());
    for lesson in GRADER.kit.course.with_stretches() {
        let file = GRADER
            .kit
            .root
            .join(format!("holdouts/{}/mistakes.toml", lesson.id));
        if lesson.package().is_some()
            && file.exists()
            && only.as_ref().is_none_or(|id| *id == lesson.id)
        {
            let mistakes = read(lesson, &file).with_context(|| format!("in {}", file.display()))?;
            found.push((lesson, mistakes));
        }
    }
    Ok(found)
}

fn read(lesson: &Lesson, file: &Path) -> Result<Vec<Mistake>> {
    let mistakes: Mistakes = toml::from_str(&grader::text::decode(&fs::read(file)?)?)?;
    grader::text::require_version("it", mistakes.version, 1)?;
    for (mistake, number) in mistakes.wrong.iter().zip(1..) {
        let place = format!("entry {number} of `wrong`");
        lesson.exercise(&mistake.exercise).context(place.clone())?;
        let has_piece = !mistake.edit.0.trim().is_empty();
        ensure!(has_piece, "{place} has an `edit` that replaces nothing");
    }
    Ok(mistakes.wrong)
}

/// However rustfmt has broken the piece into lines.
fn edited(code: &str, (old, new): &(String, String)) -> Option<String> {
    let places = Vec::from_iter(
        code.char_indices()
            .filter(|(_, letter)| !letter.is_whitespace()),
    );
    let wanted = Vec::from_iter(old.chars().filter(|letter| !letter.is_whitespace()));
    let found = places
        .windows(wanted.len())
        .find(|run| run.iter().map(|(_, letter)| letter).eq(&wanted))?;
    let (start, (end, last)) = (found[0].0, found[found.len() - 1]);
    Some(format!(
        "{}{new}{}",
        &code[..start],
        &code[end + last.len_utf8()..]
    ))
}

fn grade(lesson: &Lesson, submission: &Submission, options: Options) -> Result<LessonReport> {
    GRADER.grade(&GRADER.exam(lesson, &options)?, submission)
}

fn earns_its_hint(lesson: &Lesson, mistake: &Mistake) -> Result<()> {
    let mut submission = GRADER.reference(lesson)?;
    let folder = submission.folder.as_mut().context("no reference")?;
    let beside_main = folder.main.parent().unwrap_or("".as_ref());
    let mut sources = folder
        .files
        .iter_mut()
        .filter(|(path, _)| path.parent() == Some(beside_main));
    let change = sources
        .find_map(|(_, bytes)| Some((edited(str::from_utf8(bytes).ok()?, &mistake.edit)?, bytes)));
    let (code, bytes) = change.context("the reference has no such piece")?;
    *bytes = code.into();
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
    let waiting = lessons
        .iter()
        .flat_map(|(lesson, all)| all.iter().map(move |mistake| (*lesson, mistake)));
    let (waiting, surprises) = (Mutex::new(Vec::from_iter(waiting)), Mutex::new(Vec::new()));
    let next = || waiting.lock().unwrap().pop();
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                while let Some((lesson, mistake)) = next() {
                    if let Err(error) = earns_its_hint(lesson, mistake) {
                        surprises.lock().unwrap().push(format!(
                            "{} {} {:?}: {error:#}",
                            mistake.exercise, mistake.earns, mistake.edit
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
