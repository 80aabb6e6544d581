//! The entrance to the engine.
//!
//! [`Grader::exam`] gathers a lesson's checks once. [`Grader::grade`] then grades any number of
//! submissions against them. Grading has two steps, [`Grader::compile`] and [`Exam::judge`], which
//! are public for callers that keep the compiled program or bring one of their own.

use crate::compile::{Compiler, Program, ProgramBuilder, Target, Toolchain};
use crate::course::{Exercise, Lesson, folder_of, program_folder};
use crate::examples::{Trials, Written};
use crate::judge::judge;
use crate::kit::Kit;
use crate::language::{Language, Start};
use crate::parallel::{join, parallel_map};
use crate::part::Part;
use crate::report::{BuildError, LessonReport, Status};
use crate::source::Submission;
use crate::standalone;
use anyhow::{Context, Result};
use std::path::Path;
use std::sync::Mutex;

const PRINTLN_NOTE: &str = "your code prints with println!. That is fine here, but in a real server \
    stdout carries the protocol, and one stray line can break it. Use eprintln! instead";

pub struct Grader {
    pub kit: Kit,
    pub toolchain: Toolchain,
}

#[derive(Clone, Default)]
pub struct Options {
    /// Run the hidden checks as well as the visible ones.
    pub holdouts: bool,
    /// Chooses the inputs of the hidden checks that are generated.
    pub seed: u64,
    /// Grade only these exercises. An empty list means all of the lesson's exercises.
    pub only: Vec<String>,
    /// In a lesson of stages, do not try the stages after the first one that fails.
    pub stop_early: bool,
    /// If a `.rs` file does not compile as a whole, still grade each function in it that does.
    /// Marks use this. `check LESSON` does not, because the real program needs the whole file.
    pub partial_credit: bool,
    /// Somebody is waiting for one verdict. The compiler is then started at once, and the checks
    /// are read by [`Grader::grade`] while it works. This does not work in a sandbox.
    pub interactive: bool,
}

/// All of the checks of one lesson, ready to be run on any number of submissions.
pub struct Exam<'a> {
    pub lesson: &'a Lesson,
    /// One part for each exercise, in the lesson's order. It is empty in an interactive exam.
    pub parts: Vec<Part>,
    pub seed: u64,
    options: Options,
    /// The functions that a submission must define.
    targets: Vec<Target>,
    /// In an interactive exam, an empty program whose compiler is waiting for the submission.
    started_early: Mutex<Option<Program>>,
}

impl Grader {
    /// The first time, this builds the libraries that answers are linked with.
    /// If `mcp-lab` cannot do that, it sets the Rust lessons aside and grades the others.
    pub fn new(mut kit: Kit) -> Result<Grader> {
        kit.sweep_old("scratch")?;
        let toolchain = match Toolchain::prepare(&kit) {
            Err(cause) if standalone::installation().is_some() => {
                let why = format!("{cause:#}");
                kit.course.set_rust_lessons_aside(&why)?;
                Toolchain::absent(why)
            }
            prepared => prepared?,
        };
        Ok(Grader { kit, toolchain })
    }

