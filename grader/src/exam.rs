//! The engine's front door: gather a lesson's checks once, then grade any number of submissions.

use crate::cases::{self, Check};
use crate::compile::{Compiler, Program, Target, Toolchain};
use crate::course::{Exercise, Lesson, PlainWords};
use crate::judge::Judge;
use crate::report::{LessonReport, Status};
use crate::scenario::Scenario;
use crate::{Kit, Submission};
use anyhow::Result;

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
}

pub struct Exam<'a> {
    pub lesson: &'a Lesson,
    pub parts: Vec<Part>,
}

/// Everything that judges one exercise.
pub struct Part {
    pub target: Target,
    pub(crate) plain_words: Option<PlainWords>,
    pub visible: Vec<Check>,
    pub(crate) scenarios: Vec<Scenario>,
    pub holdouts: Vec<Check>,
    /// The inputs of cases that the contract leaves open, for their author to mend.
    pub undefined: Vec<String>,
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
        let part = |exercise| self.part(lesson, exercise, options);
        // Holdouts take seconds to generate, the first time.
        let parts: Result<_> = match options.holdouts {
            false => exercises.map(part).collect(),
            true => std::thread::scope(|scope| {
                let threads = Vec::from_iter(exercises.map(|e| scope.spawn(move || part(e))));
                let joined = threads.into_iter().map(|thread| thread.join());
                joined.map(|part| part.expect("no panic")).collect()
            }),
        };
        Ok(Exam {
            lesson,
            parts: parts?,
        })
    }

    fn part(&self, lesson: &Lesson, exercise: &Exercise, options: &Options) -> Result<Part> {
        let name = &exercise.name;
        let visible = cases::read(&self.kit.root.join(format!("checks/{name}.toml")))?;
        let (mut holdouts, mut undefined) = (Vec::new(), Vec::new());
        if options.holdouts {
            let fixed = self
                .kit
                .facilitator_file(&format!("holdouts/{name}/cases.toml"))?;
            holdouts = cases::read(&fixed)?;
            let recipe = cases::Recipe {
                kit: &self.kit,
                toolchain: &self.toolchain,
                exercise,
                seed: options.seed,
                seeder: fixed.with_file_name("seeded.rs"),
                domain: (self.kit.root).join(format!("holdouts/{}/domain.rs", lesson.id)),
            };
            undefined = recipe.add_to(&visible, &mut holdouts)?;
        }
        cases::require_cases(name, &visible)?;
        cases::require_cases(name, &holdouts)?;
        let scenarios = exercise.scenarios.iter().map(|name| Scenario::named(name));
        Ok(Part {
            target: Target::parse(&exercise.signature)?,
            plain_words: exercise.plain_words.clone(),
            scenarios: scenarios.collect::<Result<_>>()?,
            visible,
            holdouts,
            undefined,
        })
    }

    /// An error is a fault of the grader. Whatever is wrong with the submission is in the report.
    pub fn grade(&self, exam: &Exam, submission: &Submission) -> Result<LessonReport> {
        let program = self.compile(exam, submission)?;
        let mut report = exam.judge(&program, &submission.name)?;
        if program.functions.is_empty() {
            report
                .notes
                .extend(self.other_lesson(exam.lesson, submission));
        }
        Ok(report)
    }

    pub fn compile(&self, exam: &Exam, submission: &Submission) -> Result<Program> {
        let compiler = Compiler {
            toolchain: &self.toolchain,
            libraries: &["harness", "mcp_lab", "serde_json"],
            whole_file: !exam.lesson.is_notebook(),
        };
        let targets: Vec<Target> = exam.parts.iter().map(|part| part.target.clone()).collect();
        let file = std::path::Path::new(&exam.lesson.work).file_stem();
        let module = file.unwrap_or_default().to_string_lossy().replace('-', "_");
        compiler.build_as(&module, self.kit.scratch()?, submission, &targets)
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

impl Exam<'_> {
    pub fn judge(&self, program: &Program, file: &str) -> Result<LessonReport> {
        let mut judge = Judge::new(program);
        let mut checks = Vec::new();
        for part in &self.parts {
            checks.extend(judge.exercise(part)?);
        }
        let mut notes = program.notes.clone();
        if judge.printed_on_stdout && !self.lesson.is_notebook() {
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
