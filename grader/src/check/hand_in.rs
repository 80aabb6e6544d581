//! `check hand-in`: packs a lesson's saved files, with the record of what they score.

use crate::files;
use crate::program_files::ProgramFiles;
use anyhow::{Context, Result, bail};
use grader::compile::toolchain::with_notice;
use grader::course::{Lesson, file_name};
use grader::editor::Work;
use grader::records::attempt::Attempt;
use grader::records::submission::Record;
use grader::records::{hand_in, notes};
use grader::text::{checksum, one_line};
use grader::{Grader, Kit, LessonReport, Options, Status, Submission};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

/// These limits keep a ZIP within what `classroom` accepts from one student.
pub const MAX_FILES: usize = 250;
const MAX_BYTES: usize = 8 << 20;

pub fn run(grader: &Grader, id: &str, stretch: bool) -> Result<String> {
    let kit = &grader.kit;
    let lesson = kit.course.lesson(id)?.or_stretch(stretch)?;
    let folder = lesson.folder();
    let counted = Work::of(kit, lesson);
    let path = &counted.path;
    let name = path.strip_prefix(&format!("{folder}/"));
    let name = name.unwrap_or(file_name(path));
    let program = lesson
        .has_manifest()
        .then(|| ProgramFiles::choose(kit, lesson));
    let program = program.transpose().context("nothing was packed")?;
    let mut warnings: Vec<_> = counted.note().map(|note| note + ".").into_iter().collect();
    let mut further = match &program {
        Some(program) => {
            warnings.extend(program.notes.clone());
            warnings.extend(missing_or_blank(
                kit,
                lesson,
                lesson.shared_files(),
                &program.packed,
            ));
            program.packed.clone()
        }
        None if lesson.is_notebook() => BTreeMap::new(),
        None => further_files(kit, lesson, folder, &mut warnings)?,
    };
    let work = match further.remove(name) {
        Some(work) => work,
        None => files::read(&kit.work_folder.join(path))
            .with_context(|| format!("nothing was packed, because {path} can't be read"))?,
    };
    let submission = match &program {
        Some(program) => &program.submission,
        None if lesson.package().is_some() => &files::own_submission(kit, lesson),
        None => &Submission::from_bytes(path, &work)
            .with_examples_beside(lesson, &kit.work_folder.join(path)),
    };
    let options = Options {
        partial_credit: true,
        ..Options::default()
    };
    let exam = grader.exam(lesson, &options)?;
    let notice = "Running every check, so that the ZIP can record your score.";
    let report = with_notice(notice.into(), || grader.grade(&exam, submission))?;

    let written = notes::written_in(&work).unwrap_or_default();
    let record_of = |attempt: &Attempt| {
        Record::of(
            kit,
            lesson,
            attempt,
            &report,
            attempt.started_from(),
            &written,
        )
    };
    let attempt = attempt(kit, lesson, |attempt| record_of(attempt).unfinished.len())?;
    let record = record_of(&attempt);
    let json = serde_json::to_vec_pretty(&record)?;
    // The time of this event tells `classroom` which of two ZIPs is the later.
    attempt.record(json!({"kind": "handed-in", "checksum": checksum(&work)}))?;
    let contents = hand_in::Contents {
        lesson: &lesson.id,
        notebook: (name, &work),
        record: (&attempt.save("submission", "json", &json)?, &json),
        damaged_notebook: None,
    };
    let zip = hand_in::pack_with(&contents, &further, &attempt, &mut warnings)?;
    let stored = hand_in::store(
        lesson,
        &zip,
        &record,
        &attempt,
        &kit.work_folder,
        &mut warnings,
    )?;

    if report.whole_file_error.is_some() {
        warnings.push(format!(
            "{name} doesn't build as a whole, so only the functions that do are counted."
        ));
    }
    let errors = report.errors.iter().take(3);
    warnings.extend(report.examples.typo_warning());
    warnings.extend(errors.map(|error| one_line(&error.message, 300)));
    let is_about_checks = |line: &&String| line.ends_with(" checks.");
    warnings.extend(
        record
            .unfinished
            .iter()
            .filter(|line| !is_about_checks(line))
            .cloned(),
    );
    if lesson.is_notebook()
        && *path != lesson.work
        && record.unfinished.iter().any(|line| line.contains("to run"))
    {
        warnings.push(format!(
            "The record is of your most complete run. To run every cell, use `cargo run --bin check run {}` and then type `a`.",
            lesson.id
        ));
    }
    let shown = |zip: &Path| {
        let relative = zip.strip_prefix(&kit.work_folder).unwrap_or(zip);
        grader::text::with_slashes(relative)
    };
    let mut which_zip = "";
    if stored.better.is_some() {
        which_zip = "The file below is that earlier ZIP, and not the work that was just packed.\n";
        warnings.push(format!(
            "Your earlier ZIP still counts. To hand in this work all the same, use {}",
            shown(&stored.zip)
        ));
    }
    let names = [name].into_iter().chain(further.keys().map(String::as_str));
    Ok(format!(
        "{}: packed {}, as last saved.\n\n{}{}\n{which_zip}Hand in this file: {}\n",
        lesson.title,
        names.collect::<Vec<_>>().join(", "),
        scores(lesson, &report),
        warnings
            .iter()
            .map(|line| match line.starts_with("Notes ") {
                true => format!("{line}\n"),
                false => format!("Note: {line}\n"),
            })
            .collect::<String>(),
        shown(stored.better.as_ref().unwrap_or(&stored.zip))
    ))
}

