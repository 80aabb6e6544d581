//! Runs notebooks in the real kernel, in a copy of the kit so that no learner's file is touched.

use crate::{build_cache, generate, root, source_files};
use anyhow::{Context, Result};
use grader::jupyter::Jupyter;
pub use grader::starters::joined;
use grader::{Grader, Kit};
use mcp_lab::cargo::Build;
use serde_json::Value;
use std::fs;
use std::path::{Path, PathBuf};

/// Makes a copy of the kit as a fresh clone has it. Tests that run at the same time must give
/// different names. The copy's path is awkward on purpose, because a checkout can be anywhere.
pub fn fresh_copy(name: &str) -> Result<PathBuf> {
    // The copy starts from this checkout's build, so what every copy needs is built only here.
    Build::run(root(), &["--bin", "check", "--bin", "teaching_server"])?;
    let copy = Grader::new(Kit::at(root())?)?
        .kit
        .build_folder(&format!("copie du cours é/{name}"))?;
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
        let target = copy.join(&file);
        fs::create_dir_all(target.parent().unwrap_or(&copy))?;
        build_cache::copy_with_time(&root().join(&file), &target)?;
    }
    for file in generated {
        grader::kit::write_atomically(&copy.join(file.path), file.text.as_bytes())?;
    }
    build_cache::share_with(&copy)?;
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
