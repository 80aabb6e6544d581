//! The CSV files of Canvas and Moodle: reading them, finding people in them, and filling them in.

pub mod cells;
pub mod fill;
mod gradebook;
pub mod import_file;
mod matching;
mod other_rows;
mod worksheet;

pub use gradebook::Gradebook;
pub use matching::{Pairing, Roster};
