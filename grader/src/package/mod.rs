//! The kit as a set of files, for `check init`, `check update` and the archives.
//!
//! A [`Package`] holds the files in memory, so that a student's edition or one week's lessons can be
//! made by leaving some out. An installed course lists its files in a manifest, `.kit-files`, whose
//! checksums show which ones somebody has edited since.
//!
//! An update has three steps, and only the last one touches the course. `bundle` checks that the
//! new files are all there and undamaged. `plan` compares them with the course and decides what
//! becomes of each file. `transaction` then makes all of those changes, or none of them.

mod bundle;
mod date;
mod files;
mod install;
mod lessons;
mod links;
mod listing;
mod manifest;
mod merge_notebook;
mod plan;
mod standalone;
mod transaction;
mod workspace;

pub use bundle::{Bundle, OFFLINE};
pub use files::Package;
pub use install::{install, update};
pub use listing::{CARRIED, DATE, MANIFEST, is_carried};
pub use plan::{BACKUPS, Changes, EARLIER_STARTERS};
pub use transaction::undo_interrupted;
