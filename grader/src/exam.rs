//! The engine's front door: gather a lesson's checks once, then grade any number of submissions.

use crate::compile::{Compiler, Package, Program, Toolchain};
use crate::course::{Exercise, Lesson, folder_of, program_folder};
use crate::judge::{Findings, judge};
use crate::kit::Kit;
use crate::part::Part;
use crate::report::{LessonReport, Status};
use crate::source::Submission;
use crate::threads::side_by_side;
use anyhow::Result;
use std::path::Path;

const PRINTLN_NOTE: &str = "your code prints with println!. That is fine here, but in a real server \
    stdout carries the protocol, and one stray line can break it. Use eprintln! instead";

pub struct Grader {
    pub kit: Kit,
    pub toolchain: Toolchain,
}

#[derive(Default)]
pub struct Options {
    pub holdouts: bool,
    pub seed: u64,
    /// Grade only these exercises. Empty means all of the lesson's.
    pub only: Vec<String>,
    /// In a lesson of stages, try none after the first that is unmet.
    pub stop_early: bool,
}

pub struct Exam<'a> {
    pub lesson: &'a Lesson,
    pub parts: Vec<Part>,
    pub seed: u64,
    stop_early: bool,
    package: Package,
}

impl Grader {
    /// The first time, this builds the libraries that answers are linked with.
    pub fn new(kit: Kit) -> Result<Grader> {
        kit.sweep_old("scratch")?;
        Ok(Grader {
            toolchain: Toolchain::prepare(&kit)?,
            kit,
        })
    }

    pub fn exam<'a>(&self, lesson: &'a Lesson, options: &Options) -> Result<Exam<'a>> {
        for name in &options.only {
            lesson.exercise(name)?;
        }
        let chosen = |e: &&Exercise| options.only.is_empty() || options.only.contains(&e.name);
        let exercises = lesson.exercises.iter().filter(chosen);
        let seed = options.holdouts.then_some(options.seed);
        // Holdouts take seconds to generate, the first time.
        let parts = side_by_side(&exercises.into_iter().collect::<Vec<_>>(), |exercise| {
            Part::gather(&self.kit, &self.toolchain, lesson, exercise, seed)
        });
        Ok(Exam {
            lesson,
            parts: parts.into_iter().collect::<Result<_>>()?,
            seed: options.seed,
            stop_early: options.stop_early && lesson.staged,
            package: Package::default(),
        })
    }

    /// The lesson's reference answers.
    pub fn reference(&self, lesson: &Lesson) -> Result<Submission> {
        let worked = self.kit.facilitator_file(&lesson.worked)?;
        let solutions = folder_of(&lesson.source);
        match lesson
            .package()
            .and(Path::new(&lesson.worked).strip_prefix(solutions).ok())
        {
            Some(main) => Ok(Submission::read_folder(
                &self.kit.root.join(solutions),
                main,
                program_folder(&lesson.worked),
            )),
            None => Submission::read(&worked, &lesson.worked),
        }
    }

    /// An error is a fault of the grader. Whatever is wrong with the submission is in the report.
    pub fn grade(&self, exam: &Exam, submission: &Submission) -> Result<LessonReport> {
        self.report(exam, &self.compile(exam, submission)?, submission)
    }

    /// As `read`, `exam` and then `grade`, but each is done while the compiler is at work.
    pub fn grade_once(
        &self,
        lesson: &Lesson,
        options: &Options,
        read: impl FnOnce() -> Result<Submission>,
    ) -> Result<(Submission, LessonReport)> {
        if lesson.package().is_some() || !options.only.is_empty() {
            let submission = read()?;
            let report = self.grade(&self.exam(lesson, options)?, &submission)?;
            return Ok((submission, report));
        }
        let compiler = self.compiler(lesson);
        let program = compiler.begin_early(self.kit.scratch()?)?;
        let submission = read()?;
        let targets = side_by_side(&lesson.exercises, |e| Part::target(&self.kit, lesson, e));
        let targets =
            (targets.into_iter().filter_map(Result::transpose)).collect::<Result<Vec<_>>>()?;
        let report = std::thread::scope(|scope| {
            let exam = scope.spawn(|| self.exam(lesson, options));
            let program = compiler.build_as(&module_of(lesson), program, &submission, &targets);
            self.report(&exam.join().expect("no panic")?, &program?, &submission)
        })?;
        Ok((submission, report))
    }

    fn report(
        &self,
        exam: &Exam,
        program: &Program,
        submission: &Submission,
    ) -> Result<LessonReport> {
        let mut report = exam.judge(program, &submission.name)?;
        if program.functions.is_empty() {
            report
                .notes
                .extend(self.other_lesson(exam.lesson, submission));
        }
        Ok(report)
    }

    pub fn compile(&self, exam: &Exam, submission: &Submission) -> Result<Program> {
        let lesson = exam.lesson;
        if lesson.package().is_some() {
            let scratch = self.kit.scratch()?;
            return (exam.package).build(&self.kit, &self.toolchain, lesson, scratch, submission);
        }
        let targets: Vec<_> = exam
            .parts
            .iter()
            .filter_map(|part| part.target.clone())
            .collect();
        let compiler = self.compiler(lesson);
        let program = compiler.begin(self.kit.scratch()?);
        compiler.build_as(&module_of(lesson), program, submission, &targets)
    }

    fn compiler(&self, lesson: &Lesson) -> Compiler<'_> {
        Compiler {
            toolchain: &self.toolchain,
            libraries: &["harness", "mcp_lab", "serde_json"],
            whole_file: !lesson.is_notebook(),
        }
    }

    fn other_lesson(&self, asked: &Lesson, submission: &Submission) -> Option<String> {
        let attempted = |lesson: &&Lesson| {
            lesson
                .exercises
                .iter()
                .any(|e| submission.function(&e.name).is_some())
        };
        let other = self
            .kit
            .course
            .lessons
            .iter()
            .find(attempted)
            .filter(|_| !attempted(&asked))?;
        Some(format!(
            "this looks like {}. Grade it as lesson `{}`",
            other.title, other.id
        ))
    }
}

/// What the real program calls the learner's file.
fn module_of(lesson: &Lesson) -> String {
    let file = Path::new(&lesson.work).file_stem().unwrap_or_default();
    file.to_string_lossy().replace('-', "_")
}

impl Exam<'_> {
    /// With holdouts, a program is judged once only: its folder has then seen hidden inputs.
    pub fn judge(&self, program: &Program, file: &str) -> Result<LessonReport> {
        let Findings {
            results: checks,
            mut notes,
            printed_on_stdout,
        } = judge(program, &self.parts, self.seed, self.stop_early)?;
        if printed_on_stdout && !self.lesson.is_notebook() {
            notes.push(PRINTLN_NOTE.into());
        }
        Ok(LessonReport {
            lesson: self.lesson.id.clone(),
            title: self.lesson.title.clone(),
            file: file.into(),
            passed: checks
                .iter()
                .filter(|check| check.status == Status::Passed)
                .count(),
            total: checks.len(),
            checks,
            errors: program.errors.clone(),
            notes,
        })
    }
}
