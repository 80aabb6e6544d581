//! Starts a program that the engine does not build.
//!
//! A learner's own program runs in its folder, as it would from their terminal. One that came from
//! an archive is written to a scratch folder, and the launcher chooses its interpreter.

use super::traceback::{self, Diagnosis};
use super::{PROGRAM_FILE, Start};
use crate::compile::launcher::{Launcher, Phase, Ports};
use crate::kit::write_atomically;
use crate::source::Folder;
use anyhow::Result;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The folder in the scratch folder that an archive's files are written to.
const SOURCES: &str = "src";

#[derive(Clone)]
pub(crate) struct Script {
    folder: Folder,
    program: PathBuf,
    arguments: Vec<OsString>,
}

impl Script {
    /// The inner error is a fault of the submission, and becomes its verdict.
    pub fn prepare(
        folder: &Folder,
        launcher: &dyn Launcher,
        scratch: &Path,
    ) -> Result<Result<Script, String>> {
        if let Some(cause) = wrong_encoding(folder) {
            return Ok(Err(cause));
        }
        let program = match (&folder.installed_in, folder.start.language()) {
            (Some(own), _) => folder.start.program(own)?,
            (None, Some(language)) => launcher.interpreter(language)?,
            (None, None) => {
                return Ok(Err(format!(
                    "its {PROGRAM_FILE} has a `command`, which is run only on its author's own machine"
                )));
            }
        };
        let arguments = match &folder.start {
            Start::Command(words) => words[1..].iter().map(OsString::from).collect(),
            // With `./` before it, no file's name can be taken for an option.
            _ => vec![Path::new(".").join(&folder.main).into()],
        };
        if folder.place.is_none() {
            for (path, bytes) in &folder.files {
                write_atomically(&scratch.join(SOURCES).join(path), bytes)?;
            }
        }
        Ok(Ok(Script {
            folder: folder.clone(),
            program,
            arguments,
        }))
    }

    /// Whether this is a learner's program on their own machine.
    pub fn is_own(&self) -> bool {
        self.folder.place.is_some()
    }

    pub fn command(
        &self,
        launcher: &dyn Launcher,
        scratch: &Path,
        ports: &Ports,
    ) -> Result<Command> {
        let mut command = launcher.command(Phase::RunProgram, &self.program, scratch, ports)?;
        match &self.folder.place {
            Some(place) => command.current_dir(place).envs(std::env::vars_os()),
            None => command.current_dir(scratch.join(SOURCES)),
        };
        // The verdict must not depend on the system or the terminal. The first of these would hide
        // a missing flush, and without UTF-8 mode Python's pipes are in cp1252 on Windows.
        for name in ["PYTHONUNBUFFERED", "PYTHONIOENCODING", "FORCE_COLOR"] {
            command.env_remove(name);
        }
        command.env("PYTHONUTF8", "1").env("NO_COLOR", "1");
        command.args(&self.arguments);
        Ok(command)
    }

    /// Explains the last uncaught error in the program's stderr, if there is one.
    pub fn diagnose(&self, stderr: &str) -> Option<Diagnosis> {
        // An interpreter reports the folder that a link leads to.
        let place = self.folder.place.as_ref();
        let real = place.and_then(|place| place.canonicalize().ok());
        let name = real.as_deref().and_then(Path::file_name);
        let name = name.map_or(SOURCES.into(), |name| name.to_string_lossy());
        traceback::diagnose(stderr, &self.folder, &name)
    }
}

/// Windows PowerShell saves text as UTF-16. Neither interpreter reads that, or says so plainly.
fn wrong_encoding(folder: &Folder) -> Option<String> {
    let (path, _) = folder.files.iter().find(|(path, bytes)| {
        let is_utf16 = bytes.starts_with(&[0xff, 0xfe]) || bytes.starts_with(&[0xfe, 0xff]);
        is_utf16 && *path == folder.main && folder.start.language().is_some()
    })?;
    Some(format!(
        "{} is UTF-16 text. Save it as UTF-8",
        path.display()
    ))
}
