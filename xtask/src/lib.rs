//! Maintainers' commands, run as `cargo xtask NAME`.
//!
//! Each command has a module of its own name: `test`, `generate`, `new_lesson`, `dist`, `bench` and
//! `mutants`, while `crates` and `standalone` are `cargo xtask package`. This crate is not in the
//! student bundle, so it may depend on anything. It is a library too, because the tests in `tests/`
//! use the same code to pack bundles and to make copies of the kit.

pub mod bench;
pub mod build_cache;
pub mod colab;
pub mod crates;
pub mod dist;
pub mod generate;
pub mod kernel;
pub mod mutants;
pub mod new_lesson;
pub mod outputs;
mod page;
mod review;
pub mod standalone;
pub mod test;

use anyhow::Result;
use std::path::{Path, PathBuf};

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .parent()
        .expect("xtask is inside the kit")
}

/// Every file below `folder`, relative to it, without what is built or fetched.
pub fn source_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let skipped = [
        ".git",
        ".ipynb_checkpoints",
        "__pycache__",
        "node_modules",
        "offline",
        "target",
        "traces",
    ];
    let mut files = Vec::new();
    let mut waiting = vec![PathBuf::new()];
    while let Some(below) = waiting.pop() {
        for entry in std::fs::read_dir(folder.join(&below))? {
            let entry = entry?;
            match below.join(entry.file_name()) {
                _ if skipped.iter().any(|name| entry.file_name() == *name) => {}
                path if entry.file_type()?.is_dir() => waiting.push(path),
                path => files.push(path),
            }
        }
    }
    files.sort();
    Ok(files)
}
