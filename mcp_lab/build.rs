//! Finds the code that lessons bring for their notebooks' cells, so that this crate names no lesson.
//!
//! Each file or folder in `lessons/ID/cells/` becomes a module of `mcp_lab::notebook`.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    // Every program of the kit needs this crate, so this stops a build before any other error can.
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|system| system == "windows") {
        println!(
            "cargo::error=On Windows, MCP Lab runs in WSL: run `wsl --install`, then install Rust and the course there."
        );
        return Ok(());
    }
    let kit = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("");
    let mut modules = String::new();
    // Watching all of `lessons/` would rebuild the kit whenever a hint changed.
    watch(&kit.join("course.toml"));
    for lesson in children(&kit.join("lessons")) {
        let cells = lesson.join("cells");
        watch(&cells);
        for entry in children(&cells) {
            let name = entry.file_stem().unwrap_or_default().display();
            let file = if entry.is_dir() {
                entry.join("mod.rs")
            } else {
                entry.clone()
            };
            if file.is_file() && file.extension().is_some_and(|end| end == "rs") {
                modules += &format!("#[path = {file:?}]\npub mod {name};\n");
                modules += &format!("#[allow(unused_imports)]\npub use {name}::*;\n");
            }
        }
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    fs::write(out.join("cells.rs"), modules)
}

/// Cargo would take a path that isn't there for one that has always changed.
fn watch(path: &Path) {
    if path.exists() {
        println!("cargo::rerun-if-changed={}", path.display());
    }
}

/// In order, and without an editor's hidden files.
fn children(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let shown = entries.filter(|entry| !entry.file_name().to_string_lossy().starts_with('.'));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}
