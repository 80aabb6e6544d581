//! The learner's code, ready to start, with a reason for each exercise that can't be run.

use super::launcher::{Launcher, Phase, Ports};
use super::line_tables::LineTables;
use super::rustc::{self, Rustc};
use super::toolchain::Toolchain;
use crate::language::Script;
use crate::os;
use crate::records::attempt::listing;
use crate::report::{BuildError, Place};
use crate::source::Item;
use anyhow::Result;
use mcp_lab::ipc::harness::WITH_LINES;
use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex};
use std::{fs, io};
use tempfile::TempDir;

pub struct Program {
    /// A compiler that was started early, and is waiting for the sources.
    pub(super) waiting_compiler: Mutex<Option<Rustc>>,
    folder: TempDir,
    launcher: Arc<dyn Launcher>,
    /// A command to run as it is, in place of anything that was built.
    given_command: Vec<OsString>,
    /// How to start a submission that is not in Rust.
    pub(crate) script: Option<Script>,
    pub(super) items: Vec<Item>,
    pub(super) line_tables: Option<LineTables>,
    pub phase: Phase,
    /// The functions that can be called, and where each is defined.
    pub functions: BTreeMap<String, Place>,
    /// The indexes of the submission's items that went into it, unless a file was compiled whole.
    pub compiled_items: Option<Vec<usize>>,
    pub errors: Vec<BuildError>,
    /// Why a `.rs` file did not compile as a whole, if its functions were then tried one by one.
    pub(crate) whole_file_error: Option<BuildError>,
    pub notes: Vec<String>,
}

impl Program {
    pub(super) fn new(folder: TempDir, toolchain: &Toolchain) -> Program {
        Program::from_command(folder, toolchain, Vec::new())
    }

    /// A program that is run by the given command, and is not built from a submission.
    pub fn from_command(folder: TempDir, toolchain: &Toolchain, words: Vec<OsString>) -> Program {
        Program {
            waiting_compiler: Mutex::default(),
            folder,
            launcher: toolchain.launcher.clone(),
            given_command: words,
            script: None,
            phase: Phase::Run,
            items: Vec::new(),
            line_tables: None,
            functions: BTreeMap::new(),
            compiled_items: None,
            errors: Vec::new(),
            whole_file_error: None,
            notes: Vec::new(),
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn is_command(&self) -> bool {
        !self.given_command.is_empty() || self.script.as_ref().is_some_and(Script::is_own)
    }

    /// The size of each file that running code can write to, apart from its own executable.
    pub(crate) fn file_sizes(&self) -> HashMap<PathBuf, u64> {
        let with_lines = self.line_tables.as_ref().and_then(LineTables::folder);
        let folders = [self.folder()].into_iter().chain(with_lines);
        let mut waiting: Vec<PathBuf> = folders.flat_map(listing).collect();
        waiting.retain(|path| !path.ends_with(os::executable(rustc::PROGRAM)));
        let mut sizes = HashMap::new();
        while let Some(path) = waiting.pop() {
            match fs::symlink_metadata(&path) {
                Ok(about) if about.is_dir() => waiting.extend(listing(&path)),
                Ok(about) => _ = sizes.insert(path, about.len()),
                Err(_) => {}
            }
        }
        sizes
    }

    /// The same whole program in a new folder, so that two checks can run it at the same time.
    pub(crate) fn duplicate(&self) -> Result<Program> {
        let folder = TempDir::new_in(self.folder().with_file_name(""))?;
        for name in [&os::executable(rustc::PROGRAM), Path::new("src")] {
            link_all(&self.folder().join(name), &folder.path().join(name))?;
        }
        os::copy_owner(self.folder(), folder.path())?;
        Ok(Program {
            waiting_compiler: Mutex::default(),
            folder,
            launcher: self.launcher.clone(),
            given_command: self.given_command.clone(),
            script: self.script.clone(),
            items: Vec::new(),
            line_tables: None,
            phase: self.phase,
            functions: BTreeMap::new(),
            compiled_items: None,
            errors: self.errors.clone(),
            whole_file_error: None,
            notes: Vec::new(),
        })
    }

    /// From now on, `command` starts a build that can say at which line it stopped.
    pub fn add_line_tables(&self) {
        if let Some(line_tables) = &self.line_tables {
            line_tables.build_beside(self.folder());
        }
    }

    pub fn has_line_tables(&self) -> bool {
        self.line_tables
            .iter()
            .any(|tables| tables.folder().is_some())
    }

    pub fn command(&self, ports: &Ports) -> Result<Command> {
        if let Some(script) = &self.script {
            return script.command(&*self.launcher, self.folder(), ports);
        }
        let with_lines = self.line_tables.as_ref().and_then(LineTables::folder);
        let folder = with_lines.unwrap_or(self.folder());
        let built = rustc::program_in(folder);
        let program = self
            .given_command
            .first()
            .map_or(built.as_path(), Path::new);
        let mut command = self.launcher.command(self.phase, program, folder, ports)?;
        match self.given_command.split_first() {
            // It runs as it would in the shell that it was typed in.
            Some((_, arguments)) => command.args(arguments).envs(std::env::vars_os()),
            None => command
                .current_dir(folder)
                .args(with_lines.map(|_| WITH_LINES)),
        };
        Ok(command)
    }

    pub fn error_in(&self, exercise: &str) -> Option<&BuildError> {
        self.errors
            .iter()
            .find(|error| error.exercises.iter().any(|name| name == exercise))
    }

    /// The learner's line for a place that the running program reported.
    pub fn place(&self, reported: &str) -> Option<Place> {
        let (index, line) = rustc::item_and_line(reported)?;
        Some(self.items.get(index)?.place(line))
    }

    /// Records that these exercises cannot run. Exercises with the same error share one entry.
    pub(super) fn fail(&mut self, exercises: &[impl AsRef<str>], mut error: BuildError) {
        let names = exercises.iter().map(|name| name.as_ref().to_string());
        let same = |known: &&mut BuildError| {
            (&known.message, &known.place) == (&error.message, &error.place)
        };
        match self.errors.iter_mut().find(same) {
            Some(known) => known.exercises.extend(names),
            None if exercises.is_empty() => {}
            None => {
                error.exercises = names.collect();
                self.errors.push(error);
            }
        }
    }
}

/// Copies a file or a folder by hard links. Symbolic links are never followed, because the
/// learner's program has already run there and could have made them.
fn link_all(from: &Path, to: &Path) -> io::Result<()> {
    match fs::symlink_metadata(from) {
        Ok(about) if about.is_dir() => {
            fs::create_dir(to)?;
            for entry in listing(from) {
                link_all(&entry, &to.join(entry.file_name().unwrap_or_default()))?;
            }
            os::copy_owner(from, to)
        }
        Ok(about) if about.is_file() => {
            fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
        }
        _ => Ok(()),
    }
}
