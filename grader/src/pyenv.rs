//! Finds the Python that one of pyenv's shims would start.
//!
//! A shim is a shell script that chooses a Python anew each time, and takes several times as long
//! as Python itself does to start. One verdict starts the program many times, so it chooses once.

use crate::kit::read_file;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The Python that `program` starts when it is run in `folder`, or `None` if it is not such a shim.
/// Other tools' shims are left alone, because they may also set variables that a server needs.
pub fn python_behind(program: &Path, folder: &Path) -> Option<PathBuf> {
    let is_python = program.file_name()?.to_str()?.starts_with("python");
    if !is_python || !program.parent()?.ends_with("shims") {
        return None;
    }
    String::from_utf8(read_file(program)?)
        .ok()
        .filter(|script| script.contains("pyenv"))?;
    let mut question = Command::new(program);
    question.args(["-S", "-c", "import sys; print(sys.executable)"]);
    let answer = question
        .current_dir(folder)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let python = PathBuf::from(String::from_utf8(answer.stdout).ok()?.trim_end());
    (answer.status.success() && python.is_file()).then_some(python)
}

#[cfg(all(test, unix))]
mod tests {
    use super::python_behind;
    use std::fs;

    #[test]
    fn only_a_working_python_shim_of_pyenv_is_passed_over() {
        let home = tempfile::tempdir().unwrap();
        let home = home.path().canonicalize().unwrap();
        fs::create_dir(home.join("shims")).unwrap();
        fs::write(home.join("chosen"), "").unwrap();
        for (name, script, is_passed_over) in [
            ("python3", "echo \"$(pwd)/chosen\" # pyenv", true),
            ("python", "echo \"$(pwd)/chosen\" # another tool", false),
            ("uvx", "echo \"$(pwd)/chosen\" # pyenv", false),
            ("python2", "echo 'pyenv: not found'; exit 127", false),
        ] {
            let shim = home.join("shims").join(name);
            fs::write(&shim, format!("#!/bin/sh\n{script}\n")).unwrap();
            crate::os::make_executable(&shim).unwrap();
            let expected = is_passed_over.then(|| home.join("chosen"));
            assert_eq!(python_behind(&shim, &home), expected, "{name}");
        }
    }
}
