//! Looks for faults in the lessons' files that would otherwise show only when a learner is graded,
//! or never. `cargo xtask generate` runs it.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::cases;
use grader::course::{Lesson, program_folder};
use grader::part::Part;
use grader::starters::generate;
use grader::text::words;
use std::fs;

pub fn course(kit: &Kit) -> Result<()> {
    kit.require_no_stray_holdout(&kit.root.join("holdouts"))?;
    for lesson in kit.course.with_stretches() {
        check_cases(kit, lesson)?;
        kit.wrong_answers(lesson)?;
    }
    for lesson in &kit.course.lessons {
        check_starters(kit, lesson)?;
        check_references(kit, lesson).with_context(|| format!("in {}", lesson.file))?;
    }
    Ok(())
}

/// Checks the written cases of each function against its signature and its `refusal`.
fn check_cases(kit: &Kit, lesson: &Lesson) -> Result<()> {
    for exercise in &lesson.exercises {
        let Some(target) = Part::target(kit, lesson, exercise)? else {
            continue;
        };
        let checks = cases::read(&kit.checks_file(lesson, &exercise.name))?;
        cases::require_cases(&exercise.name, &checks)?;
        cases::require_types(&target, &checks)?;
        Part::require_refusal_is_seen(lesson, exercise, &checks)?;
        // A course need not have any holdouts.
        if kit.root.join("holdouts").exists()
            && let Some(file) = kit.holdouts(lesson, &exercise.name)?.cases
        {
            cases::require_types(&target, &cases::read(&file)?)?;
        }
    }
    Ok(())
}

/// A main file with no markers would give its whole answer to every learner.
fn check_starters(kit: &Kit, lesson: &Lesson) -> Result<()> {
    for (language, names) in &lesson.languages {
        let source = format!("{}/{}", program_folder(&lesson.worked), names[0]);
        let answer = fs::read_to_string(kit.facilitator_file(&source)?)?;
        let starter = generate(&kit.reader(), lesson, &lesson.files_in(*language)[0])?;
        ensure!(
            starter.lines().count() < answer.lines().count(),
            "{source} marks no ANSWER, so its starter would be the whole answer. Mark it as docs/authoring.md says"
        );
    }
    Ok(())
}

/// Checks the names by which `lesson.toml` refers to things outside it.
fn check_references(kit: &Kit, lesson: &Lesson) -> Result<()> {
    if let Some(id) = &lesson.builds_on {
        let earlier = kit.course.lesson(id).context("`builds_on`")?;
        ensure!(
            earlier.id == *id && !earlier.hands_off.is_empty(),
            "`builds_on` is \"{id}\". Give the id of a lesson that has `hands_off`"
        );
    }
    let source = fs::read_to_string(kit.facilitator_file(&lesson.source)?)?;
    for stage in &lesson.stages {
        for call in &stage.runs {
            ensure!(
                words(call).all(|wanted| words(&source).any(|word| word == wanted)),
                "stage \"{}\" runs `{call}`, which {} never calls, so no learner could finish it. \
                 Check its spelling",
                stage.name,
                lesson.source
            );
        }
    }
    Ok(())
}
