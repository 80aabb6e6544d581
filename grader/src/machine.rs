//! Recognises faults of the machine, such as a full disk or a lack of memory.
//!
//! Right code can fail on such a machine. So each fault is returned as an error, and never becomes
//! a verdict on anyone's work.

use crate::os;
use anyhow::{Error, Result, anyhow};
use std::io::{self, Write};
use std::path::Path;
use std::thread;

const LABEL: &str = "a fault of this machine, and not of the work";

/// How the system and SQLite report a lack of disk space, open files or processes. Windows
/// translates its messages, so its numbers for a full disk and a full paging file are used too.
const SHORTAGES: &[&str] = &[
    "No space left on device",
    "Disk quota exceeded",
    "disk is full",
    "Read-only file system",
    "Input/output error",
    "Too many open files",
    "Resource temporarily unavailable",
    "not enough space on the disk",
    #[cfg(windows)]
    "os error 112)",
    #[cfg(windows)]
    "os error 1455)",
];

/// With less free space than this, a right program may fail to write its files.
const MIN_MEGABYTES: u64 = 4;
/// With this much free space, another submission cannot have filled the disk even for a moment.
const AMPLE_MEGABYTES: u64 = 256;
/// A small client needs about this many threads and pipes.
const SPARE_THREADS: usize = 8;

/// Makes the error for a fault of the machine. `cause` says what went wrong and what to do about it.
pub fn fault(cause: &str) -> Error {
    anyhow!("{LABEL}: {cause}")
}

/// The words in `text` that report a shortage, if there are any.
pub fn shortage_in(text: &str) -> Option<&'static str> {
    SHORTAGES.iter().copied().find(|words| text.contains(words))
}

/// Whether one of the grader's own messages tells of a fault of the machine.
pub fn is_fault_message(message: &str) -> bool {
    message.contains(LABEL)
        || message.contains("Cannot allocate memory")
        || shortage_in(message).is_some()
}

pub fn killed(what: &str) -> Error {
    fault(&format!(
        "{what} was killed from outside, most likely for lack of memory. \
         Close other programs, and try again"
    ))
}

/// Fails if cargo or the linker has `said` that it cannot replace a program. Windows refuses that
/// while the program is running.
pub(crate) fn require_program_is_free(said: &str) -> Result<()> {
    let signs = [
        "failed to remove file",
        "LNK1104",
        "cannot open output file",
    ];
    if cfg!(windows) && signs.iter().any(|sign| said.contains(sign)) {
        return Err(fault(&format!(
            "the program cannot be built again, most likely because it is running. \
             Close any app that has started it, and try again.\n{said}"
        )));
    }
    Ok(())
}

pub fn too_busy() -> Error {
    fault("it is too busy to time the code fairly. Close other programs, and try again")
}

/// Fails if a right program that ran in `folder` now could fail for lack of something.
pub(crate) fn require_health(folder: &Path) -> Result<()> {
    require_megabytes(folder, MIN_MEGABYTES)?;
    try_ordinary_work(folder).map_err(|error| {
        fault(&format!(
            "it has no file or thread to spare ({error}). Free some, and try again"
        ))
    })
}

/// A stricter test, for code that has twice reported a shortage. The shortage may be over by now,
/// so the code is blamed only if the disk is far from full.
pub(crate) fn require_ample_room(folder: &Path) -> Result<()> {
    require_megabytes(folder, AMPLE_MEGABYTES)
}

fn require_megabytes(folder: &Path, wanted: u64) -> Result<()> {
    match os::free_bytes(folder) {
        Some(free) if free < wanted << 20 => Err(fault(&format!(
            "the disk that holds the kit has only {} MB free. Free some space, and try again",
            free >> 20
        ))),
        _ => Ok(()),
    }
}

/// Writes a file and starts some threads. That is the only way to find out that a quota, or a
/// limit on open files or on processes, has been reached.
fn try_ordinary_work(folder: &Path) -> io::Result<()> {
    // The parent is used, because the learner's code may have changed its own folder's permissions.
    let parent = folder.parent().unwrap_or(folder);
    tempfile::tempfile_in(parent)?.write_all(&[0; 8192])?;
    thread::scope(|scope| {
        let mut writers = Vec::new();
        for _ in 0..SPARE_THREADS {
            let (mut reader, writer) = io::pipe()?;
            // Each thread lives until `writers` is dropped.
            thread::Builder::new()
                .spawn_scoped(scope, move || io::copy(&mut reader, &mut io::sink()))?;
            writers.push(writer);
        }
        Ok(())
    })
}
