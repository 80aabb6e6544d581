//! `check LESSON` and `check all`.

use crate::{files, terminal};
use anyhow::{Result, ensure};
use grader::compile::Program;
use grader::course::Lesson;
use grader::editor::Work;
use grader::parallel::join;
use grader::{Grader, Kit, LessonReport, Options, Submission};
use serde::Serialize;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

#[derive(Default)]
pub struct Request {
    /// `None` means every lesson.
    pub lesson: Option<String>,
    pub from: Option<PathBuf>,
    pub solutions: bool,
    /// The name of a known wrong answer to grade.
    pub mistake: Option<String>,
    /// What follows `--`: a program to judge as it is.
    pub command: Vec<OsString>,
    pub stretch: bool,
    pub holdouts_dir: Option<PathBuf>,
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

pub fn run(mut kit: Kit, request: &Request) -> Result<bool> {
    let sources = [
        request.solutions,
        request.from.is_some(),
        !request.command.is_empty(),
    ];
    ensure!(
        sources.iter().filter(|given| **given).count() < 2,
        "give --solutions or --from or a command, not both"
    );
    ensure!(
        request.mistake.is_none() || request.lesson.is_some() && !sources.contains(&true),
        "--mistake needs a lesson and no other work to grade, as in `check a --mistake id_as_text`"
    );
    kit.private_holdouts = request.holdouts_dir.clone();
    let grader = Grader::new(kit)?;
    let course = &grader.kit.course;
    let lessons = match &request.lesson {
        Some(id) => vec![course.lesson(id)?.or_stretch(request.stretch)?],
        None => course
            .with_stretches()
            .filter(|lesson| lesson.is_stretch == request.stretch)
            .collect(),
    };
    ensure!(!lessons.is_empty(), "no lesson has a stretch task");
    let mut output = Output {
        version: 1,
        passed: 0,
        total: 0,
        lessons: Vec::new(),
    };
    for lesson in lessons {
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
    } else if request.lesson.is_none() {
        terminal::print(&format!(
            "\nTotal: {}/{} checks passed\n",
            output.passed, output.total
        ))?;
    }
    Ok(output.passed == output.total)
}

/// Runs the visible checks on the learner's own file.
pub fn own_work(grader: &Grader, lesson: &Lesson) -> Result<LessonReport> {
    let mut request = Request::default();
    request.options.stop_early = true;
    grade(grader, lesson, &request)
}

fn grade(grader: &Grader, lesson: &Lesson, request: &Request) -> Result<LessonReport> {
    let kit = &grader.kit;
    let is_program = lesson.package().is_some();
    if let Some(name) = &request.mistake {
        let answer = kit.wrong_answer(lesson, name)?;
        let options = Options {
            only: vec![answer.exercise.clone()],
            ..request.options
        };
        let exam = grader.exam(lesson, &options)?;
        return grader.grade(&exam, &answer.submission(grader, lesson)?);
    }
    if !request.command.is_empty() {
        ensure!(
            is_program,
            "{} is graded from its functions, so it takes no command. Use --from FILE",
            lesson.title
        );
        require_program_exists(&request.command[0])?;
        let program =
            Program::from_command(kit.scratch()?, &grader.toolchain, request.command.clone());
        return grader.exam(lesson, &request.options)?.judge(
            &program,
            &request.command.join(" ".as_ref()).to_string_lossy(),
        );
    }
    let options = Options {
        interactive: true,
        ..request.options.clone()
    };
    let is_own_work = request.from.is_none() && !request.solutions;
    // Choosing the file that counts may mean generating its starter, so it is done only once.
    let read = || {
        let work = is_own_work.then(|| Work::of(kit, lesson));
        (submission(grader, lesson, request, work.as_ref()), work)
    };
    let (exam, (submission, work)) = join(|| grader.exam(lesson, &options), read);
    let submission = submission?;
    let mut report = grader.grade(&exam?, &submission)?;
    if request.solutions {
        let cases = grader.reveal_failed_holdouts(lesson, &submission, &report, options.seed)?;
        report.notes.extend(cases);
    }
    if let Some(work) = work
        && !is_program
    {
        let faults = files::program_faults(kit, lesson).into_iter();
        let notes = faults.map(|fault| format!("the real program may not build: {fault}"));
        report.notes.extend(notes);
        report.notes.extend(work.note());
    }
    if is_own_work
        && lesson.has_manifest()
        && submission.folder.is_some()
        && !report.errors.is_empty()
    {
        report.notes.extend(files::faults(kit, lesson));
    }
    Ok(report)
}

/// `work` is the learner's own file, unless the request is for another file or for the reference.
fn submission(
    grader: &Grader,
    lesson: &Lesson,
    request: &Request,
    work: Option<&Work>,
) -> Result<Submission> {
    let is_program = lesson.package().is_some();
    Ok(match &request.from {
        Some(folder) if is_program && (folder.is_dir() || request.lesson.is_some()) => {
            ensure!(
                folder.is_dir(),
                "{} grades a whole program, so --from takes its folder",
                lesson.title
            );
            Submission::read_folder(
                folder,
                lesson.main_file().as_ref(),
                &folder.to_string_lossy(),
            )
        }
        Some(file) => Submission::read(file, &file.to_string_lossy())?,
        None => match work {
            Some(work) => files::read_submission(&grader.kit, lesson, &work.path),
            None => grader.reference(lesson)?,
        },
    })
}

/// A mistyped command must be an error, and not a failing verdict on the learner's program.
fn require_program_exists(program: &OsStr) -> Result<()> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let is_there = match program.to_string_lossy().contains('/') {
        true => Path::new(program).is_file(),
        false => std::env::split_paths(&folders).any(|folder| folder.join(program).is_file()),
    };
    ensure!(
        is_there,
        "there is no program `{}`. After `--`, give the program and each of its arguments as a word of its own",
        program.display()
    );
    Ok(())
}
