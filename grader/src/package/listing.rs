//! Which files make up the kit. The build script reads this file too, so it uses only `std`.

use std::io;
use std::path::Path;
use std::process::Command;

/// In a copy that isn't a git checkout: a version line, then `CHECKSUM PATH` for each file.
pub const MANIFEST: &str = ".kit-files";

/// In the same kind of copy: when its files were packed.
pub const DATE: &str = ".kit-date";

/// In a packaged `grader`: the kit's files under numbers, and `paths`, which names them in order.
pub const CARRIED: &str = "carried";

/// Whether an installed `check` holds this file. Anyone can read a program's strings, so no holdout
/// is among them. Files that people edit are made again by `Package::made_whole`.
pub fn is_carried(path: &str) -> bool {
    let is_notebook = path.ends_with(".ipynb") && path.matches('/').count() == 1;
    !path.starts_with("holdouts/") && !path.starts_with("practical-work/") && !is_notebook
}

/// Only tracked files, so that a class's grades left in the folder never reach a bundle.
pub fn listing(root: &Path) -> io::Result<Vec<String>> {
    let mut paths: Vec<String> = match std::fs::read_to_string(root.join(MANIFEST)) {
        Ok(manifest) => entries(&manifest).map(|(_, path)| path.into()).collect(),
        Err(_) => {
            let tracked = Command::new("git")
                .args(["ls-files", "-z"])
                .current_dir(root)
                .output()?;
            let tracked = String::from_utf8_lossy(&tracked.stdout);
            tracked.split_terminator('\0').map(String::from).collect()
        }
    };
    if !paths.iter().any(|path| path == "course.toml") {
        return Err(io::Error::other(
            "it has no course.toml that git or its .kit-files lists",
        ));
    }
    paths.retain(|path| root.join(path).is_file());
    Ok(paths)
}

pub fn entries(manifest: &str) -> impl Iterator<Item = (&str, &str)> {
    manifest
        .lines()
        .skip(1)
        .filter_map(|line| line.split_once(' '))
}

pub fn date_file(seconds: u64) -> Vec<u8> {
    format!("version = 1\nseconds = {seconds}\n").into()
}

/// A checkout has no date file, so its last commit dates it.
pub fn date_file_of_checkout(root: &Path) -> Option<Vec<u8>> {
    if root.join(MANIFEST).exists() {
        return None;
    }
    let log = Command::new("git")
        .args(["log", "-1", "--no-show-signature", "--format=%ct"])
        .current_dir(root)
        .output()
        .ok()?;
    let seconds = String::from_utf8_lossy(&log.stdout).trim().parse().ok()?;
    Some(date_file(seconds))
}
