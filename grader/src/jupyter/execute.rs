//! Making a notebook for the Rust kernel, and running one without a browser.

use super::Jupyter;
use anyhow::{Result, ensure};
use serde_json::{Value, json};
use std::path::Path;

pub fn code_cell(id: &str, source: Value) -> Value {
    json!({"cell_type": "code", "id": id, "metadata": {}, "source": source, "execution_count": null, "outputs": []})
}

pub fn notebook_of(cells: Vec<Value>) -> Value {
    json!({
        "cells": cells,
        "metadata": {
            "kernelspec": {"display_name": "Rust", "language": "rust", "name": "rust"},
            "language_info": {"codemirror_mode": "rust", "file_extension": ".rs", "mimetype": "text/rust", "name": "Rust"},
        },
        "nbformat": 4,
        "nbformat_minor": 5,
    })
}

impl Jupyter {
    /// Has the kernel compile and use the kit's library, which it then keeps for the lessons.
    pub fn try_library(&self, kit: &Path) -> Result<()> {
        let notebook = tempfile::Builder::new()
            .suffix(".ipynb")
            .tempfile_in(kit.join("notebooks"))?;
        let code = ":opt 0\n:dep mcp_lab = { path = \"../mcp_lab\" }\nmcp_lab::message::notification(\"x\").to_string().len() + 12";
        std::fs::write(
            &notebook,
            notebook_of(vec![code_cell("trial", json!(code))]).to_string(),
        )?;
        let outputs = self.run_all(notebook.path())?["cells"][0]["outputs"].to_string();
        ensure!(
            outputs.contains("\"42\""),
            "the kernel could not use the kit's library: {outputs}"
        );
        Ok(())
    }

    /// Runs every cell, carrying on after errors, and returns the notebook with its outputs.
    /// The file is left as it is.
    pub fn run_all(&self, notebook: &Path) -> Result<Value> {
        let folder = tempfile::tempdir()?;
        let output = self
            .command("nbconvert")
            .args([
                "--to=notebook",
                "--execute",
                "--allow-errors",
                "--output=ran",
            ])
            .args([
                "--ExecutePreprocessor.timeout=900",
                "--ExecutePreprocessor.startup_timeout=300",
            ])
            .arg("--output-dir")
            .args([folder.path(), notebook])
            // What JupyterLab tells a kernel.
            .env("JPY_SESSION_NAME", notebook)
            // Cargo sets this, and the kernel has to work for an installed `check` too.
            .env_remove("LD_LIBRARY_PATH")
            .env("PYTHONIOENCODING", "utf-8")
            .output()?;
        ensure!(
            output.status.success(),
            "Jupyter could not run the notebook:\n{}",
            without_traceback(&String::from_utf8_lossy(&output.stderr))
        );
        Ok(serde_json::from_slice(&std::fs::read(
            folder.path().join("ran.ipynb"),
        )?)?)
    }
}

/// A kernel that dies says why before Python's traceback, whose last line says only that it died.
fn without_traceback(stderr: &str) -> String {
    match stderr.split_once("Traceback (most recent call last):") {
        Some((before, after)) => format!("{before}{}", after.lines().last().unwrap_or_default()),
        None => stderr.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dead_kernels_own_words_are_kept() {
        let stderr =
            "Error: no linker\nTraceback (most recent call last):\n  File \"a.py\"\nKernel died\n";
        assert_eq!(without_traceback(stderr), "Error: no linker\nKernel died");
    }
}
