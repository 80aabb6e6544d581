//! Starts a test's copy of the kit with this checkout's build, which saves minutes of compiling.

use crate::root;
use anyhow::Result;
use grader::records::attempt::listing;
use std::fs;
use std::path::Path;

/// Gives `copy` all that cargo has built here, in place of any build that it had.
///
/// Cargo then builds again only the crates whose files in the copy are newer than that build.
pub fn share_with(copy: &Path) -> Result<()> {
    for profile in listing(&root().join("target")) {
        if !profile.join(".fingerprint").is_dir() {
            continue;
        }
        // This is cargo's own lock, so no file is half written while it is taken.
        let lock = fs::File::open(profile.join(".cargo-lock"))?;
        lock.lock()?;
        let theirs = copy.join(profile.strip_prefix(root())?);
        if theirs.exists() {
            fs::remove_dir_all(&theirs)?;
        }
        for folder in [".fingerprint", "build", "deps"] {
            share(&profile.join(folder), &theirs.join(folder))?;
        }
    }
    Ok(())
}

fn share(source: &Path, target: &Path) -> Result<()> {
    if source.is_dir() {
        fs::create_dir_all(target)?;
        for entry in fs::read_dir(source)? {
            let entry = entry?;
            share(&entry.path(), &target.join(entry.file_name()))?;
        }
    } else if !(is_replaced_when_rebuilt(source) && fs::hard_link(source, target).is_ok()) {
        copy_with_time(source, target)?;
    }
    Ok(())
}

/// Libraries and programs are gigabytes in all. A new build replaces such a file and never writes
/// into it, so two folders can safely share one. Cargo's small records are rewritten in place.
fn is_replaced_when_rebuilt(file: &Path) -> bool {
    file.parent().is_some_and(|folder| folder.ends_with("deps"))
        && file.extension().is_none_or(|extension| extension != "d")
}

/// Copies a file with its time of modification, by which cargo decides what to build again.
pub fn copy_with_time(source: &Path, target: &Path) -> Result<()> {
    fs::copy(source, target)?;
    Ok(fs::File::open(target)?.set_modified(source.metadata()?.modified()?)?)
}
