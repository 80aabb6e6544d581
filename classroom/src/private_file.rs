//! Writes the files that hold students' names, marks or work, so that only their owner may read them.
//!
//! Each begins as a temporary file, which `tempfile` makes private on Unix. On Windows a file takes
//! the permissions of its folder.

use anyhow::{Context, Result};
use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Replaces `path` in one step.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    write_with(path, |file| Ok(file.write_all(contents.as_ref())?))
}

/// The same, for a caller that writes in pieces. If `fill` fails, `path` stays as it was.
pub fn write_with(path: &Path, fill: impl FnOnce(&mut File) -> Result<()>) -> Result<()> {
    let write = || {
        let mut draft = draft_beside(path)?;
        fill(draft.as_file_mut())?;
        draft.persist(path).map_err(|failure| failure.error)?;
        anyhow::Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// Makes an empty file, unless one is there already. That one keeps its permissions, since its
/// owner may have shared it with other markers on purpose.
pub fn create_if_missing(path: &Path) -> Result<()> {
    if !path.exists()
        && let Err(failure) = draft_beside(path)?.persist_noclobber(path)
        && failure.error.kind() != ErrorKind::AlreadyExists
    {
        return Err(failure.error.into());
    }
    Ok(())
}

fn draft_beside(path: &Path) -> Result<NamedTempFile> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().context("a file needs a folder")?;
    fs::create_dir_all(folder)?;
    Ok(NamedTempFile::new_in(folder)?)
}
