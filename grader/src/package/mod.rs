//! The kit as a set of files, for `check init` and for the archives.

mod files;
mod install;
mod listing;

pub use files::Package;
pub use install::{Changes, install};
pub use listing::MANIFEST;
