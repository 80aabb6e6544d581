//! What a program needs when it starts. Unix gives it nearly all of that without being asked.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

/// The environment variables that no program can do without.
pub const ESSENTIAL_VARIABLES: &[&str] = &[];

/// The program that a shell would run for `path`, if there is one.
pub(crate) fn program_at(path: &Path) -> Option<PathBuf> {
    let about = path.metadata().ok()?;
    let is_executable = about.is_file() && about.permissions().mode() & 0o111 != 0;
    is_executable.then(|| path.into())
}

/// Runs the work of `main` with 8 MB of stack.
pub fn with_usual_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    work()
}

/// Makes the terminal understand the codes for colours, and returns false if it cannot.
pub fn enable_colours() -> bool {
    true
}

/// Lets cargo build this program again while it is running.
pub fn allow_rebuild() {}

/// Keeps a child from holding our standard streams open, unless it is given them.
pub fn keep_streams_from_children() {}
