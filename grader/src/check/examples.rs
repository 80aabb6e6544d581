//! `check examples`: scores a learner's own examples, and runs them on their own functions.

use crate::{files, grade, terminal};
use anyhow::{Result, bail, ensure};
use colored::Colorize;
use grader::compile::toolchain::with_notice;
use grader::editor::Work;
use grader::examples::{Assessment, Passage, Written, starting_point};
use grader::parallel::join;
use grader::text::{one_line, with_slashes};
use grader::{Grader, Options, Submission};
use std::path::Path;

const FIRST_TIME: &str = "Compiling the known answers. This is slow only the first time.";

/// Of the `request`, only `--from` and `--solutions` apply.
pub fn run(
    grader: &Grader,
    id: &str,
    exercise: Option<&str>,
    request: &grade::Request,
) -> Result<bool> {
    let kit = &grader.kit;
    let lesson = kit.course.lesson(id)?;
    ensure!(
        lesson.package().is_none() && !lesson.is_stretch,
        "examples are for a lesson's functions, and {} has none. To grade it, run `cargo run --bin check {}`",
        lesson.title,
        lesson.key()
    );
    let mut notes = Vec::new();
    let with_examples = |mut code: Submission, name: String, examples| {
        code.name = name;
        code.examples = examples;
        code
    };
    let submission = match (&request.from, request.solutions) {
        (Some(_), true) => bail!("give --solutions or --from, not both"),
        (None, true) => with_examples(
            grader.reference(lesson)?,
            Passage::worked_file(lesson),
            Passage::worked(kit, lesson),
        ),
        (Some(file), false)
            if file
                .extension()
                .is_some_and(|ending| ending.eq_ignore_ascii_case("txt")) =>
        {
            with_examples(
                files::own_submission(kit, lesson),
                file.to_string_lossy().into(),
                vec![Passage::read(file)?],
            )
        }
        (Some(file), false) => {
            Submission::read(file, &file.to_string_lossy())?.with_examples_beside(lesson, file)
        }
        (None, false) => {
            let work = Work::of(kit, lesson);
            notes.extend(work.note());
            files::read_submission(kit, lesson, &work.path)
        }
    };
    notes.extend(
        submission
            .unreadable
            .iter()
            .map(|cause| format!("your code can't be read: {cause}")),
    );
    let options = Options {
        only: exercise.map(String::from).into_iter().collect(),
        partial_credit: true,
        ..Options::default()
    };
    let exam = grader.exam(lesson, &options)?;
    let score = || {
        let written = Written::read(&exam, &submission.examples);
        let assess = || Assessment::of(grader, &exam, &written, |_| true);
        (with_notice(FIRST_TIME.into(), assess), written)
    };
    let ((assessment, written), program) = join(score, || grader.compile(&exam, &submission));
    let mut assessment = assessment?;
    assessment.try_on(&exam, &program?, &written);

    let mut file = Path::new(&submission.name).to_path_buf();
    if !lesson.is_notebook() && file.extension().is_some_and(|ending| ending == "rs") {
        file.set_file_name(grader::examples::FILE);
    }
    let heading = format!(
        "{}: the examples in {}",
        lesson.title,
        one_line(&with_slashes(&file), 300)
    );
    let mut lines = vec![String::new(), heading.bold().to_string()];
    lines.extend(terminal::finding_lines(&assessment.findings()));
    for (function, part) in assessment.functions.iter().zip(&exam.parts) {
        let mut findings = function.findings();
        if function.total == 0 && function.typos.is_empty() && function.needs_examples() {
            findings[0].details = starting_point(&exam, part);
        }
        lines.push(format!("\n{}", function.exercise.bold()));
        lines.extend(terminal::finding_lines(&findings));
    }
    notes.extend(assessment.note().map(String::from));
    lines.extend(notes.iter().map(|note| format!("\nnote: {note}.")));
    terminal::print(&(lines.join("\n") + "\n"))?;
    Ok(assessment.is_complete())
}
