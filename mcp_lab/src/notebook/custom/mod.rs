//! A place for the notebook calls that a teacher adds. The kit puts none of its own code here, so
//! an update of the kit does not clash with yours.
//!
//! To add `cursors.rs`, put it in this folder, and add these two lines at the end of this file:
//!
//! ```text
//! pub mod cursors;
//! pub use cursors::*;
//! ```
//!
//! The file can then add methods to `Lab`. `../unit_a.rs` is a short example to copy.

// A file that only adds methods to `Lab` has nothing to export.
#![allow(unused_imports)]

// With this, a file here can write `super::Lab` or `super::panel`, as the kit's own files do.
use super::*;
