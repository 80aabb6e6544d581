//! The CSV files of Canvas and Moodle: reading them, finding people in them, and filling them in.

pub mod cells;
pub mod fill;
mod gradebook;
mod matching;
mod worksheet;

pub use gradebook::Gradebook;
pub use matching::{Pairing, Roster};
