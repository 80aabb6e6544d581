//! Times the notebooks in the real kernel: the median cell, and the first cell after a restart.

use super::{Figure, median_ms};
use crate::kernel::{fresh_copy, run_all};
use anyhow::{Context, Result};
use grader::Kit;
use grader::jupyter::{code_cell, notebook_of};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::time::Duration;

const PLAIN_CELLS: usize = 21;

pub fn time() -> Result<Vec<Figure>> {
    let kit = Kit::at(&fresh_copy("bench")?)?;
    let mut figures = Vec::new();
    let mut first_cells = Vec::new();
    for lesson in kit
        .course
        .lessons
        .iter()
        .filter(|lesson| lesson.is_notebook())
    {
        let times = cell_times(&kit.root.join(&lesson.worked))?;
        first_cells.push(times[0]);
        figures.push(Figure {
            what: format!("{}: the median cell", lesson.title),
            ours: median_ms(times),
            peer: "`1 + 1` at `:opt 0`",
            theirs: median_ms(in_plain_kernel(
                &[&[":opt 0"][..], &["1 + 1"; PLAIN_CELLS]].concat(),
            )?),
            unit: "ms",
            at_most: 1.5,
        });
    }
    let plain_dep = format!(
        ":dep mcp_lab = {{ path = {} }}\nuse mcp_lab::prelude::*;",
        json!(kit.root.join("mcp_lab"))
    );
    figures.push(Figure {
        what: "a notebook's first cell, after a restart".into(),
        // The first notebook is left out, because it had to build everything from nothing.
        ours: median_ms(first_cells.split_off(1)),
        peer: "a plain `:dep` on the library",
        theirs: median_ms(in_plain_kernel(&[&plain_dep])?),
        unit: "ms",
        at_most: 0.5,
    });
    Ok(figures)
}

/// Times these cells in a kernel with an empty build folder, which is how a stock evcxr starts.
fn in_plain_kernel(sources: &[&str]) -> Result<Vec<Duration>> {
    let folder = tempfile::tempdir()?;
    fs::create_dir(folder.path().join("build"))?;
    fs::write(
        folder.path().join("evcxr.toml"),
        "[evcxr]\ntmpdir = \"build\"\n",
    )?;
    let cells = sources
        .iter()
        .zip(0..)
        .map(|(source, number)| code_cell(&format!("c{number}"), json!(source)));
    let notebook = folder.path().join("plain.ipynb");
    fs::write(&notebook, notebook_of(cells.collect()).to_string())?;
    cell_times(&notebook)
}

/// Times each cell by the kernel's own clock. A cell ends at its reply, because evcxr dates its
/// `idle` message before the cell runs.
fn cell_times(notebook: &Path) -> Result<Vec<Duration>> {
    let time = |cell: &Value| {
        let at = |event: &str| {
            humantime::parse_rfc3339_weak(cell["metadata"]["execution"][event].as_str()?).ok()
        };
        let failed = cell["outputs"]
            .as_array()?
            .iter()
            .any(|output| output["output_type"] == "error");
        at("shell.execute_reply")?
            .duration_since(at("iopub.status.busy")?)
            .ok()
            .filter(|_| !failed)
    };
    run_all(notebook)?
        .iter()
        .map(|cell| time(cell).with_context(|| format!("a cell failed: {cell}")))
        .collect()
}
