//! Runs notebooks in the real kernel, in a copy of the kit so that no learner's file is touched.

use crate::{built_crates, generate, root, source_files};
use anyhow::{Context, Result};
use grader::Kit;
use grader::jupyter::Jupyter;
pub use grader::starters::joined;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// An awkward path on purpose: a checkout can be anywhere.
const COPY: &str = "copie du cours é";

/// The kit as a fresh clone has it. Its `target` folder is kept from one run to the next.
pub fn fresh_copy() -> Result<PathBuf> {
    let copy = Kit::at(root())?.build_folder(COPY)?;
    for entry in fs::read_dir(&copy)?
        .flatten()
        .filter(|entry| entry.file_name() != "target")
    {
        fs::remove_dir_all(entry.path()).or_else(|_| fs::remove_file(entry.path()))?;
    }
    let generated = generate::files(&Kit::at(root())?)?;
    for file in source_files(root())? {
        let is_learners = file.starts_with("practical-work");
        if is_learners || generated.iter().any(|made| file == Path::new(&made.path)) {
            continue;
        }
        let from = root().join(&file);
        let to = copy.join(&file);
        fs::create_dir_all(to.parent().unwrap_or(&copy))?;
        fs::copy(&from, &to)?;
        // Cargo goes by these times.
        fs::File::open(to)?.set_modified(from.metadata()?.modified()?)?;
    }
    for file in generated {
        grader::kit::write_atomically(&copy.join(file.path), file.text.as_bytes())?;
    }
    built_crates::lend_to(&copy)?;
    Ok(copy)
}

/// Runs every cell, carrying on after errors, and returns the cells with their outputs.
pub fn run_all(notebook: &Path) -> Result<Vec<Value>> {
    let jupyter = Jupyter::in_cache()?;
    jupyter.install()?;
    let ran = jupyter.run_all(notebook)?;
    let cells = ran["cells"].as_array().context("no cells")?.iter();
    Ok(cells
        .filter(|cell| cell["cell_type"] == "code")
        .cloned()
        .collect())
}

/// Everything that a cell showed, as plain text.
pub fn shown(cell: &Value) -> String {
    let outputs = cell["outputs"].as_array().into_iter().flatten();
    let parts = outputs.flat_map(|output| {
        [
            &output["text"],
            &output["data"]["text/plain"],
            &output["evalue"],
        ]
    });
    parts.map(joined).collect()
}
