//! Writes the files that hold students' names, marks or work, so that only their owner may read them.

use anyhow::Result;
use grader::kit::write_atomically_with;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

/// Replaces `path` in one step.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |mut file| Ok(file.write_all(contents.as_ref())?))
}

/// The same, for a caller that writes in pieces. If `fill` fails, `path` stays as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(File) -> Result<()>) -> Result<()> {
    write_atomically_with(path, |draft| fill(create(draft)?))
}

/// Makes an empty file, unless one is there already. That one keeps its permissions, since its
/// owner may have shared it with other markers on purpose.
pub fn create_if_missing(path: &Path) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    match create(path) {
        Err(error) if error.kind() != ErrorKind::AlreadyExists => Err(error),
        _ => Ok(()),
    }
}

/// Makes a folder whose files are named after students, unless it is there already.
pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Fails if the file exists.
pub fn create(path: &Path) -> io::Result<File> {
    let mut options = grader::os::private_file();
    options.write(true).create_new(true).open(path)
}
