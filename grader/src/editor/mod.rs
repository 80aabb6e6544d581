//! A notebook lesson as one `.rs` file, for a learner who has an editor and no kernel.
//!
//! The exercises are the file's items, and the other cells are the body of its `main`, each after a
//! line `cell(NUMBER)?;`. `run` compiles that file and lets its `main` go on one cell at a time, as
//! a kernel would. A learner may have written in both the notebook and this file, so `choice`
//! decides which of the two is graded.

mod choice;
mod last_change;
mod run;

pub use choice::{Work, answers};
pub use run::{Built, Run};

/// Whether this text is a whole editor file, and not a notebook or a file of functions alone.
pub fn is_editor_file(text: &str) -> bool {
    text.contains("open_lab!") && !text.trim_start().starts_with('{')
}

/// Each cell's number, with the text from there to the next. The file need not be valid Rust.
pub fn cells(text: &str) -> Vec<(usize, String)> {
    let mut cells: Vec<(usize, String)> = Vec::new();
    for line in text.lines() {
        let call = line.trim_start().strip_prefix("cell(");
        let number = call.and_then(|rest| rest.split_once(")?;")?.0.parse().ok());
        match (number, cells.last_mut()) {
            (Some(number), _) => cells.push((number, String::new())),
            (None, Some((_, code))) => *code += &format!("{line}\n"),
            (None, None) => {}
        }
    }
    cells
}

/// The page's headings that come between this cell of `main` and the next.
pub fn headings_after(text: &str, cell: usize) -> Vec<String> {
    let cells = cells(text);
    let own = cells.iter().filter(|(number, _)| *number == cell);
    own.flat_map(|(_, code)| code.lines())
        .filter_map(|line| line.trim().strip_prefix("// ---------- "))
        .map(|title| title.trim_end_matches([' ', '-']).to_string())
        .collect()
}
