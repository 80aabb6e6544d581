//! The CSV files of Canvas and Moodle: reading them, finding people in them, and filling them in.

pub mod cells;
pub mod column;
mod gradebook;
pub mod import_file;
mod other_rows;
mod worksheet;

pub use gradebook::{Gradebook, Kind, LOGINS};
pub use worksheet::{Worksheet, participant_word};
