//! Builds a program exercise: the learner's files, linked with the crates that its package names.
//!
//! Cargo builds those crates, once. The learner's own files then need one call of `rustc`, which a
//! sandbox can confine, and no build script or manifest of theirs is ever run.

use super::messages;
use super::program::Program;
use super::rustc::{self, Site};
use super::toolchain::Toolchain;
use crate::course::{Lesson, file_name};
use crate::kit::{Kit, write_atomically};
use crate::source::Submission;
use anyhow::{Context, Result, ensure};
use learner_file::LearnerFile;
use mcp_lab::cargo::Build;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

#[derive(Deserialize)]
struct Manifest {
    bin: [Binary; 1],
    #[serde(default)]
    dependencies: toml::Table,
}

#[derive(Deserialize)]
struct Binary {
    name: String,
}

pub struct Package {
    /// Inside the toolchain's own folder, which a sandbox lets the compiler read.
    libraries: TempDir,
    /// Each file of a crate that the learner may name, with that name.
    externs: BTreeMap<PathBuf, String>,
    exercises: Vec<String>,
    /// The file that is also graded alone, the functions in it, and the names that it may not use.
    graded_file: (String, Vec<String>, Vec<String>),
}

impl Package {
    pub fn prepare(
        kit: &Kit,
        toolchain: &Toolchain,
        lesson: &Lesson,
        folder: &str,
    ) -> Result<Package> {
        let path = kit.root.join(folder).join("Cargo.toml");
        let read = || anyhow::Ok(toml::from_str::<Manifest>(&fs::read_to_string(&path)?)?);
        let manifest = read()
            .with_context(|| format!("cannot read a package with one [[bin]] in {folder}"))?;
        // The learner's own command, so that it shares their build. Only the crates need compile.
        let build = Build::attempt(&kit.root, &["--keep-going", "--bin", &manifest.bin[0].name])?;
        let libraries = TempDir::new_in(&toolchain.libraries)?;
        let kept = |file: &Path| libraries.path().join(file.file_name().unwrap_or_default());
        // Every file, since a library needs the procedural macros that it was built with.
        for (_, file) in build.files().filter(|(_, file)| file.extension().is_some()) {
            if !kept(file).exists() {
                fs::hard_link(file, kept(file))
                    .or_else(|_| fs::copy(file, kept(file)).map(drop))?;
            }
        }
        let crates = Vec::from_iter(
            manifest
                .dependencies
                .keys()
                .map(|name| name.replace('-', "_")),
        );
        let mut externs = BTreeMap::new();
        for name in &crates {
            let own = build.files().filter(|(own, _)| own == name).last();
            let complaint = String::from_utf8_lossy(&build.output.stderr);
            let (_, last) = own.with_context(|| {
                format!("cargo did not build `{name}`, which {folder} needs\n{complaint}")
            })?;
            let same_build = build
                .files()
                .filter(|(_, file)| file.file_stem() == last.file_stem());
            externs.extend(same_build.map(|(_, file)| (kept(file), name.clone())));
        }
        let whole = kit.course.lesson(&lesson.id)?;
        let functions = whole
            .exercises
            .iter()
            .filter(|exercise| exercise.signature.is_some());
        let modules = lesson
            .files
            .iter()
            .filter_map(|file| file.strip_suffix(".rs"));
        let neighbours = modules
            .map(String::from)
            .chain(crates)
            .filter(|name| !["main", "mcp_lab", "serde_json"].contains(&name.as_str()));
        Ok(Package {
            libraries,
            externs,
            exercises: lesson
                .exercises
                .iter()
                .map(|exercise| exercise.name.clone())
                .collect(),
            graded_file: (
                file_name(&lesson.work).into(),
                functions.map(|e| e.name.clone()).collect(),
                neighbours.collect(),
            ),
        })
    }

    pub fn build(
        &self,
        toolchain: &Toolchain,
        folder: TempDir,
        submission: &Submission,
    ) -> Result<Program> {
        let mut program = Program::new(folder, toolchain);
        let Some((main, files)) = &submission.folder else {
            let cause = submission.unreadable.clone();
            let cause =
                cause.unwrap_or("it is one file, and a program is a folder with a main.rs".into());
            program.fail(&self.exercises, messages::plain(cause));
            return Ok(program);
        };
        let (scratch, sources) = (program.folder(), program.folder().join("src"));
        for (path, bytes) in files {
            write_atomically(&sources.join(path), bytes)?;
        }
        let mut command = toolchain.command(&[], scratch)?;
        command
            .current_dir(&sources)
            .arg(main)
            .arg("--out-dir")
            .arg(scratch);
        command.arg(format!("-Ldependency={}", self.libraries.path().display()));
        for (file, name) in &self.externs {
            command.arg(format!("--extern={name}={}", file.display()));
        }
        let (file, functions, neighbours) = &self.graded_file;
        let graded = LearnerFile {
            path: &sources.join(file),
            functions: &Vec::from_iter(functions.iter().map(String::as_str)),
            neighbours: &Vec::from_iter(neighbours.iter().map(String::as_str)),
        };
        if !functions.is_empty() && graded.copy_if_needed(scratch)? {
            command
                .args(["--cfg", learner_file::FROM_COPY])
                .env("OUT_DIR", scratch);
        }
        command
            .arg("-Cstrip=debuginfo")
            .env("CARGO_MANIFEST_DIR", scratch);
        let complaints = rustc::run(command, scratch)?;
        if let Some(first) = complaints.first() {
            // A missing linker or a full disk must never be reported as the learner's mistake.
            let is_theirs = first.has_line || first.site == Site::GaveUp;
            ensure!(
                is_theirs,
                "cannot build the program. Run `check doctor`.\n{}",
                first.rendered
            );
            program.fail(&self.exercises, messages::compile_error(&[first], &[]));
        }
        Ok(program)
    }
}
