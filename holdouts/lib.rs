//! The hidden half of each lesson's checks, and the answers that prove the checks right.
//!
//! The grader reads these files from disk and compiles them itself, so nothing links to this crate.
//! It exists for two reasons. It puts the domains, the drivers, the known answers and the reference
//! answers before the compiler and clippy, as modules that `build.rs` lists. And its tests grade
//! every known answer. `docs/case-files.md` describes the files.

#![allow(
    dead_code,
    reason = "the grader calls these functions from programs of its own"
)]
#![allow(
    unused_imports,
    reason = "every answer starts with the prelude, needed or not"
)]

include!(concat!(env!("OUT_DIR"), "/modules.rs"));
