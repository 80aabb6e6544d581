//! Which files make up the kit. The build script reads this file too, so it uses only `std`.

use std::io;
use std::path::Path;
use std::process::Command;

/// A copy that isn't a git checkout has this file. It holds a version line, and then a line
/// `CHECKSUM PATH` for each file.
pub const MANIFEST: &str = ".kit-files";

/// The same kind of copy has this file, which says when it was packed.
pub const DATE: &str = ".kit-date";

/// A packaged `grader` has this folder. It holds the kit's files with numbers for names, and a file
/// `paths` that gives their real names in order.
pub const CARRIED: &str = "carried";

/// Whether an installed `check` holds this file. Anyone can read a program's strings, so no holdout
/// is among them. Files that people edit are made again by `Package::normalized`.
pub fn is_carried(path: &str) -> bool {
    let is_notebook = path.ends_with(".ipynb") && path.matches('/').count() == 1;
    !path.starts_with("holdouts/") && !path.starts_with("practical-work/") && !is_notebook
}

/// The paths of the kit's files. Only tracked files count, so that a class's grades left in the folder never reach a bundle.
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

/// The checksum and the path on each line of a manifest.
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
