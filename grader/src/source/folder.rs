//! The files of a program exercise.

use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::{Path, PathBuf};

/// A real program has about four files, of a few kilobytes each.
const MAX_FILES: usize = 500;
const MAX_BYTES: u64 = 8 << 20;

/// Each file's path inside the folder, and its contents.
pub type Files = Vec<(PathBuf, Vec<u8>)>;

#[derive(Clone)]
pub struct Folder {
    /// The path of the program's `main.rs`, which is one of the files.
    pub main: PathBuf,
    pub files: Files,
    /// Where the folder is on disk. It is `None` for a submission that came from an archive.
    pub place: Option<PathBuf>,
}

impl Folder {
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        let found = self.files.iter().find(|(path, _)| path == Path::new(name));
        found.map(|(_, bytes)| bytes.as_slice())
    }
}

/// The files inside `folder`, leaving out hidden files and build output.
pub fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    let mut bytes = 0;
    let mut waiting = vec![PathBuf::new()];
    while let Some(below) = waiting.pop() {
        for entry in fs::read_dir(folder.join(&below)).context("its folder cannot be read")? {
            let entry = entry?;
            let name = entry.file_name();
            let path = below.join(entry.file_name());
            if name == "target" || name == "node_modules" || name.to_string_lossy().starts_with('.')
            {
                continue;
            } else if entry.file_type()?.is_dir() {
                waiting.push(path);
            } else if entry.path().is_file() {
                bytes += entry.path().metadata()?.len();
                ensure!(
                    paths.len() < MAX_FILES && bytes <= MAX_BYTES,
                    "its folder has over {MAX_FILES} files or 8 MB. Move out what the program doesn't need"
                );
                paths.push(path);
            }
        }
    }
    paths.sort();
    Ok(paths)
}

pub fn read(folder: &Path) -> Result<Files> {
    let read = |path: PathBuf| Ok((path.clone(), fs::read(folder.join(path))?));
    listing(folder)?.into_iter().map(read).collect()
}
