//! A notebook's Colab edition: one set-up cell, then the same cells with `%%rust` on top.

use anyhow::{Context, Result};
use grader::Kit;
use grader::jupyter::code_cell;
use grader::starters::{as_lines, as_saved, joined};
use serde_json::{Value, json};

const INTRODUCTION: &str = "\
## Set-up for Colab

Run the next cell before any other. It fetches the kit, installs Rust and builds the Rust kernel. **Allow fifteen minutes,
each time that Colab gives you a new machine**, and read on while it works. Every Rust cell starts with `%%rust`, and a cell that you add needs that line too.

Colab wipes its machine when you leave. Your notebook is kept, but the evidence is not: the last cell downloads it in a
ZIP. To start from your own handoff in a later unit, take `handoff.json` out of that ZIP, upload it with the Files pane,
and give its path as `/content/handoff.json`.";

/// `notebooks/unit-a.ipynb` gives `notebooks/colab/unit-a.ipynb`.
pub fn path_of(local: &str) -> String {
    let (folder, name) = local.rsplit_once('/').unwrap_or((".", local));
    format!("{folder}/colab/{name}")
}

pub fn edition(kit: &Kit, local_path: &str, local: &str) -> Result<String> {
    let mut notebook: Value = serde_json::from_str(local)?;
    let cells = notebook["cells"]
        .as_array_mut()
        .context("a notebook has cells")?;
    for cell in cells.iter_mut().filter(|cell| cell["cell_type"] == "code") {
        cell["source"] = as_lines(&format!("%%rust\n{}", joined(&cell["source"])));
    }
    let name = local_path.rsplit('/').next().unwrap_or(local_path);
    let set_up = std::fs::read_to_string(kit.root.join("grader/colab/setup_cell.py"))?
        .replace("NOTEBOOK", name);
    let introduction = json!({"cell_type": "markdown", "id": "colab", "metadata": {}, "source": as_lines(INTRODUCTION)});
    cells.splice(
        0..0,
        [introduction, code_cell("colab-set-up", as_lines(&set_up))],
    );
    notebook["metadata"]["kernelspec"] =
        json!({"display_name": "Python 3", "language": "python", "name": "python3"});
    notebook["metadata"]["language_info"] = json!({"name": "python"});
    Ok(as_saved(notebook))
}
