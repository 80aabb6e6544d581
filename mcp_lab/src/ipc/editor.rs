//! Between `check run` and the program that it builds from a lesson's editor file.

/// The variable that has the path of that file.
pub const FILE: &str = "MCP_LAB_EDITOR_FILE";
/// The variable that has the width of the terminal.
pub const COLUMNS: &str = "MCP_LAB_COLUMNS";
/// Starts each line of a part that a notebook would show folded.
pub const FOLDED: char = '\u{1f}';
/// Printed with the number of a cell, which runs once a line comes back.
pub const WAITING: &str = "\u{1e}waiting at cell ";
