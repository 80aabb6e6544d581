//! Turns a download into students, and picks the file that counts for each of them.
//!
//! `download` lists the entries of a folder or a ZIP, and `layout` sorts them by student without
//! keeping their contents. When a student's turn comes, `bundle` reads their files into memory and
//! opens any ZIPs among them. `choice` then picks the notebook or Rust file to grade, or `program`
//! picks the folder.
//!
//! A student's files may be hostile. Nothing is ever unpacked to disk, so no name in an archive can
//! become a path, and every read has a limit.

mod authorship;
mod bundle;
mod choice;
mod download;
mod layout;
mod other_files;
mod program;

pub use bundle::{Bundle, File};
pub use choice::{Choice, NothingToGrade, choose_file, describe, list_briefly};
pub use download::Download;
pub use layout::{StudentFiles, split_by_student};
pub use program::choose_program;
