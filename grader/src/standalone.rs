//! `mcp-lab`: `check`, as a Python wheel or an npm package installs it.
//!
//! This is the one place that decides between "cargo builds it" and "it came with the package".
//! `mcp-lab` is the same program as `check`, and knows itself by its name. The package puts the
//! helpers, the program lessons' drivers and a ZIP of the course in the same folder as the program.
//! Nothing is ever written to that folder, so it may be moved or read-only.

use crate::course::Course;
use crate::kit::{Kit, NO_RUST_LESSONS, read_file};
use crate::package::Package;
use crate::starters::text_checksum;
use crate::text::require_version;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::env::{self, consts::EXE_SUFFIX};
use std::fs::{self, File};
use std::io::{BufReader, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, OnceLock};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

/// The name of the command. Every other file that is installed has a name that starts with it.
pub const COMMAND: &str = "mcp-lab";
/// The student bundle's files, and the [`Index`].
pub const COURSE_ZIP: &str = "mcp-lab-course.zip";
/// The programs that `check protocol` starts.
pub const HELPERS: [&str; 2] = ["http-request", "schema-check"];

const INDEX: &str = "standalone.json";

/// What a package holds.
#[derive(Serialize, Deserialize)]
pub struct Index {
    /// The version of this format.
    pub version: u64,
    /// The version of the package, which includes the time at which it was packed.
    pub release: String,
    /// The drivers, by the path of their source in the course.
    pub drivers: BTreeMap<String, PrebuiltDriver>,
    /// The ids of the lessons that can't be graded without Rust.
    pub rust_lessons: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct PrebuiltDriver {
    /// What follows `mcp-lab-` in the name of its file.
    pub program: String,
    /// The checksum of each file of the course that it was compiled from.
    pub sources: BTreeMap<String, String>,
}

impl Index {
    /// The contents of [`COURSE_ZIP`].
    pub fn zip_with(&self, course: &Package) -> Result<Vec<u8>> {
        let index = (INDEX.to_string(), serde_json::to_vec(self)?);
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, contents) in course.0.iter().chain([(&index.0, &index.1)]) {
            zip.start_file(path, SimpleFileOptions::default())?;
            zip.write_all(contents)?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// The files that were installed with the running `mcp-lab`.
pub struct Installation {
    folder: PathBuf,
    index: OnceLock<Index>,
}

/// Returns `None` unless the running program is `mcp-lab`.
pub fn installation() -> Option<&'static Installation> {
    static FOUND: LazyLock<Option<Installation>> = LazyLock::new(|| {
        let mut program = env::current_exe().ok()?;
        // npm and pipx put a symbolic link on the PATH, and a Mac gives us the path of that link.
        if program.is_symlink() {
            program = fs::canonicalize(program).ok()?;
        }
        let installation = Installation {
            folder: program.parent()?.into(),
            index: OnceLock::new(),
        };
        let is_ours = program.file_stem()?.eq_ignore_ascii_case(COMMAND);
        is_ours.then_some(installation)
    });
    FOUND.as_ref()
}

impl Installation {
    /// The path of a helper or a driver.
    pub fn program(&self, name: &str) -> Result<PathBuf> {
        let program = self.folder.join(format!("{COMMAND}-{name}{EXE_SUFFIX}"));
        ensure!(program.is_file(), damaged(&program));
        Ok(program)
    }

    pub fn index(&self) -> Result<&Index> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let index: Index = self.read_zip(|zip| {
            let text = std::io::read_to_string(zip.by_name(INDEX)?)?;
            Ok(serde_json::from_str(&text)?)
        })?;
        require_version(COURSE_ZIP, index.version, 1)?;
        Ok(self.index.get_or_init(|| index))
    }

    /// The whole student bundle.
    pub fn course(&self) -> Result<Package> {
        self.read_zip(|zip| {
            let mut package = Package::default();
            for number in 0..zip.len() {
                let mut file = zip.by_index(number)?;
                let mut contents = Vec::new();
                file.read_to_end(&mut contents)?;
                package.0.insert(file.name().into(), contents);
            }
            package.0.remove(INDEX);
            Ok(package)
        })
    }

    fn read_zip<T>(
        &self,
        read: impl FnOnce(&mut ZipArchive<BufReader<File>>) -> Result<T>,
    ) -> Result<T> {
        let path = self.folder.join(COURSE_ZIP);
        let open = || read(&mut ZipArchive::new(BufReader::new(File::open(&path)?))?);
        open().map_err(|_| anyhow::Error::msg(damaged(&path)))
    }

    /// The driver that was built from `source`. It is refused if the course has another version
    /// of that source, because its verdicts would then not be the ones that the page describes.
    pub fn driver(&self, kit: &Kit, source: &Path) -> Result<PathBuf> {
        let shown = source.strip_prefix(&kit.root).unwrap_or(source).display();
        let mut drivers = self.index()?.drivers.iter();
        let (_, driver) = drivers
            .find(|(path, _)| kit.root.join(path) == source)
            .with_context(|| {
                format!(
                    "this {COMMAND} was packed without the checks in {shown}. \
                     Install the package that your teacher made for this course"
                )
            })?;
        for (path, packed) in &driver.sources {
            let present = read_file(&kit.root.join(path));
            ensure!(
                present.is_none_or(|bytes| text_checksum(&bytes) == *packed),
                "the checks in this {COMMAND} are not those of this course, whose {path} is different.\n\
                 If your teacher gave you the course, install the package that they made for it.\n\
                 If you have installed a newer package, run `{COMMAND} init .` in the course's folder. It keeps your work.\n\
                 If you have edited that file, delete it"
            );
        }
        self.program(&driver.program)
    }

    /// Lets `course` explain the lessons that `mcp-lab init` left out of its folder.
    pub(crate) fn note_rust_lessons(&self, course: &mut Course) -> Result<()> {
        let mut ids = self.index()?.rust_lessons.clone();
        ids.retain(|id| course.lessons.iter().all(|lesson| lesson.id != *id));
        course.need_rust = ids;
        course.why_no_rust = NO_RUST_LESSONS.into();
        Ok(())
    }
}

fn damaged(file: &Path) -> String {
    format!(
        "{} is missing or damaged. It comes with {COMMAND}, and must stay in the same folder. \
         Install the package again",
        file.display()
    )
}

/// Rewrites the commands in a message as this user types them.
pub fn as_typed(message: &str) -> String {
    match installation() {
        Some(_) => with_own_command(message),
        None => message.into(),
    }
}

/// The kit's messages and pages give a command as `cargo run --bin check list` or as `check list`.
/// This turns both into `mcp-lab list`.
pub fn with_own_command(text: &str) -> String {
    text.replace("cargo run --bin check ", &format!("{COMMAND} "))
        .replace("cargo run --bin check`", &format!("{COMMAND}`"))
        .replace("`check ", &format!("`{COMMAND} "))
}

#[cfg(test)]
mod tests {
    use super::with_own_command;

    #[test]
    fn only_commands_are_rewritten() {
        assert_eq!(
            with_own_command("Run `check doctor`, or: cargo run --bin check hint server"),
            "Run `mcp-lab doctor`, or: mcp-lab hint server"
        );
        let others = "cannot find function `check`. Now check it: cargo run --bin checker x";
        assert_eq!(with_own_command(others), others);
    }
}
