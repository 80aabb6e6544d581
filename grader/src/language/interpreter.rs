//! Finds the Python or the Node that runs a learner's program.
//!
//! An interpreter that is missing or too old is a fault of the machine, so it is never a verdict.

use super::{Language, PROGRAM_FILE, Start};
use crate::os::{self, find_program};
use crate::records::attempt::listing;
use crate::source::folder::is_virtual_environment;
use anyhow::{Context, Result, bail, ensure};
use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

impl Start {
    /// The interpreter, or the command's first word, that starts the learner's own `folder`.
    pub fn program(&self, folder: &Path) -> Result<PathBuf> {
        match self {
            Start::Rust => interpreter(Language::Rust, None),
            Start::Script { language, .. } => interpreter(*language, Some(folder)),
            Start::Command(words) => program_named(&words[0], folder),
        }
    }
}

/// Finds the first word of a `command`. A word with a slash in it is a path from the folder.
fn program_named(word: &str, folder: &Path) -> Result<PathBuf> {
    let found = if word.contains(['/', '\\']) {
        find_program(folder.join(word))
    } else {
        find_program(word)
    };
    found.with_context(|| {
        format!(
            "there is no program `{word}`, which the `command` in {PROGRAM_FILE} starts. Install \
             or build it, and give it and each of its arguments as a word of its own"
        )
    })
}

/// The interpreter for a program in `language`. If the program's `folder` has a virtual
/// environment, its Python is the one.
pub fn interpreter(language: Language, folder: Option<&Path>) -> Result<PathBuf> {
    let past_pyenv = |python: PathBuf| {
        let chosen = folder.and_then(|folder| crate::pyenv::python_behind(&python, folder));
        chosen.unwrap_or(python)
    };
    match language {
        Language::Rust => bail!("a Rust program is built, and has no interpreter"),
        Language::Python => match folder.and_then(virtual_environment) {
            Some(environment) => python_in(&environment),
            None => find_program("python3").map(past_pyenv).context(
                "this program is in Python, and there is no Python on the PATH. \
                 Install it from https://www.python.org/downloads/, and open a new terminal",
            ),
        },
        Language::TypeScript | Language::JavaScript => {
            let node = find_program("node").with_context(|| {
                format!(
                    "this program is in {language}, and there is no Node on the PATH. {GET_NODE}"
                )
            })?;
            if language == Language::TypeScript {
                require_type_stripping(&node)?;
            }
            Ok(node)
        }
    }
}

const GET_NODE: &str =
    "Install Node 22.18 or later from https://nodejs.org, and open a new terminal";

/// The folder's own environment comes first, whatever its name. One that is active in the terminal
/// comes next, through the `PATH`, and then a `.venv` in a folder above.
fn virtual_environment(folder: &Path) -> Option<PathBuf> {
    let mut candidates = vec![folder.join(".venv")];
    candidates.extend(listing(folder));
    if env::var_os("VIRTUAL_ENV").is_none() {
        candidates.extend(folder.ancestors().map(|above| above.join(".venv")));
    }
    let mut candidates = candidates.into_iter();
    candidates.find(|path| is_virtual_environment(path))
}

fn python_in(environment: &Path) -> Result<PathBuf> {
    let python = os::python_in(environment);
    ensure!(
        python.is_file(),
        "the virtual environment {} has no working Python. It may have come from another \
         machine. Delete it, and make it again",
        environment.display()
    );
    Ok(python)
}

fn require_type_stripping(node: &Path) -> Result<()> {
    let said = Command::new(node).arg("--version").output();
    let said = said.with_context(|| format!("cannot start {}. {GET_NODE}", node.display()))?;
    let version = String::from_utf8_lossy(&said.stdout);
    ensure!(
        strips_types(&version),
        "this program is in TypeScript, which {} is too old to run: its version is `{}`. {GET_NODE}",
        node.display(),
        version.trim()
    );
    Ok(())
}

/// Node runs TypeScript with no flag from 23.6, and that change was taken back to 22.18.
fn strips_types(version: &str) -> bool {
    let parts = version.trim().trim_start_matches('v').split('.');
    let numbers: Vec<u32> = parts.map_while(|part| part.parse().ok()).collect();
    matches!(
        numbers[..],
        [22, (18..), ..] | [23, (6..), ..] | [(24..), ..]
    )
}

#[cfg(test)]
mod tests {
    use super::strips_types;

    #[test]
    fn only_some_versions_of_node_run_typescript() {
        for version in ["v22.18.0\n", "v23.6.0\r\n", "v24.0.0", "v26.1.0-nightly"] {
            assert!(strips_types(version), "{version}");
        }
        for version in ["v20.20.2", "v22.17.1", "v23.5.0", ""] {
            assert!(!strips_types(version), "{version}");
        }
    }
}
