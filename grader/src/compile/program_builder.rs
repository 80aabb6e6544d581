//! Builds a program exercise: the learner's files, linked with the crates that its package names.
//!
//! Cargo builds those crates, once. The learner's own files then need one call of `rustc`, which a
//! sandbox can confine, and no build script or manifest of theirs is run.

use super::crates::{Crates, Wanted};
use super::launcher::Phase;
use super::program::Program;
use super::rustc::{self, Site};
use super::toolchain::Toolchain;
use super::{messages, own_package};
use crate::course::{Lesson, file_name};
use crate::kit::{Kit, write_atomically};
use crate::language::{Script, Start};
use crate::source::{Folder, Submission};
use crate::text::one_line;
use anyhow::{Context, Result, ensure};
use learner_file::LearnerFile;
use serde::Deserialize;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    package: Named,
    /// With no `[[bin]]`, the program has the name of its package.
    bin: Option<[Named; 1]>,
    #[serde(default)]
    dependencies: toml::Table,
    #[serde(skip)]
    path: PathBuf,
}

#[derive(Default, Deserialize)]
struct Named {
    name: String,
}

/// Builds the submissions of a program lesson.
pub struct ProgramBuilder;

impl Manifest {
    fn read(kit: &Kit, lesson: &Lesson) -> Result<Manifest> {
        let folder = lesson.package().unwrap_or_default();
        let path = kit.root.join(folder).join("Cargo.toml");
        let read = || anyhow::Ok(toml::from_str(&fs::read_to_string(&path)?)?);
        let manifest = read()
            .with_context(|| format!("cannot read a package with one program in {folder}"))?;
        Ok(Manifest { path, ..manifest })
    }

    fn binary(&self) -> &str {
        match &self.bin {
            Some([binary]) => &binary.name,
            None => &self.package.name,
        }
    }

    fn crates(&self) -> Vec<String> {
        self.dependencies
            .keys()
            .map(|name| name.replace('-', "_"))
            .collect()
    }

    fn prepare_crates(&self, kit: &Kit, toolchain: &Toolchain) -> Result<Crates> {
        let binary = self.binary();
        let wanted = Wanted {
            binaries: vec![binary],
            names: self.crates(),
            manifest: Some(self.path.clone()),
            notice: format!("Building the crates of {binary}. This takes a few minutes, once."),
        };
        Crates::prepare(kit, toolchain, wanted)
    }
}

/// What a learner's package is linked with if it is as its starter was: the names of its crates,
/// and the lesson's package if it takes that to build them. With `None`, only cargo can build it.
fn crates_of_starter(
    kit: &Kit,
    lesson: &Lesson,
    folder: &Folder,
) -> Option<(Vec<String>, Option<Manifest>)> {
    let starter = kit.starter(lesson, "Cargo.toml").ok()?;
    if !own_package::matches_starter(folder, &starter) {
        return None;
    }
    let own: Manifest = own_package::parse(&starter)?.try_into().ok()?;
    let names = own.crates();
    if names.iter().all(|name| name == "serde_json") {
        return Some((names, None));
    }
    // A student bundle may lack the lesson's package.
    let package = Manifest::read(kit, lesson).ok()?;
    let is_offered = names.iter().all(|name| package.crates().contains(name));
    is_offered.then_some((names, Some(package)))
}

impl ProgramBuilder {
    /// What `cargo build --bin` calls the program of the lesson's package.
    pub fn binary_of(kit: &Kit, lesson: &Lesson) -> Result<String> {
        Ok(Manifest::read(kit, lesson)?.binary().into())
    }

