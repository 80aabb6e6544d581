//! Reads the CSV files that Canvas and Moodle export, and writes the ones that they import.
//!
//! A lecturer may have opened an export in a spreadsheet and saved it again, so `gradebook` accepts
//! several encodings and separators, and skips the rows that are not students. `column` turns marks
//! into cells, and refuses any cell that would destroy something in the LMS. `import_file` writes
//! only the cells that we mean to change. Which row belongs to which student is decided in
//! `identity`.

pub mod cells;
pub mod column;
mod gradebook;
pub mod import_file;
mod other_rows;
mod worksheet;

pub use gradebook::{Gradebook, Kind, LOGINS};
pub use worksheet::{Worksheet, participant_word};
