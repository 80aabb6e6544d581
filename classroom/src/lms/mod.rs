//! Reads the CSV files that Canvas and Moodle export, and writes the ones that they import.
//!
//! A lecturer may have opened an export in a spreadsheet and saved it again, so `table` accepts
//! several encodings and separators, and `gradebook` skips the rows that are not students. `column` turns marks
//! into cells, and refuses any cell that would destroy something in the LMS. `import_file` writes
//! only the cells that we mean to change. Which row belongs to which student is decided in
//! `identity`.
//!
//! `marks_file` reads a lecturer's own sheet of marks, and `feedback_zip` names the pages that go back.

pub mod cells;
pub mod column;
pub mod feedback_zip;
mod gradebook;
pub mod import_file;
pub mod marks_file;
mod other_rows;
mod table;
mod worksheet;

pub use gradebook::{Gradebook, Kind, LOGINS};
pub use other_rows::is_test_student_name;
pub use worksheet::{Worksheet, participant_word};
