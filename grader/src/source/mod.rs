//! Reads a learner's file, notebook or folder into a [`Submission`], without running any of it.
//!
//! A notebook's code cells are parsed with `syn`. Their items, such as functions, types and imports,
//! are kept with their cell and line, and their statements are dropped. Text that does not parse is
//! kept too, so that the compiler can explain the mistake.
//!
//! The input may come from anyone, so its size and its depth of nesting are limited. Content that
//! cannot be read is not an `Err`. It becomes a submission that fails every check with the reason.

mod describe;
mod file;
pub mod folder;
mod imports;
mod inactive;
mod item;
pub mod notebook;
mod parse;
mod recovery;
mod submission;
mod syntax;

pub use file::{MAX_FILE_BYTES, decode};
pub use folder::Folder;
pub use item::{Cell, Item, Kind};
pub use submission::Submission;
