//! The files of a program exercise.

use crate::language::Start;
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
    /// The path of the file that the program starts from, which is one of the files.
    pub main: PathBuf,
    pub start: Start,
    pub files: Files,
    /// Where the folder is on disk. It is `None` for a submission that came from an archive.
    pub place: Option<PathBuf>,
    /// The folder whose virtual environment and programs it uses. It is `place`, unless that is a copy.
    pub installed_in: Option<PathBuf>,
}

impl Folder {
    pub fn file(&self, name: &str) -> Option<&[u8]> {
        let found = self.files.iter().find(|(path, _)| path == Path::new(name));
        found.map(|(_, bytes)| bytes.as_slice())
    }
}

/// A virtual environment can have any name, so it is known by this file.
pub fn is_virtual_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file()
}

/// Whether a file or a folder is hidden, installed or built, or may hold secrets or another hand-in.
fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = name.to_lowercase();
    name.starts_with('.')
        || ["target", "node_modules", "__pycache__"].contains(&name.as_str())
        || [".env", ".zip"].iter().any(|end| name.ends_with(end))
        || is_virtual_environment(path)
}

/// The files inside `folder` that are part of the program.
pub fn listing(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(survey(folder)?.0)
}

/// Returns the program's files, and then the files and folders that are not part of it.
pub fn survey(folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut paths = Vec::new();
    let mut left_out = Vec::new();
    let mut bytes = 0;
    let mut waiting = vec![PathBuf::new()];
    while let Some(below) = waiting.pop() {
        for entry in fs::read_dir(folder.join(&below)).context("its folder cannot be read")? {
            let entry = entry?;
            let path = below.join(entry.file_name());
            if is_left_out(&entry.path()) {
                left_out.push(path);
            } else if entry.file_type()?.is_dir() {
                waiting.push(path);
            } else if entry.path().is_file() {
                bytes += entry.path().metadata()?.len();
                ensure!(
                    paths.len() < MAX_FILES && bytes <= MAX_BYTES,
                    "its folder has over {MAX_FILES} files or 8 MB. Move out what the program doesn't need"
                );
                paths.push(path);
            } else {
                left_out.push(path);
            }
        }
    }
    paths.sort();
    left_out.sort();
    Ok((paths, left_out))
}

pub fn read(folder: &Path) -> Result<Files> {
    let read = |path: PathBuf| Ok((path.clone(), fs::read(folder.join(path))?));
    listing(folder)?.into_iter().map(read).collect()
}