/// The lesson's own files and any Rust that the learner added. A program's data stays behind.
fn further_files(
    kit: &Kit,
    lesson: &Lesson,
    folder: &str,
    warnings: &mut Vec<String>,
) -> Result<BTreeMap<String, Vec<u8>>> {
    let root = kit.work_folder.join(folder);
    let mut found = BTreeMap::new();
    let mut waiting = vec![root.clone()];
    while let Some(below) = waiting.pop() {
        for path in grader::records::attempt::listing(&below) {
            let name = grader::text::with_slashes(path.strip_prefix(&root)?);
            if file_name(&name).starts_with('.')
                || ["target", "node_modules"].contains(&file_name(&name))
            {
                continue;
            } else if path.is_dir() && !path.is_symlink() {
                waiting.push(path);
            } else if name.ends_with(".rs") || lesson.files.contains(&name) {
                let bytes =
                    files::read(&path).with_context(|| format!("cannot read {folder}/{name}"))?;
                found.insert(name, bytes);
            }
        }
        if found.len() > MAX_FILES || found.values().map(Vec::len).sum::<usize>() > MAX_BYTES {
            bail!(
                "{folder} has over {MAX_FILES} Rust files, or 8 MB of them. Move out what the lesson doesn't need"
            );
        }
    }
    warnings.extend(missing_or_blank(kit, lesson, lesson.files.iter(), &found));
    Ok(found)
}

/// A warning for each of the lesson's files that was not found, or has only its questions in it.
fn missing_or_blank<'a>(
    kit: &Kit,
    lesson: &Lesson,
    names: impl Iterator<Item = &'a String>,
    found: &BTreeMap<String, Vec<u8>>,
) -> Vec<String> {
    let warning = |name: &String| match found.get(name) {
        None => Some(format!("{}/{name} is missing.", lesson.folder())),
        Some(own) if name.ends_with(".md") && kit.is_starter(lesson, name, own) => {
            Some(format!("{name} has no answers in it yet."))
        }
        _ => None,
    };
    names.filter_map(warning).collect()
}

/// Chooses the attempt whose record is packed. For a notebook lesson, that is the run which left
/// least undone. Any other lesson starts a new attempt.
fn attempt(kit: &Kit, lesson: &Lesson, left_to_do: impl Fn(&Attempt) -> usize) -> Result<Attempt> {
    let usual = format!("practical-work/hand-ins/{}", lesson.id);
    let parent = kit
        .work_folder
        .join(lesson.attempts.as_ref().unwrap_or(&usual));
    let fullest = lesson
        .is_notebook()
        .then(|| Attempt::most_complete(&parent, left_to_do));
    match fullest.flatten() {
        Some(fullest) => Ok(fullest),
        None => Attempt::begin_in(&parent, lesson),
    }
}

fn scores(lesson: &Lesson, report: &LessonReport) -> String {
    let each = lesson.exercises.iter().map(|exercise| {
        let (passed, total) = report.score(&exercise.name);
        let mut own = (report.checks.iter()).filter(|check| check.exercise == exercise.name);
        let sign = if passed == total {
            '✓'
        } else if own.all(|check| check.status == Status::NotWritten) {
            '…'
        } else {
            '✗'
        };
        format!("  {sign} {}: {passed}/{total}\n", exercise.name)
    });
    format!(
        "{}\nThe packed work passes {} of {} visible checks. Your teacher may run hidden ones too.\n",
        each.collect::<String>(),
        report.passed,
        report.total
    )
}
