//! The files of a program exercise.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// A real one has four, of a few kilobytes each.
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 8 << 20;

/// Each file's path inside the folder, and its contents.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

/// Without what is built or hidden.
pub fn read(folder: &Path) -> Result<Files> {
    let (mut files, mut bytes, mut waiting) = (Vec::new(), 0, vec![PathBuf::new()]);
    while let Some(below) = waiting.pop() {
        for entry in fs::read_dir(folder.join(&below)).context("its folder cannot be read")? {
            let entry = entry?;
            let (name, path) = (entry.file_name(), below.join(entry.file_name()));
            if name == "target" || name.to_string_lossy().starts_with('.') {
                continue;
            } else if entry.file_type()?.is_dir() {
                waiting.push(path);
            } else if entry.path().is_file() {
                bytes += entry.path().metadata()?.len();
                ensure!(
                    files.len() < MAX_FILES && bytes <= MAX_BYTES,
                    "its folder has over {MAX_FILES} files or 8 MB. Move out what the program doesn't need"
                );
                files.push((path, fs::read(entry.path())?));
            }
        }
    }
    Ok(files)
}
