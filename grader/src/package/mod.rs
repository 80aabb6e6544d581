//! The kit as a set of files, for `check init`, `check update` and the archives.
//!
//! An update has three steps, and only the last one touches the course. `bundle` checks that the
//! new files are all there and undamaged. `plan` compares them with the course and decides what
//! becomes of each file. `transaction` then makes all of those changes, or none of them.

mod bundle;
mod cells;
mod date;
mod files;
mod install;
mod lessons;
mod links;
mod listing;
mod manifest;
mod plan;
mod transaction;
mod workspace;

pub use bundle::{Bundle, OFFLINE};
pub use files::Package;
pub use install::{install, update};
pub use listing::{CARRIED, DATE, MANIFEST, is_carried};
pub use plan::{BACKUPS, Changes, EARLIER_STARTERS};
pub use transaction::undo_interrupted;
