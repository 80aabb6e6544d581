//! Decides whose work a submission is. No other module reads a student out of a file's name, or
//! compares one student with another.
//!
//! A mark in the wrong row is worse than a missing mark. So wherever the evidence is in doubt, this
//! module gives no match and a reason, and a person is asked.
//!
//! The question is answered in four steps:
//!
//! 1. `file_name` reads a [`Student`] out of the name that Canvas, Moodle or a person gave a file.
//!    `download_names` checks that reading against the other names in the same download.
//! 2. `same_student` finds the files and the stored rows that are one student's. It compares their
//!    keys, whose stored form is known only to `key`.
//! 3. `roster` finds a student's row in the LMS's list of the class.
//! 4. `owners` applies the scheme's groups and `[known_as]` table, which gives the people whom each
//!    submission counts for.
//!
//! `override_target` goes the other way, from a name that a marker typed to a person and their work.
//! `typed_row` finds the student in a row of a lecturer's own spreadsheet, and `readers` says who
//! would see a page that is sent back through the LMS.

mod download_names;
mod file_name;
mod key;
mod override_target;
mod owners;
mod readers;
mod roster;
mod same_student;
mod student;
mod typed_row;

pub use download_names::{count_lms_students, is_usual_name, read_lms_names, read_own_name};
pub use file_name::{could_be_date, parse_lms_name, parse_plain_name};
pub use key::PersonKey;
pub use override_target::{OverrideTarget, TargetFinder};
pub use owners::{Duplicates, Owners, RosterMatcher, distinct_names, may_be_undeclared_group};
pub use readers::{ReaderFinder, Readers};
pub use roster::Roster;
pub use same_student::match_students;
pub use student::{CanvasUser, Listing, Student};
pub use typed_row::RowMatcher;
