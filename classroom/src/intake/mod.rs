//! From a download to its students, and from each student's files to the one that counts.
//!
//! Nothing is ever unpacked to disk, so no name in an archive can become a path.

mod bundle;
mod choice;
mod download;
mod labels;
mod layout;
mod other_files;
mod program;
mod rank;
mod student;

pub use bundle::{Bundle, File};
pub use choice::{Choice, choose, describe, listed};
pub use download::Download;
pub use labels::{could_be_date, lms_label, plain_label};
pub use layout::{Pile, piles};
pub use program::choose as choose_program;
pub use student::{CanvasUser, Student, same_students};
