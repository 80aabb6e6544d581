//! How `check run` talks to the program that it builds from a lesson's editor file.

/// The environment variable that holds the path of the editor file.
pub const FILE: &str = "MCP_LAB_EDITOR_FILE";
/// The environment variable that holds the width of the terminal.
pub const COLUMNS: &str = "MCP_LAB_COLUMNS";
/// The program puts this character before each line that a notebook would show folded.
pub const FOLDED: char = '\u{1f}';

/// The summary of the folded lines that follow a diagram.
pub const DIAGRAM_IN_WORDS: &str = "The diagram in words";
/// The program prints this with the number of a cell, and runs the cell when it reads a line.
pub const WAITING: &str = "\u{1e}waiting at cell ";
