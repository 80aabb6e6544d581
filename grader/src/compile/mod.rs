//! From a submission to a program that can be called, with a reason for each function left out.

mod compiler;
mod glue;
pub mod launcher;
mod messages;
mod rustc;
mod selection;
pub mod toolchain;
mod unplaced;

pub use compiler::Compiler;
pub use glue::Target;
pub use toolchain::Toolchain;

use crate::report::{BuildError, Place};
use crate::source::{Item, Submission};
use selection::Selection;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

pub struct Program {
    folder: TempDir,
    items: Vec<Item>,
    pub(crate) launcher: std::sync::Arc<dyn launcher::Launcher>,
    /// The functions that can be called, and where each is defined.
    pub functions: BTreeMap<String, Place>,
    pub errors: Vec<BuildError>,
    pub notes: Vec<String>,
}

impl Program {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn executable(&self) -> PathBuf {
        self.folder().join(rustc::PROGRAM)
    }

    pub fn error_in(&self, function: &str) -> Option<&BuildError> {
        self.errors
            .iter()
            .find(|error| error.exercises.iter().any(|name| name == function))
    }

    /// The learner's line for a place that the running program reported.
    pub fn place(&self, reported: &str) -> Option<Place> {
        let (index, line) = rustc::item_and_line(reported)?;
        Some(self.items.get(index)?.place(line))
    }

    fn fail(&mut self, targets: &[&Target], mut error: BuildError) {
        let names = targets.iter().map(|target| target.name.clone());
        let same = |known: &&mut BuildError| {
            (&known.message, &known.place) == (&error.message, &error.place)
        };
        match self.errors.iter_mut().find(same) {
            Some(known) => known.exercises.extend(names),
            None if targets.is_empty() => {}
            None => {
                error.exercises = names.collect();
                self.errors.push(error);
            }
        }
    }
}

/// The functions called `names`, and the helpers and imports that they need.
pub fn needed_items<'a>(submission: &'a Submission, names: &[&str]) -> Vec<&'a Item> {
    let chosen = Selection::new(&submission.items, names.into()).needed_by(names);
    chosen
        .into_iter()
        .map(|index| &submission.items[index])
        .collect()
}
