//! The facilitator's day, from an LMS's download to a gradebook. See `docs/classroom.md`.
//!
//! `intake` finds each student's work, `grade` runs it in the `sandbox` and gathers its `evidence`,
//! and the `store` keeps the outcome. The rest works from the store alone. `marks` applies a `scheme`
//! to it, for the `score` page, for `export`, and for the whole `term`'s gradebook.

mod age;
pub mod arguments;
mod dates;
mod demo;
mod evidence;
mod export;
mod grade;
mod identity;
mod intake;
mod likeness;
mod lms;
mod marks;
mod outcome;
mod pages;
mod report;
mod rubric;
pub mod sandbox;
mod scheme;
mod score;
mod sheet;
mod status;
mod store;
mod term;
mod terminal;
mod toml_file;
