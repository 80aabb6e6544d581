//! The parts of `mcp_lab::os` that no conversation with a server uses.

use mcp_lab::os::{self, NamedPipe};
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

/// Puts a real program called `name` in `folder`.
fn install(folder: &Path, name: &str) -> PathBuf {
    let program = os::executable(folder.join(name));
    fs::create_dir_all(folder).unwrap();
    fs::copy(env!("CARGO_BIN_EXE_teaching_server"), &program).unwrap();
    program
}

#[test]
fn a_program_is_found_as_a_shell_would_find_it() {
    let top = tempfile::tempdir().unwrap();
    let folders = ["first", "sé cond"].map(|name| top.path().join(name));
    let path = std::env::join_paths(&folders).unwrap();
    let tool = install(&folders[1], "tool");
    // Neither a plain file nor a folder is a program.
    fs::create_dir_all(folders[0].join("python3")).unwrap();
    fs::write(folders[0].join("tool"), "text").unwrap();
    assert_eq!(os::find_program_on("tool", &path), Some(tool.clone()));
    assert_eq!(os::find_program(folders[1].join("tool")), Some(tool));
    assert_eq!(os::find_program_on("python3", &path), None);
    let python = install(&folders[1], "python");
    assert_eq!(os::find_program_on("python3", &path), Some(python));
}

#[test]
fn a_folder_has_one_lock_under_all_of_its_names() {
    let folder = tempfile::tempdir().unwrap();
    let inner = folder.path().join("inner");
    fs::create_dir(&inner).unwrap();
    let lock = os::lock_folder(folder.path()).unwrap();
    assert!(os::try_lock_folder(&inner.join("..")).unwrap().is_none());
    assert!(os::try_lock_folder(&inner).unwrap().is_some());
    drop(lock);
    // This one waits, since a child that another test is starting may hold the lock for a moment.
    os::lock_folder(folder.path()).unwrap();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_named_pipe_delivers_what_was_written_before_it_closed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("test-{}", std::process::id()));
    let pipe = NamedPipe::create(&path).unwrap();
    let address = NamedPipe::address(&path);
    std::thread::spawn(|| {
        File::options()
            .write(true)
            .open(address)?
            .write_all(b"hello")
    });
    let mut text = String::new();
    pipe.into_reader()
        .unwrap()
        .read_to_string(&mut text)
        .unwrap();
    assert_eq!(text, "hello");
}
