//! From a download to its students, and from each student's files to the one that counts.
//!
//! Nothing is ever unpacked to disk, so no name in an archive can become a path.

mod bundle;
mod choice;
mod download;
mod layout;
mod other_files;
mod program;
mod rank;

pub use bundle::{Bundle, File};
pub use choice::{Choice, choose, describe, listed};
pub use download::Download;
pub use layout::{StudentFiles, split_by_student};
pub use program::choose as choose_program;
