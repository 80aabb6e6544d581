//! The facilitator's day, from an LMS's download to a gradebook. See `docs/classroom.md`.
//!
//! `intake` finds each student's work, `grade` runs it in the `sandbox` and gathers its `evidence`,
//! and the `store` keeps the outcome. `score`, `export` and `report` work from the store alone.

mod age;
pub mod arguments;
mod dates;
mod demo;
mod evidence;
mod export;
mod grade;
mod intake;
mod outcome;
mod pages;
mod report;
mod rubric;
pub mod sandbox;
mod score;
mod sheet;
mod standing;
mod store;
mod terminal;
