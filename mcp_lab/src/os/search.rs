//! Finds a program by the name that a person would type in a shell.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::system::start::program_at;

/// The path of the program that the compiler makes for `path`. On Windows it ends with `.exe`.
pub fn executable(path: impl Into<PathBuf>) -> PathBuf {
    let mut path = path.into();
    path.as_mut_os_string().push(env::consts::EXE_SUFFIX);
    path
}

/// The Python of the virtual environment in `folder`.
pub fn python_in(folder: &Path) -> PathBuf {
    let programs = if cfg!(windows) { "Scripts" } else { "bin" };
    executable(folder.join(programs).join("python"))
}

/// A command for the program that [`find_program`] finds. If there is none, starting the command
/// fails in the usual way.
pub fn command(name: impl AsRef<OsStr>) -> Command {
    let name = name.as_ref();
    Command::new(find_program(name).map_or(name.into(), OsString::from))
}

/// Finds a program on the `PATH`, or at `name` itself if that has a folder in it.
///
/// On Windows, `npx` finds `npx.cmd`. `python3` and `python` each find Python under any of its
/// names, and never the stub that only advertises Microsoft's Store.
pub fn find_program(name: impl AsRef<OsStr>) -> Option<PathBuf> {
    find_program_on(name, &env::var_os("PATH").unwrap_or_default())
}

/// Like [`find_program`], but it searches `folders`, which is a list in the form of `PATH`.
pub fn find_program_on(name: impl AsRef<OsStr>, folders: &OsStr) -> Option<PathBuf> {
    let name = name.as_ref();
    if Path::new(name).components().count() > 1 {
        return program_at(&std::path::absolute(name).ok()?);
    }
    let search = |names: &[&OsStr]| {
        let mut folders = env::split_paths(folders).flat_map(std::path::absolute);
        folders.find_map(|folder| names.iter().find_map(|name| program_at(&folder.join(name))))
    };
    let other = match name.to_str() {
        Some("python3") => "python".as_ref(),
        Some("python") => "python3".as_ref(),
        _ => return search(&[name]),
    };
    if cfg!(windows) {
        // A virtual environment has no `python3` there, and must still come before the system's.
        search(&[name, other]).or_else(|| search(&["py".as_ref()]))
    } else {
        search(&[name]).or_else(|| search(&[other]))
    }
}
