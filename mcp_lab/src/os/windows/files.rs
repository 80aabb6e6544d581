//! Locks on folders, and files that another program has open.

use std::fs::{self, File, OpenOptions};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use windows_sys::Win32::Foundation::{
    ERROR_ACCESS_DENIED, ERROR_PIPE_BUSY, ERROR_SHARING_VIOLATION,
};

use super::pause;
use super::pipe::NamedPipe;

/// A virus scanner opens each new file for a moment, and the file cannot be renamed meanwhile.
const WAIT_FOR_A_SCANNER: Duration = Duration::from_secs(2);

/// Waits until nobody else has locked `folder`, and locks it until the returned file is dropped.
pub fn lock_folder(folder: &Path) -> io::Result<File> {
    let began = Instant::now();
    loop {
        match try_lock_folder(folder)? {
            Some(lock) => return Ok(lock),
            None => pause(began),
        }
    }
}

/// Like [`lock_folder`], but it returns `None` instead of waiting.
pub fn try_lock_folder(folder: &Path) -> io::Result<Option<File>> {
    // Windows cannot lock a folder. The lock is a pipe that is named after it, since only one
    // process can have a name, and the name is free again when that process ends.
    let folder = std::path::absolute(folder)?;
    let folder = folder.canonicalize().unwrap_or(folder);
    let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(folder);
    match NamedPipe::create(format!("lock-{hash:016x}").as_ref()) {
        Ok(pipe) => Ok(Some(pipe.0)),
        Err(error) if is_any(&error, [ERROR_ACCESS_DENIED, ERROR_PIPE_BUSY]) => Ok(None),
        Err(error) => Err(error),
    }
}

/// Renames a file or a folder. A file that is already at `to` is replaced in one step.
pub fn rename(from: &Path, to: &Path) -> io::Result<()> {
    let began = Instant::now();
    loop {
        match fs::rename(from, to) {
            Err(error) if is_any(&error, [ERROR_ACCESS_DENIED, ERROR_SHARING_VIOLATION]) => {
                if began.elapsed() > WAIT_FOR_A_SCANNER {
                    let advice = "If a program such as Excel has it open, close it there";
                    return Err(io::Error::new(error.kind(), format!("{error}. {advice}")));
                }
                pause(began);
            }
            renamed => return renamed,
        }
    }
}

/// The absolute path without links, in the form that a person would write.
pub fn real_path(path: &Path) -> io::Result<PathBuf> {
    // After `\\?\`, Windows understands neither `/` nor `..`. `std` puts it back on a long path.
    let real = path.canonicalize()?;
    Ok(
        match real.to_str().and_then(|text| text.strip_prefix(r"\\?\")) {
            Some(rest) if rest.starts_with(r"UNC\") => rest.replacen("UNC", r"\", 1).into(),
            Some(rest) if rest.get(1..2) == Some(":") => rest.into(),
            _ => real,
        },
    )
}

/// Options for a private file. On Windows a new file gets the permissions of its folder, and a
/// user's own folders are private.
pub fn private_file() -> OpenOptions {
    File::options()
}

fn is_any(error: &io::Error, codes: [u32; 2]) -> bool {
    codes
        .iter()
        .any(|&code| error.raw_os_error() == Some(code as i32))
}
