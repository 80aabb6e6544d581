//! Finds the kit's files, and writes messages to stderr. Nothing here uses the current directory,
//! because an app may start the server in any folder.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

pub const WORK_FOLDER_VARIABLE: &str = "MCP_LAB_DESK";

/// The folder that `MCP_LAB_DESK` names, if it is set.
pub fn chosen_work_folder() -> Option<PathBuf> {
    std::path::absolute(env::var_os(WORK_FOLDER_VARIABLE)?).ok()
}

/// The top folder of the kit that this program is in, or else of the kit that it was built from.
fn root() -> PathBuf {
    let program = env::current_exe().unwrap_or_default();
    let around = |folder: &&Path| folder.join("course.toml").is_file();
    let found = program.ancestors().find(around);
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2);
    found.or(built_in).map(PathBuf::from).unwrap_or_default()
}

/// Writes a line to stderr. Unlike `eprintln!`, this doesn't panic when an app has closed our
/// stderr.
pub fn log(text: &str) {
    let _ = writeln!(io::stderr(), "robo-helper: {text}");
}

pub fn live_file() -> PathBuf {
    chosen_work_folder()
        .unwrap_or_else(root)
        .join("traces/live.txt")
}

/// One of the learner's files that was saved after this program was built.
pub fn edited_since_build() -> Option<&'static str> {
    // We read this time only once, because a later build replaces the program's file while this
    // older version keeps running.
    static BUILT: LazyLock<Option<SystemTime>> = LazyLock::new(|| {
        let program = env::current_exe().ok()?;
        modified(&program).filter(|_| program.ends_with(mcp_lab::os::executable("robo-helper")))
    });
    let built = (*BUILT)?;
    let now = SystemTime::now();
    let folder = chosen_work_folder().unwrap_or_else(root);
    let files = ["guard.rs", "service.rs", "tools.rs", "main.rs"];
    files.into_iter().find(|name| {
        let saved = modified(&folder.join("practical-work/lesson20").join(name));
        saved.is_some_and(|saved| built < saved && saved <= now)
    })
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}
