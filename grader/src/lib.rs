//! The grading engine. `docs/architecture.md` follows an answer through it.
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
pub mod holdouts;
mod judge;
pub mod jupyter;
pub mod kit;
pub mod machine;
pub mod os;
pub mod package;
mod parallel;
pub mod part;
pub mod records;
pub mod report;
pub mod solution;
pub mod source;
pub mod starters;
pub mod text;
mod usage;
pub mod worker;
pub mod wrong_answers;

pub use exam::{Exam, Grader, Options};
pub use kit::{Kit, cache_folder};
pub use report::{CheckResult, LessonReport, Status};
pub use source::Submission;
