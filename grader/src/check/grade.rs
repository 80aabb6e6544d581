//! `check LESSON` and `check all`.

use crate::{files, terminal};
use anyhow::{Context, Result, ensure};
use grader::compile::Program;
use grader::course::Lesson;
use grader::editor::Work;
use grader::language::{self, Language, PROGRAM_FILE, Start};
use grader::parallel::join;
use grader::source::folder;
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
    /// Which of a program lesson's reference answers to grade.
    pub language: Option<Language>,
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
    ensure!(
        request.language.is_none() || request.solutions,
        "--language goes with --solutions. To change the language of your own work, run `cargo run --bin check language`"
    );
    kit.private_holdouts = request.holdouts_dir.clone();
    let grader = Grader::new(kit)?;
    let course = &grader.kit.course;
    let lessons = match &request.lesson {
        Some(id) => vec![course.lesson(id)?.or_stretch(request.stretch)?],
        None => course
            .with_stretches()
            .filter(|lesson| lesson.is_stretch == request.stretch)
            .filter(|lesson| {
                request
                    .language
                    .is_none_or(|own| !lesson.files_in(own).is_empty())
            })
            .collect(),
    };
    let wanted = if request.stretch {
        "a stretch task"
    } else {
        "an answer in that language"
    };
    ensure!(!lessons.is_empty(), "no lesson has {wanted}");
    let mut not_graded = Vec::new();
    let mut output = Output {
        version: 1,
        passed: 0,
        total: 0,
        lessons: Vec::new(),
    };
    for lesson in lessons {
        let report = match grade(&grader, lesson, request) {
            Err(error) if request.lesson.is_none() && needs_a_program(&grader.kit, lesson) => {
                not_graded.push(format!("{} was not graded: {error:#}", lesson.title));
                continue;
            }
            report => report?,
        };
        if !request.json {
            terminal::print(&terminal::report(lesson, &report, request.show_output).to_string())?;
        }
        output.passed += report.passed;
        output.total += report.total;
        output.lessons.push(report);
    }
    ensure!(not_graded.is_empty(), not_graded.join("\n"));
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

/// Whether the learner's work needs an interpreter or a command. If that is missing, the other
/// lessons can still be graded.
pub fn needs_a_program(kit: &Kit, lesson: &Lesson) -> bool {
    // For `mcp-lab`, Rust may be missing too.
    let may_lack_rust = grader::standalone::installation().is_some() && lesson.package().is_some();
    may_lack_rust || Start::of(kit, lesson).is_ok_and(|start| start != Start::Rust)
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
    if is_own_work && let Some(other) = language::work_passed_over(kit, lesson) {
        report.notes.push(other.note);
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
        Some(path) if is_program && (path.is_dir() || request.lesson.is_some()) => {
            program_at(lesson, path)?
        }
        Some(file) => {
            Submission::read(file, &file.to_string_lossy())?.with_examples_beside(lesson, file)
        }
        None => match work {
            Some(work) => files::read_submission(&grader.kit, lesson, &work.path),
            None => grader.reference_in(lesson, request.language.unwrap_or(Language::Rust))?,
        },
    })
}

/// Reads the program in a folder, or the one that starts from a Python, TypeScript or JavaScript file.
fn program_at(lesson: &Lesson, path: &Path) -> Result<Submission> {
    let name = path.to_string_lossy();
    let rust_main = Path::new(lesson.main_file());
    ensure!(path.exists(), "there is no file or folder {name}");
    if path.is_dir() {
        let mut program = Submission::read_folder(path, rust_main, &name);
        if let Some(cause) = &mut program.unreadable
            && *cause == Submission::lack_of(rust_main)
        {
            *cause += &format!(
                ". In another language, give --from the main file, or write a {PROGRAM_FILE}"
            );
        }
        return Ok(program);
    }
    let file = path.file_name().unwrap_or_default();
    let start = Start::of_file(&file.to_string_lossy()).ok();
    let start = start.filter(|start| *start != Start::Rust).with_context(|| {
        let title = &lesson.title;
        format!("{title} grades a whole program, so --from takes its folder, or a .py, .ts or .js file")
    })?;
    let place = std::path::absolute(path)?.with_file_name("");
    // The files beside it are read only to show their lines, so a crowded folder is no obstacle.
    let mut sources = folder::read(&place).unwrap_or_default();
    if !sources.iter().any(|(listed, _)| listed == file) {
        let main = files::read(path).with_context(|| format!("cannot read {name}"))?;
        sources.push((file.into(), main));
    }
    Ok(Submission::from_program(&name, rust_main, start, sources).kept_in(&place))
}

/// A mistyped command must be an error, and not a failing verdict on the learner's program.
fn require_program_exists(program: &OsStr) -> Result<()> {
    ensure!(
        grader::os::find_program(program).is_some(),
        "there is no program `{}`. After `--`, give the program and each of its arguments as a word of its own",
        program.display()
    );
    Ok(())
}
