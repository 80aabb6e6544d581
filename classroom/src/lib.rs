//! The `classroom` program, which takes a class from the LMS's download to marks, feedback and a
//! filled gradebook. `docs/classroom.md` is its manual, and `arguments` lists its commands.
//!
//! Grading starts from the download. `intake` sorts its files by student, with `identity` saying
//! whose each one is, and picks the file that counts. `grade` runs that file in the `sandbox`,
//! gathers the `evidence` of how the work was done, and saves the outcome in the `store`.
//!
//! `viva` runs that same file again, to set an oral check on it.
//!
//! Every other command works from the store alone, and runs no student's code. `marks` applies a
//! `scheme` to the stored results. The `score` page, `export` and the `term`'s gradebook all get
//! their marks from it, so they always agree.

mod age;
pub mod arguments;
mod dates;
mod demo;
mod evidence;
mod examples;
mod export;
mod grade;
mod identity;
mod intake;
pub mod interpreters;
mod likeness;
mod lms;
mod marks;
mod outcome;
mod pages;
mod private_file;
mod report;
mod rubric;
pub mod sandbox;
mod scheme;
mod score;
mod script;
mod sheet;
mod status;
mod store;
mod term;
mod terminal;
mod viva;
