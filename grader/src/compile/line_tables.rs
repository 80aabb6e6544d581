//! Builds an answer a second time, with the debug information that gives a backtrace its lines.
//!
//! Those line tables are a fifth of the compiler's work, and only a crash or a timeout needs them.
//! So the first build leaves them out.

use super::{Toolchain, rustc};
use anyhow::{Result, ensure};
use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::sync::OnceLock;
use tempfile::TempDir;

pub struct LineTables {
    toolchain: Toolchain,
    libraries: Vec<String>,
    /// The sources are moved into memory before the answer runs, since it could change the files.
    sources: Vec<(OsString, Vec<u8>)>,
    built: OnceLock<Option<TempDir>>,
}

impl LineTables {
    /// Keeps what is needed to rebuild the answer that has just been compiled in `folder`.
    pub fn of(folder: &Path, toolchain: &Toolchain, libraries: &[&str]) -> Result<LineTables> {
        let mut sources = Vec::new();
        for entry in fs::read_dir(folder)?.flatten() {
            if entry.path().extension().is_some_and(|end| end == "rs") {
                sources.push((entry.file_name(), fs::read(entry.path())?));
                fs::remove_file(entry.path())?;
            }
        }
        Ok(LineTables {
            toolchain: toolchain.clone(),
            libraries: libraries.iter().map(ToString::to_string).collect(),
            sources,
            built: OnceLock::new(),
        })
    }

    /// Where the second build is, once it has been made.
    pub fn folder(&self) -> Option<&Path> {
        Some(self.built.get()?.as_ref()?.path())
    }

    /// Makes the second build, once. A failure costs only a line number, so it is not reported.
    pub fn build_beside(&self, first: &Path) {
        self.built.get_or_init(|| self.build(first).ok());
    }

    fn build(&self, first: &Path) -> Result<TempDir> {
        let folder = TempDir::new_in(first.with_file_name(""))?;
        for (name, code) in &self.sources {
            fs::write(folder.path().join(name), code)?;
        }
        let libraries: Vec<_> = self.libraries.iter().map(String::as_str).collect();
        let mut command = self.toolchain.command(&libraries, folder.path())?;
        command.args(["main.rs", "-Cdebuginfo=line-tables-only"]);
        let diagnostics = rustc::run(command, folder.path())?;
        ensure!(diagnostics.is_empty(), "it compiled once, and not again");
        for (name, _) in &self.sources {
            fs::remove_file(folder.path().join(name))?;
        }
        Ok(folder)
    }
}
