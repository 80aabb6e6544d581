//! Lists every generator and answer as a module, so that the compiler and clippy cover a new
//! file with no registration.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let holdouts = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let solutions = holdouts.with_file_name("solutions");

    let mut files = Vec::new();
    for folder in children(&holdouts)? {
        files.extend([folder.join("seeded.rs"), folder.join("domain.rs")]);
        files.extend(children(&folder.join("right"))?);
        files.extend(children(&folder.join("wrong"))?);
    }
    for lesson in children(&solutions)? {
        // A lesson that is a crate compiles its own files.
        if !lesson.join("Cargo.toml").exists() {
            files.extend(children(&lesson)?);
        }
    }
    files.retain(|file| file.is_file() && file.extension().is_some_and(|end| end == "rs"));

    let modules: String = files
        .iter()
        .enumerate()
        .map(|(index, file)| format!("#[path = {file:?}]\nmod file_{index};\n"))
        .collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    println!("cargo::rerun-if-changed={}", holdouts.display());
    println!("cargo::rerun-if-changed={}", solutions.display());
    fs::write(out.join("modules.rs"), modules)
}

/// What is in `folder`, sorted. Nothing, if it is not a folder.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
