//! The cells of a saved `.ipynb` file.

mod json;

use super::file::decode;
use super::item::Cell;
use crate::text::{one_line, words};
use anyhow::{Result, anyhow};
use json::Json;

pub struct Notebook {
    pub cells: Vec<SavedCell>,
}

pub struct SavedCell {
    /// Usually `code`, `markdown` or `raw`.
    pub cell_type: String,
    pub source: String,
    /// The plain text of each value or display. What was printed is left out.
    pub outputs: Vec<String>,
}

/// Reads whatever Jupyter opens, in any version of the format. The error is for the learner.
pub fn parse(bytes: &[u8]) -> Result<Notebook> {
    let text = decode(bytes)?;
    let json = Json::parse(&text).map_err(|error| not_a_notebook(&explain(&text, &error)))?;
    let sheets = json.get("worksheets").list().unwrap_or_default();
    let lists: Vec<&[Json]> = match json.get("cells").list() {
        Some(cells) => vec![cells],
        None => sheets
            .iter()
            .filter_map(|sheet| sheet.get("cells").list())
            .collect(),
    };
    if lists.is_empty() {
        return Err(not_a_notebook("its JSON has no list of cells"));
    }
    let cells = lists.into_iter().flatten().map(saved_cell).collect();
    Ok(Notebook { cells })
}

fn saved_cell(cell: &Json) -> SavedCell {
    let text = |json: &Json| json.text().map(String::from);
    let mut source = ["source", "input", "code"].into_iter();
    let outputs = cell.get("outputs").list().unwrap_or_default().iter();
    let shown = outputs.filter_map(|output| output.get("data").get("text/plain").text());
    SavedCell {
        cell_type: text(cell.get("cell_type")).unwrap_or_default(),
        source: source
            .find_map(|key| text(cell.get(key)))
            .unwrap_or_default(),
        outputs: shown.map(|text| text.replace("\r\n", "\n")).collect(),
    }
}

impl Notebook {
    /// The cells that hold any code, without the kernel's commands.
    pub fn code_cells(&self) -> Vec<Cell> {
        let numbered = self.cells.iter().zip(1..);
        numbered
            .filter(|(cell, _)| cell.cell_type == "code" && !cell.source.is_empty())
            .map(|(cell, number)| rust_only(&cell.source, number))
            .collect()
    }
}

fn explain(text: &str, error: &serde_json::Error) -> String {
    if text.trim_start().starts_with('<') {
        "it is a web page".into()
    } else if text.contains("\n<<<<<<< ") {
        "it has git conflict markers in it".into()
    } else if error.is_eof() {
        "its JSON is cut short".into()
    } else {
        format!("it is not JSON ({})", one_line(&error.to_string(), 200))
    }
}

fn not_a_notebook(cause: &str) -> anyhow::Error {
    anyhow!("it is not a notebook: {cause}. Save or download it again as an .ipynb file")
}

/// Blanks the kernel's `:commands` and `!commands` and Colab's `%%rust`, which can only come
/// before the code.
fn rust_only(source: &str, number: usize) -> Cell {
    let mut code = String::new();
    let mut crates = Vec::new();
    let mut in_header = true;
    for line in source.trim_start_matches('\u{feff}').lines() {
        let start = line.trim_start();
        let is_command = start.starts_with(':') && !start.starts_with("::")
            || start.starts_with("%%rust")
            || line.starts_with('!');
        if in_header && is_command {
            let name = start
                .strip_prefix(":dep ")
                .and_then(|rest| rest.split('=').next());
            crates.extend(name.map(|name| name.trim().replace('-', "_")));
        } else {
            in_header &= start.is_empty() || start.starts_with("//");
            // The kernel takes this for a `:dep`.
            let name = start.strip_prefix("extern crate ");
            crates.extend(name.and_then(|rest| words(rest).next()).map(String::from));
            // No carriage return is left to pair up with the new line ending.
            code += line.trim_end_matches('\r');
        }
        code.push('\n');
    }
    code.pop();
    Cell {
        label: format!("cell {number}"),
        code,
        crates,
    }
}
