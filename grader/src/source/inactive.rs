//! Finds functions in Markdown cells and in comments, so that a verdict can say why they do not count.

use super::item::MAX_ITEMS;
use super::notebook::SavedCell;
use super::recovery::declared_name;
use std::collections::HashMap;

/// Maps each such function's name to a message that says where it is and what to do.
pub(super) fn in_cells(cells: &[SavedCell]) -> HashMap<String, String> {
    let found = cells.iter().zip(1..).flat_map(|(cell, number)| {
        // Code between ``` fences is an example in the lesson's text, and not the learner's answer.
        let unfenced = cell.source.split("```").step_by(2).flat_map(str::lines);
        unfenced.filter_map(move |line| {
            let code = line.trim_start_matches([' ', '\t', '/', '*']);
            let name = declared_name(code).filter(|name| code.contains(&format!("fn {name}")))?;
            (code.starts_with(char::is_alphabetic))
                .then(|| (name.into(), advice(&cell.cell_type, number)))
        })
    });
    found.take(MAX_ITEMS).collect()
}

fn advice(cell_type: &str, number: usize) -> String {
    let kind = match cell_type {
        "code" => return format!("It is commented out in cell {number}. Make it code again"),
        "markdown" => "Markdown",
        _ => "raw",
    };
    format!(
        "It is in cell {number}, which has been turned into a {kind} cell. \
         Select that cell, choose Code in the toolbar, and save"
    )
}
