//! Lets the compiler start Rust's own linker, `rust-lld`, directly.
//!
//! By default it starts the C compiler, which starts two more programs on the way to the same
//! linker. That takes 7 ms for each answer. All that the C compiler adds is the places of a few
//! system files, so it is asked for those once, and they are saved as a file of arguments.

use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;

/// The program that loads an executable on x86-64, where Rust links with `rust-lld` by default.
const LOADER: &str = "/lib64/ld-linux-x86-64.so.2";

/// The saved arguments, in a toolchain's folder of libraries. If this file is missing, answers are
/// linked through the C compiler as usual.
pub fn arguments_file(libraries: &Path) -> PathBuf {
    libraries.join("linker-arguments")
}

/// Whether the `cc` on the `PATH` is the system's own. Only that one is bypassed, because another
/// may do more than link, and a sandbox would not let the linker read its files.
pub fn has_system_cc() -> bool {
    let path = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&path)
        .find(|folder| folder.join("cc").exists())
        .is_some_and(|folder| folder == Path::new("/usr/bin") || folder == Path::new("/bin"))
}

/// The text for [`arguments_file`], with one argument on each line. `rust_libraries` is the folder
/// that holds `std`. This fails on a system that lacks any of the files.
pub fn arguments(rust_libraries: &Path) -> Result<String> {
    let linker = rust_libraries.with_file_name("bin").join("rust-lld");
    ensure!(has_system_cc() && linker.is_file() && Path::new(LOADER).exists());
    let mut for_linker = vec![
        format!("--dynamic-linker={LOADER}"),
        "--threads=1".to_string(),
        "-O0".to_string(),
    ];
    for library in ["libgcc_s.so", "libc.so"] {
        let file = system_file(library)?;
        let folder = file.parent().context("a file has a folder")?;
        for_linker.push(format!("-L{}", folder.display()));
    }
    for object in ["Scrt1.o", "crti.o", "crtbeginS.o", "crtendS.o", "crtn.o"] {
        for_linker.push(system_file(object)?.display().to_string());
    }
    // The compiler finds `rust-lld` among its own files, even if they are moved.
    let mut text = String::from("-Clinker-flavor=ld.lld\n-Clinker=rust-lld\n");
    for argument in for_linker {
        text += &format!("-Clink-arg={argument}\n");
    }
    Ok(text)
}

/// Whether a file that the saved arguments name has gone, as happens when the system is upgraded.
pub fn is_stale(libraries: &Path) -> bool {
    let saved = std::fs::read_to_string(arguments_file(libraries)).unwrap_or_default();
    saved
        .lines()
        .filter_map(|line| line.strip_prefix("-Clink-arg="))
        .any(|argument| argument.starts_with('/') && !Path::new(argument).exists())
}

fn system_file(name: &str) -> Result<PathBuf> {
    let question = format!("-print-file-name={name}");
    let answer = Command::new("cc").arg(question).output()?.stdout;
    let path = PathBuf::from(String::from_utf8(answer)?.trim_end());
    // If the C compiler has no such file, it prints the name again.
    ensure!(path.is_absolute());
    Ok(path)
}

#[cfg(test)]
mod tests {
    use super::{arguments_file, is_stale};
    use std::fs;

    #[test]
    fn the_arguments_are_stale_once_a_file_that_they_name_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        assert!(!is_stale(folder.path()));
        let object = folder.path().join("crti.o");
        let arguments = format!("-Clink-arg=-O0\n-Clink-arg={}\n", object.display());
        fs::write(arguments_file(folder.path()), arguments).unwrap();
        fs::write(&object, "").unwrap();
        assert!(!is_stale(folder.path()));
        fs::remove_file(object).unwrap();
        assert!(is_stale(folder.path()));
    }
}
