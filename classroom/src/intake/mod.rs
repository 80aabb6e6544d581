//! Turns a download into students, and picks the file that counts for each of them.
//!
//! `download` lists the entries of a folder or a ZIP, and `layout` sorts them by student without
//! keeping their contents. When a student's turn comes, `bundle` reads their files into memory and
//! opens any ZIPs among them. `choice` then picks the notebook or Rust file to grade, or
//! `any_language` picks the program, with `program` for Rust and `declared` for a `program.toml`.
//!
//! A student's files may be hostile. No archive is unpacked to disk, a name that leads out of one
//! is refused, and every read has a limit.

mod any_language;
mod authorship;
mod bundle;
mod choice;
mod declared;
mod download;
mod layout;
mod names;
mod other_files;
mod program;

pub use any_language::choose_program;
pub use bundle::{Bundle, File};
pub use choice::{Choice, NothingToGrade, choose_file, describe, list_briefly};
pub use download::Download;
pub use layout::{StudentFiles, split_by_student};