    /// Gathers the checks of a lesson.
    pub fn exam<'a>(&self, lesson: &'a Lesson, options: &Options) -> Result<Exam<'a>> {
        for name in &options.only {
            lesson.exercise(name)?;
        }
        let exercises: Vec<&Exercise> = lesson
            .exercises
            .iter()
            .filter(|exercise| options.only.is_empty() || options.only.contains(&exercise.name))
            .collect();
        let mut exam = Exam {
            lesson,
            parts: Vec::new(),
            seed: options.seed,
            options: options.clone(),
            targets: Vec::new(),
            started_early: Mutex::default(),
        };
        exam.options.interactive &= lesson.package().is_none();
        if exam.options.interactive {
            let program = self.compiler(lesson).begin_early(self.kit.scratch()?)?;
            exam.started_early = Mutex::new(Some(program));
            for exercise in exercises {
                let target = Part::target(&self.kit, lesson, exercise)?;
                exam.targets.extend(target);
            }
            return Ok(exam);
        }
        let seed = options.holdouts.then_some(options.seed);
        // The first time, each exercise's holdouts take seconds to generate.
        let parts = parallel_map(&exercises, |exercise| {
            Part::gather(&self.kit, &self.toolchain, lesson, exercise, seed)
        });
        for part in parts {
            let part = part?;
            exam.targets.extend(part.target.clone());
            exam.parts.push(part);
        }
        Ok(exam)
    }

    /// Reads the lesson's reference answers.
    pub fn reference(&self, lesson: &Lesson) -> Result<Submission> {
        let worked = self.kit.facilitator_file(&lesson.worked)?;
        let solutions = folder_of(&lesson.source);
        if lesson.package().is_some()
            && let Ok(main) = Path::new(&lesson.worked).strip_prefix(solutions)
        {
            let folder = self.kit.root.join(solutions);
            let name = program_folder(&lesson.worked);
            return Ok(Submission::read_folder(&folder, main, name));
        }
        Submission::read(&worked, &lesson.worked)
    }

    /// Reads the reference answer in one of the lesson's languages.
    pub fn reference_in(&self, lesson: &Lesson, language: Language) -> Result<Submission> {
        if language == Language::Rust {
            return self.reference(lesson);
        }
        let names = lesson.languages.get(&language);
        let names =
            names.with_context(|| format!("{} has no answer in {language}", lesson.title))?;
        let folder = program_folder(&lesson.worked);
        let mut files = Vec::new();
        for name in names.iter().chain(lesson.shared_files()) {
            let file = self.kit.facilitator_file(&format!("{folder}/{name}"))?;
            files.push((name.into(), std::fs::read(file)?));
        }
        let name = format!("{folder}/{}", names[0]);
        let start = Start::of_file(&names[0])?;
        Ok(Submission::from_program(
            &name,
            lesson.main_file().as_ref(),
            start,
            files,
        ))
    }

    /// Grades one submission. Whatever is wrong with the submission is in the report. An `Err` is
    /// always a fault of the grader, the course or the machine.
    pub fn grade(&self, exam: &Exam, submission: &Submission) -> Result<LessonReport> {
        // Code that has had a hidden input could return it for an example, where it would be shown.
        let passages = if exam.options.holdouts {
            &[][..]
        } else {
            &submission.examples
        };
        let (with_checks, written, program) = if exam.options.interactive {
            let options = Options {
                interactive: false,
                ..exam.options.clone()
            };
            let read_checks = || {
                let exam = self.exam(exam.lesson, &options)?;
                anyhow::Ok((Written::read(&exam, passages), exam))
            };
            let (read, program) = join(read_checks, || self.compile(exam, submission));
            let (written, with_checks) = read?;
            (Some(with_checks), written, program?)
        } else {
            (
                None,
                Written::read(exam, passages),
                self.compile(exam, submission)?,
            )
        };
        let exam = with_checks.as_ref().unwrap_or(exam);
        let mut report = exam.judge(&program, &submission.name)?;
        report.examples = Trials::run(exam, &program, &written);
        if program.functions.is_empty() {
            let note = self.wrong_lesson_note(exam.lesson, submission);
            report.notes.extend(note);
        }
        Ok(report)
    }

    /// The first step of [`Grader::grade`]. Code that does not compile is recorded in the program.
    pub fn compile(&self, exam: &Exam, submission: &Submission) -> Result<Program> {
        let lesson = exam.lesson;
        if lesson.package().is_some() {
            let scratch = self.kit.scratch()?;
            return ProgramBuilder::build(&self.kit, &self.toolchain, lesson, scratch, submission);
        }
        let targets = &exam.targets;
        let mut compiler = self.compiler(lesson);
        let started_early = exam.started_early.lock().expect("no panic").take();
        let empty = match started_early {
            Some(program) => program,
            None => compiler.begin(self.kit.scratch()?),
        };
        let mut program = compiler.build_as(&module_name(lesson), empty, submission, targets)?;

        let is_one_file = compiler.whole_file && submission.file.is_some();
        if exam.options.partial_credit
            && is_one_file
            && let Some(error) = exam.error_that_stops_everything(&program)
        {
            // Each item is now compiled apart from the others, as the cells of a notebook are.
            compiler.whole_file = false;
            let by_items = compiler.build(self.kit.scratch()?, submission, targets)?;
            if !by_items.functions.is_empty() {
                program = by_items;
            }
            program.whole_file_error = Some(error);
        }
        Ok(program)
    }

    /// The compiler of a lesson whose exercises are functions.
    pub fn compiler(&self, lesson: &Lesson) -> Compiler<'_> {
        Compiler {
            toolchain: &self.toolchain,
            libraries: &["harness", "mcp_lab", "serde_json"],
            whole_file: !lesson.is_notebook(),
        }
    }

    /// Returns a note if the submission has functions of another lesson, and none of this one.
    fn wrong_lesson_note(&self, lesson: &Lesson, submission: &Submission) -> Option<String> {
        let is_attempted = |lesson: &Lesson| {
            let mut exercises = lesson.exercises.iter();
            exercises.any(|exercise| submission.function(&exercise.name).is_some())
        };
        if is_attempted(lesson) {
            return None;
        }
        let mut lessons = self.kit.course.lessons.iter();
        let other = lessons.find(|other| is_attempted(other))?;
        Some(format!(
            "this looks like {}. Grade it as lesson `{}`",
            other.title, other.id
        ))
    }
}

/// The name of the module that the learner's file becomes in the real program.
fn module_name(lesson: &Lesson) -> String {
    let file = Path::new(&lesson.work).file_stem().unwrap_or_default();
    file.to_string_lossy().replace('-', "_")
}

impl Exam<'_> {
    /// The second step of [`Grader::grade`]. `file` is what the report calls the submission.
    ///
    /// If the exam has holdouts, judge each program only once. The program may have saved hidden
    /// inputs in its folder, and a second run of the visible checks could then show them.
    pub fn judge(&self, program: &Program, file: &str) -> Result<LessonReport> {
        assert!(
            !self.options.interactive,
            "an interactive exam has no checks until `Grader::grade` reads them"
        );
        let stop_early = self.options.stop_early && self.lesson.staged;
        let findings = judge(program, &self.parts, self.seed, stop_early)?;
        let mut notes = findings.notes;
        if findings.printed_on_stdout && !self.lesson.is_notebook() {
            notes.push(PRINTLN_NOTE.into());
        }
        let checks = findings.results;
        let passed = checks.iter().filter(|check| check.status == Status::Passed);
        Ok(LessonReport {
            lesson: self.lesson.id.clone(),
            title: self.lesson.title.clone(),
            file: file.into(),
            passed: passed.count(),
            total: checks.len(),
            checks,
            errors: [program.errors.clone(), findings.errors].concat(),
            notes,
            examples: Trials::default(),
            whole_file_error: program.whole_file_error.clone(),
        })
    }

    fn error_that_stops_everything(&self, program: &Program) -> Option<BuildError> {
        let mut errors = program.errors.iter();
        errors
            .find(|error| !error.compiler.is_empty() && error.exercises.len() == self.targets.len())
            .cloned()
    }
}
