//! The kit as a set of files, for `check init`, `check update` and the archives.

mod cells;
mod files;
mod install;
mod lessons;
mod listing;

pub use files::Package;
pub use install::{Changes, install};
pub use listing::{CARRIED, MANIFEST, is_carried};
