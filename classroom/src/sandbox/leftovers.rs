//! Removes what an earlier submission left in the folders that anyone may write to, such as `/tmp`.
//!
//! That code saw hidden inputs, and the next submission could read them there and show them.

use anyhow::{Context, Result};
use std::fs::{self, DirEntry};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

const OTHERS_MAY_ENTER: u32 = 0o001;
const OTHERS_MAY_WRITE: u32 = 0o002;
/// These hold no files that a user has made, and would take very long to search.
const KERNEL_FOLDERS: [&str; 2] = ["/proc", "/sys"];

/// Looks in `folder`, and in every folder below it that `user` can reach. Links are not followed.
pub fn remove(folder: &Path, user: u32) -> Result<()> {
    let mode = fs::metadata(folder).map_or(0, |about| about.mode());
    if mode & OTHERS_MAY_ENTER == 0 || KERNEL_FOLDERS.iter().any(|own| folder == Path::new(own)) {
        return Ok(());
    }
    let is_shared = mode & OTHERS_MAY_WRITE != 0;
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let path = entry.path();
        if is_shared && entry.metadata().is_ok_and(|about| about.uid() == user) {
            let removed = if is_folder(&entry) {
                fs::remove_dir_all(&path)
            } else {
                fs::remove_file(&path)
            };
            // The error leaves out the file's name, which may itself be a hidden input.
            removed.with_context(|| {
                let folder = folder.display();
                format!("cannot remove what submitted code left in {folder}")
            })?;
        } else if is_folder(&entry) {
            remove(&path, user)?;
        }
    }
    Ok(())
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_ok_and(|kind| kind.is_dir())
}
