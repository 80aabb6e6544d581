//! Marks for a `.rs` file that doesn't build. Its real program needs all of it, so `check LESSON`
//! fails it whole. For credit, each function that compiles counts, as it does in a notebook.

use crate::compile::Compiler;
use crate::report::BuildError;
use crate::{Exam, Grader, LessonReport, Submission};
use anyhow::Result;

/// With the error that stops the file from building as a whole, if there is one.
pub fn grade(
    grader: &Grader,
    exam: &Exam,
    submission: &Submission,
) -> Result<(LessonReport, Option<BuildError>)> {
    let whole = grader.grade(exam, submission)?;
    let stops_all = |error: &&BuildError| {
        !error.compiler.is_empty() && error.exercises.len() == exam.parts.len()
    };
    let is_one_file =
        submission.file.is_some() && !exam.lesson.is_notebook() && exam.lesson.package().is_none();
    let Some(error) = whole
        .errors
        .iter()
        .find(stops_all)
        .filter(|_| is_one_file)
        .cloned()
    else {
        return Ok((whole, None));
    };
    let compiler = Compiler {
        toolchain: &grader.toolchain,
        libraries: &["harness", "mcp_lab", "serde_json"],
        whole_file: false,
    };
    let targets: Vec<_> = exam
        .parts
        .iter()
        .filter_map(|part| part.target.clone())
        .collect();
    let program = compiler.build(grader.kit.scratch()?, submission, &targets)?;
    match program.functions.is_empty() {
        true => Ok((whole, Some(error))),
        false => Ok((exam.judge(&program, &submission.name)?, Some(error))),
    }
}