    pub fn build(
        kit: &Kit,
        toolchain: &Toolchain,
        lesson: &Lesson,
        scratch: TempDir,
        submission: &Submission,
    ) -> Result<Program> {
        let mut program = Program::new(scratch, toolchain);
        program.phase = Phase::RunProgram;
        let exercises: Vec<_> = lesson
            .exercises
            .iter()
            .map(|exercise| exercise.name.clone())
            .collect();
        let Some(folder) = &submission.folder else {
            let cause = submission.unreadable.clone();
            let cause =
                cause.unwrap_or("it is one file, and a program is a folder with a main.rs".into());
            program.fail(&exercises, messages::plain(cause));
            return Ok(program);
        };
        if folder.start != Start::Rust {
            match Script::prepare(folder, &*toolchain.launcher, program.folder())? {
                Ok(script) => program.script = Some(script),
                Err(cause) => program.fail(&exercises, messages::plain(cause)),
            }
            return Ok(program);
        }
        ensure!(
            toolchain.missing.is_none() || crate::os::find_program("cargo").is_some(),
            "this program is in Rust, which is not installed. Install it from https://rustup.rs, \
             or choose another language, as in `check language {} python`",
            lesson.id
        );
        let (offered, manifest) = match (lesson.has_manifest(), &folder.place) {
            // A course that `mcp-lab init` made has no libraries of the kit's, so there cargo does it all.
            (true, Some(place)) => match crates_of_starter(kit, lesson, folder) {
                Some(crates) if toolchain.missing.is_none() => crates,
                _ => return own_package::build(&mut program, &exercises, place).map(|()| program),
            },
            _ => {
                toolchain.require()?;
                let manifest = Manifest::read(kit, lesson)?;
                (manifest.crates(), Some(manifest))
            }
        };
        let scratch = program.folder();
        let sources = program.folder().join("src");
        for (path, bytes) in &folder.files {
            write_atomically(&sources.join(path), bytes)?;
        }
        let is_used = |name: &String| {
            name != "serde_json" && folder.files.iter().any(|(_, code)| has_word(code, name))
        };
        // The toolchain has serde_json, which is all that most packages of a learner's own need.
        let manifest = manifest.filter(|_| !lesson.has_manifest() || offered.iter().any(is_used));
        // All files are written before the command is made, since a launcher may then change their owner.
        let has_copy = copy_graded_file(kit, lesson, &offered, &sources, scratch)?;
        let crates = manifest
            .map(|manifest| manifest.prepare_crates(kit, toolchain))
            .transpose()?;
        let libraries: &[&str] = match crates {
            Some(_) => &[],
            None => &["serde_json"],
        };
        let mut command = toolchain.command(libraries, scratch)?;
        if let Some(crates) = &crates {
            crates.link(&mut command, &offered);
        }
        if cfg!(target_os = "linux") {
            // Merging the strings of std's debug info would take a tenth of the link.
            command.arg("-Clink-arg=-Wl,-O0");
        }
        if has_copy {
            command
                .args(["--cfg", learner_file::FROM_COPY])
                .env("OUT_DIR", scratch);
        }
        let package = own_package::manifest(folder).unwrap_or_default();
        let field = |key| package.get("package")?.get(key)?.as_str();
        let name = field("name").unwrap_or(rustc::PROGRAM);
        command
            .current_dir(&sources)
            .arg(&folder.main)
            .args(["-Cstrip=debuginfo", "--out-dir"])
            .arg(scratch)
            .env("CARGO_MANIFEST_DIR", scratch)
            .envs(
                ["CARGO_PKG_NAME", "CARGO_CRATE_NAME", "CARGO_BIN_NAME"]
                    .map(|key| (key, one_line(name, 100))),
            )
            .env(
                "CARGO_PKG_VERSION",
                one_line(field("version").unwrap_or("0.1.0"), 100),
            );
        if let Some(first) = rustc::run(command, scratch)?.first() {
            // A missing linker or a full disk must never be reported as the learner's mistake.
            let is_in_their_code =
                first.has_line || first.site == Site::GaveUp || first.message.contains(".rs");
            ensure!(
                is_in_their_code,
                "cannot build the program. Run `check doctor`.\n{}",
                first.rendered
            );
            program.fail(&exercises, messages::compile_error(&[first], &[]));
            if lesson.has_manifest() && folder.place.is_none() && !offered.is_empty() {
                program.notes.push(format!(
                    "in a class, a program can use these crates and no others: {}",
                    offered.join(", ")
                ));
            }
        }
        Ok(program)
    }
}

/// A stretch task's program includes the file that the main lesson grades alone. This prepares that
/// file as the program's build script would, and returns whether it made a copy.
fn copy_graded_file(
    kit: &Kit,
    lesson: &Lesson,
    crates: &[String],
    sources: &Path,
    scratch: &Path,
) -> Result<bool> {
    let whole = kit.course.lesson(&lesson.id)?.exercises.iter();
    let functions: Vec<_> = whole
        .filter(|exercise| exercise.signature.is_some())
        .map(|exercise| exercise.name.as_str())
        .collect();
    let modules = lesson
        .files
        .iter()
        .filter_map(|file| file.strip_suffix(".rs"));
    let neighbours = modules.chain(crates.iter().map(String::as_str));
    let graded = LearnerFile {
        path: &sources.join(file_name(&lesson.work)),
        functions: &functions,
        neighbours: &neighbours
            .filter(|name| !["main", "mcp_lab", "serde_json"].contains(name))
            .collect::<Vec<_>>(),
    };
    Ok(!functions.is_empty() && graded.copy_if_needed(scratch)?)
}

/// Whether `code` has this identifier. Part of a longer one does not count, or every program that
/// uses `serde_json` would wait for `serde` and the package's other crates to be built.
fn has_word(code: &[u8], word: &str) -> bool {
    let mut words = code.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
    words.any(|found| found == word.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::has_word;

    #[test]
    fn a_crate_is_used_only_if_its_whole_name_is() {
        assert!(!has_word(b"use serde_json::Value;", "serde"));
        for code in [
            "use serde;",
            "#[derive(serde::Serialize)]",
            "extern crate serde;",
        ] {
            assert!(has_word(code.as_bytes(), "serde"), "{code}");
        }
    }
}
