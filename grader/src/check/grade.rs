//! `check LESSON` and `check all`.

use crate::arguments::command_like;
use crate::{files, terminal};
use anyhow::{Result, anyhow, ensure};
use grader::course::Lesson;
use grader::{Grader, Kit, LessonReport, Options, Submission};
use serde::Serialize;
use std::path::PathBuf;

#[derive(Default)]
pub struct Request {
    pub lesson: String,
    pub from: Option<PathBuf>,
    pub solutions: bool,
    pub stretch: bool,
    pub options: Options,
    pub show_output: bool,
    pub json: bool,
}

#[derive(Serialize)]
struct Output {
    version: u64,
    passed: usize,
    total: usize,
    lessons: Vec<LessonReport>,
}

pub fn run(request: &Request) -> Result<bool> {
    ensure!(
        !(request.solutions && request.from.is_some()),
        "give --solutions or --from, not both"
    );
    let kit = Kit::find()?;
    let all = request.lesson == "all";
    let only = if all {
        None
    } else {
        let found = kit.course.lesson(&request.lesson).map_err(|error| {
            match command_like(&request.lesson) {
                Some(command) => anyhow!(
                    "there is no command `{}`. Did you mean `{command}`?",
                    request.lesson
                ),
                _ => error,
            }
        });
        Some(found?.id.clone())
    };
    let grader = Grader::new(kit)?;
    let mut output = Output {
        version: 1,
        passed: 0,
        total: 0,
        lessons: Vec::new(),
    };
    for lesson in &grader.kit.course.lessons {
        if only.as_ref().is_some_and(|id| *id != lesson.id) {
            continue;
        }
        let report = grade(&grader, lesson, request)?;
        if !request.json {
            terminal::print(&terminal::report(lesson, &report, request.show_output).to_string())?;
        }
        output.passed += report.passed;
        output.total += report.total;
        output.lessons.push(report);
    }
    if request.json {
        terminal::print(&(serde_json::to_string_pretty(&output)? + "\n"))?;
    } else if all {
        terminal::print(&format!(
            "\nTotal: {}/{} checks passed\n",
            output.passed, output.total
        ))?;
    }
    Ok(output.passed == output.total)
}

/// The visible checks on the learner's own file.
pub fn own_work(grader: &Grader, lesson: &Lesson) -> Result<LessonReport> {
    grade(grader, lesson, &Request::default())
}

fn grade(grader: &Grader, lesson: &Lesson, request: &Request) -> Result<LessonReport> {
    if request.stretch {
        ensure!(lesson.id == "20", "only Lesson 20 has a stretch task");
        ensure!(
            request.from.is_none(),
            "--stretch grades the whole server, so it can't take --from"
        );
        return grader::stretch::grade(grader, request.solutions);
    }
    let kit = &grader.kit;
    let submission = match &request.from {
        Some(file) => Submission::read(file, &file.to_string_lossy())?,
        None if request.solutions => {
            Submission::read(&kit.facilitator_file(&lesson.worked)?, &lesson.worked)?
        }
        None => files::own_submission(kit, lesson),
    };
    let mut report = grader.grade(&grader.exam(lesson, &request.options)?, &submission)?;
    if request.from.is_none() && !request.solutions {
        let faults = files::program_faults(kit, lesson).into_iter();
        let notes = faults.map(|fault| format!("the real program may not build: {fault}"));
        report.notes.extend(notes);
    }
    Ok(report)
}
