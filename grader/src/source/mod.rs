//! A learner's file, read into the items that its functions are compiled from.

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
