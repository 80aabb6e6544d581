//! Stands in for the kernel when a learner does a lesson in an editor, with `check run`.

use crate::ipc::editor::{FILE, FOLDED, WAITING};
use std::fmt::Debug;
use std::io;

/// Waits until `check run` says that this cell may start. An error means that no more cells are
/// wanted.
pub fn cell(number: usize) -> io::Result<()> {
    println!("{WAITING}{number}");
    let go_ahead = io::stdin().lines().next();
    go_ahead.unwrap_or(Err(io::ErrorKind::UnexpectedEof.into()))?;
    Ok(())
}

/// Prints a cell's last value, as a notebook would.
pub fn show(value: impl Debug) {
    match format!("{value:?}").trim_end() {
        "" | "()" => {}
        text => println!("{text}"),
    }
}

pub(super) fn folded(summary: &str, data: &str) -> String {
    let lines = data
        .lines()
        .chain([""])
        .map(|line| format!("\n{FOLDED}{line}"));
    format!("▸ {summary}{}", lines.collect::<String>())
}

pub(super) fn is_in_use() -> bool {
    std::env::var_os(FILE).is_some()
}
