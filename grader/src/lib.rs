//! The grading engine, and the other code that the `check` command is made of.
//!
//! The engine knows no lesson. It reads the lessons from the [`Kit`], and takes a learner's work
//! through four modules:
//!
//! 1. [`source`] reads a file, a notebook or a folder into a [`Submission`].
//! 2. [`compile`] builds a program from as much of the submission as will compile.
//! 3. [`worker`] calls that program's functions in a child process. For an exercise that needs more
//!    than a table of cases, the lesson's [`driver`] decides what to call or to send.
//! 4. `judge` compares each result with the expected one, and fills in a [`LessonReport`].
//!
//! Expected values never leave the grader's process, so nothing that a learner's code prints can
//! make a check pass. [`Grader::grade`] runs steps 2 to 4, and `docs/architecture.md` says more.
//!
//! ```no_run
//! use grader::{Grader, Kit, Options, Submission};
//!
//! let grader = Grader::new(Kit::find()?)?;
//! let lesson = &grader.kit.course.lessons[0];
//! let exam = grader.exam(lesson, &Options::default())?;
//! let report = grader.grade(&exam, &Submission::read("answer.rs".as_ref(), "answer.rs")?)?;
//! println!("{}/{}", report.passed, report.total);
//! # anyhow::Ok(())
//! ```

mod allowance;
pub mod cases;
pub mod companion;
pub mod compile;
pub mod counterexample;
pub mod course;
pub mod driver;
pub mod editor;
pub mod exam;
pub mod examples;
pub mod holdouts;
mod judge;
pub mod jupyter;
pub mod kit;
pub mod language;
pub mod machine;
pub mod os;
pub mod package;
pub mod parallel;
pub mod part;
pub mod pyenv;
pub mod records;
pub mod report;
pub mod solution;
pub mod source;
pub mod standalone;
pub mod starters;
pub mod text;
pub mod toml_file;
mod usage;
pub mod worker;
pub mod wrong_answers;

pub use exam::{Exam, Grader, Options};
pub use kit::{Kit, cache_folder};
pub use report::{CheckResult, LessonReport, Status};
pub use source::Submission;
