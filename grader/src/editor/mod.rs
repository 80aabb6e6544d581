//! A notebook lesson as one `.rs` file, for a learner who has an editor and no kernel.
//!
//! The exercises are the file's items, and the other cells are the body of its `main`, each after a
//! line `cell(NUMBER)?;`.

mod choice;
mod last_change;
mod run;

pub use choice::{Work, answers};
pub use run::{Built, Run};

/// As opposed to a file that only has the functions.
pub fn is_editor_file(text: &str) -> bool {
    text.contains("open_lab!") && !text.trim_start().starts_with('{')
}

/// Each cell's number, with the text from there to the next. The file need not be sound Rust.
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
