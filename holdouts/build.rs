//! Lists the holdouts' Rust files and the reference answers as modules, so that the compiler and
//! clippy check a new file without anyone adding it to a list.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    let holdouts = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("cargo sets this"));
    let solutions = holdouts.with_file_name("solutions");

    let mut files = Vec::new();
    for lesson in children(&holdouts)? {
        files.push(lesson.join("domain.rs"));
        // A teacher's older exercise has a folder at the top.
        for folder in children(&lesson)?.into_iter().chain([lesson]) {
            files.extend([folder.join("seeded.rs"), folder.join("driver.rs")]);
            files.extend(children(&folder.join("right"))?);
            files.extend(children(&folder.join("wrong"))?);
        }
    }
    for lesson in children(&solutions)? {
        // A lesson that is a crate compiles its own files.
        if !lesson.join("Cargo.toml").exists() {
            files.extend(children(&lesson)?);
        }
    }
    files.retain(|file| file.is_file() && file.extension().is_some_and(|end| end == "rs"));

    let mut modules = String::new();
    for (index, file) in files.iter().enumerate() {
        // A domain may name the types that its lesson's answers define.
        let lesson = solutions.join(file.parent().and_then(Path::file_name).unwrap_or_default());
        let answers = files
            .iter()
            .enumerate()
            .filter(|(_, other)| other.starts_with(&lesson) && file.ends_with("domain.rs"));
        let imports: String = answers
            .map(|(other, _)| format!("use crate::file_{other}::*; "))
            .collect();
        modules += &match imports.is_empty() {
            true => format!("#[path = {file:?}]\nmod file_{index};\n"),
            false => format!("mod file_{index} {{ {imports}include!({file:?}); }}\n"),
        };
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets this"));
    println!("cargo::rerun-if-changed={}", holdouts.display());
    println!("cargo::rerun-if-changed={}", solutions.display());
    fs::write(out.join("modules.rs"), modules)
}

/// Lists what is in `folder`, in order. The list is empty if it is not a folder.
fn children(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}
