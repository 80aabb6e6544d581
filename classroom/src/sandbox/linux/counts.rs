//! Applies the limits that a seccomp filter can't, because they need counting or a process's id.
//!
//! When an answer starts a thread or a process, creates a file or sends a signal, its supervisor
//! decides here. `RLIMIT_NPROC` can't do this job: it doesn't apply to root, and it counts all of a
//! user's other programs.

use super::supervisor::{Call, Decision};
use super::system_calls::{CHANGE_MODE, MAKE_ENTRY, Rules, masked, with_any_arguments};
use anyhow::Result;
use grader::compile::launcher::Ports;
use libc::c_int;
use std::path::{Path, PathBuf};
use std::{fs, io};

const MAX_THREADS: c_int = 64;
/// This many files may be made each time the process starts. The engine
/// limits what all the starts write together.
const MAX_NEW_FILES: usize = 16;
/// A server may keep a file for each user or for each question.
const MAX_NEW_FILES_WITH_PORTS: usize = 500;

/// A whole program may start this many processes each time it runs. A function may start none.
const MAX_NEW_PROCESSES: usize = 4;

/// What one start of a program may still do.
pub struct Counts {
    scratch: PathBuf,
    files: usize,
    processes: usize,
}

/// The calls that [`Counts::decide`] is asked about.
pub fn questions(ports: &Ports) -> Result<Rules> {
    use libc::*;
    let mut rules = with_any_arguments(&[
        SYS_getpgid,
        SYS_kill,
        SYS_setpgid,
        SYS_setsid,
        SYS_clone,
        SYS_tgkill,
    ]);
    let creates = [O_CREAT, O_TMPFILE & !O_DIRECTORY].map(|flag| masked(2, flag, flag));
    rules.insert(SYS_openat, creates.into_iter().collect::<Result<_, _>>()?);
    if !ports.is_empty() {
        rules.extend(with_any_arguments(&[CHANGE_MODE, MAKE_ENTRY].concat()));
    }
    Ok(rules)
}

impl Counts {
    pub fn new(scratch: &Path, ports: &Ports) -> io::Result<Counts> {
        let new_files = match ports.is_empty() {
            true => MAX_NEW_FILES,
            false => MAX_NEW_FILES_WITH_PORTS,
        };
        Ok(Counts {
            scratch: scratch.into(),
            files: count_files(scratch)? + new_files,
            processes: MAX_NEW_PROCESSES,
        })
    }

    pub fn decide(&mut self, call: &Call) -> Decision {
        let status = |label| call.field("status", label)?.parse::<c_int>().ok();
        let [first, _, third, ..] = call.integers();
        let (allowed, error) = match call.number() {
            libc::SYS_clone if first & libc::CLONE_THREAD == 0 => {
                let left = self.processes.checked_sub(1);
                self.processes = left.unwrap_or(0);
                (left.is_some(), libc::EAGAIN)
            }
            // These calls seem to succeed, but every child stays in the group that the grader will kill.
            libc::SYS_setpgid | libc::SYS_setsid => return Decision::Return(0),
            libc::SYS_getpgid if first == 0 => return Decision::Allow,
            libc::SYS_kill | libc::SYS_getpgid => return about_own_group(call),
            libc::SYS_clone => (
                status("Threads:").is_some_and(|threads| threads < MAX_THREADS),
                libc::EAGAIN,
            ),
            libc::SYS_tgkill => (status("Tgid:") == Some(first), libc::EPERM),
            // A careful server makes its data private. Landlock could not keep that to its own files.
            number if CHANGE_MODE.contains(&number) => return Decision::Return(0),
            // The grader could neither measure nor remove a folder that is closed to its owner.
            libc::SYS_mkdirat if third & 0o700 != 0o700 => (false, libc::EPERM),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_mkdir if call.integers()[1] & 0o700 != 0o700 => (false, libc::EPERM),
            // The call creates a file. The error is not "no space left", which would be taken for a fault
            // of the machine.
            _ => match count_files(&self.scratch) {
                Ok(files) => (files < self.files, libc::EPERM),
                Err(error) => return error.into(),
            },
        };
        if allowed {
            Decision::Allow
        } else {
            Decision::Fail(error)
        }
    }
}

/// Counts the files and the folders at any depth.
fn count_files(folder: &Path) -> io::Result<usize> {
    let mut count = 0;
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        count += 1;
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            count += match count_files(&entry.path()) {
                // Another thread or another copy of the program has just removed it.
                Err(error) if error.kind() == io::ErrorKind::NotFound => 0,
                inside => inside?,
            };
        }
    }
    Ok(count)
}

/// Carries out `kill` or `getpgid` on the program's behalf, if the target is in its own process group.
/// No child really leads a group. But each seems to, and a signal to its group goes to that child.
fn about_own_group(call: &Call) -> Decision {
    let [target, signal, ..] = call.integers();
    let target = target.saturating_abs();
    // SAFETY: these calls take integers, and touch no memory.
    let returned = unsafe {
        let group = libc::getpgid(call.thread());
        // If the program were in the grader's own group, this would let it signal the grader.
        let is_own =
            group > 0 && group != libc::getpgrp() && target > 1 && libc::getpgid(target) == group;
        match call.number() {
            libc::SYS_getpgid => is_own.then_some(target),
            _ => (is_own && libc::kill(target, signal) == 0).then_some(0),
        }
    };
    returned.map_or(Decision::Fail(libc::ESRCH), Decision::Return)
}
