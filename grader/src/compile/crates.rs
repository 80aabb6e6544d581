//! The crates that a lesson needs besides the toolchain's: those of its program, or of its driver.
//!
//! Cargo builds them on first use. Their files are then kept, so a later verdict does not run cargo.

use super::toolchain::{Toolchain, fingerprint, is_in_stamp, with_notice};
use crate::kit::{Kit, write_atomically};
use crate::text::checksum;
use anyhow::{Result, ensure};
use mcp_lab::cargo::Build;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

#[derive(Serialize, Deserialize)]
pub struct Crates {
    /// This is inside the toolchain's folder, because a sandbox lets the compiler read only there.
    folder: PathBuf,
    /// Each file of a crate that code may name, with that name.
    externs: BTreeMap<PathBuf, String>,
    /// The kit's own files and folders that they were built from.
    sources: BTreeSet<PathBuf>,
    /// A checksum that changes whenever those do.
    pub stamp: String,
}

/// Which crates are wanted, and how cargo is asked for them.
pub struct Wanted<'a> {
    /// Programs of the workspace, which between them depend on all of the crates. With `--bin`,
    /// cargo chooses the same features as for `check`, and so reuses what it has built.
    pub binaries: Vec<&'a str>,
    /// The crates, as code names them.
    pub names: Vec<String>,
    /// The manifest that chooses their features, if it is not beside a library's source.
    pub manifest: Option<PathBuf>,
    pub notice: String,
}

impl Crates {
    /// Finds the crates that were built before, or builds them if they are missing or stale.
    pub fn prepare(kit: &Kit, toolchain: &Toolchain, wanted: Wanted) -> Result<Crates> {
        let key = checksum(format!("{:?} {:?}", wanted.binaries, wanted.names));
        let record = toolchain.libraries.join(format!("crates-{key}.json"));
        let current = || {
            let known: Crates = serde_json::from_slice(&fs::read(&record).ok()?).ok()?;
            (known.stamp == stamp(&known.sources) && known.folder.is_dir()).then_some(known)
        };
        if let Some(crates) = current() {
            return Ok(crates);
        }
        let lock = fs::File::create(record.with_extension("lock"))?;
        lock.lock()?;
        if let Some(crates) = current() {
            return Ok(crates);
        }
        let crates = Crates::build(kit, toolchain, wanted)?;
        write_atomically(&record, &serde_json::to_vec(&crates)?)?;
        Ok(crates)
    }

    fn build(kit: &Kit, toolchain: &Toolchain, wanted: Wanted) -> Result<Crates> {
        // A program may itself fail to compile, since only its crates are needed.
        let mut arguments = vec!["--keep-going"];
        arguments.extend(wanted.binaries.iter().flat_map(|name| ["--bin", name]));
        let build = with_notice(wanted.notice, || Build::attempt(&kit.root, &arguments))?;
        let folder = tempfile::tempdir_in(&toolchain.libraries)?;
        let kept = |file: &Path| folder.path().join(file.file_name().unwrap_or_default());
        // Every file is kept, since a library needs the procedural macros that it was built with.
        for (_, file) in build.files().filter(|(_, file)| file.extension().is_some()) {
            if !kept(file).exists() {
                fs::hard_link(file, kept(file))
                    .or_else(|_| fs::copy(file, kept(file)).map(drop))?;
            }
        }
        let mut externs = BTreeMap::new();
        for name in wanted.names {
            let files = files_of(&build, kit, &name)?;
            let errors = build.errors().flat_map(|error| error["rendered"].as_str());
            ensure!(
                !files.is_empty(),
                "cargo did not build `{name}`, which this lesson needs. Run `check doctor`\n{}{}",
                errors.collect::<String>(),
                String::from_utf8_lossy(&build.output.stderr)
            );
            externs.extend(files.into_iter().map(|file| (kept(file), name.clone())));
        }
        let local = build.local_sources().filter(|path| !is_in_stamp(kit, path));
        let sources = local
            .flat_map(|path| [path.into(), path.with_file_name("Cargo.toml")])
            .chain(wanted.manifest)
            .collect();
        Ok(Crates {
            folder: folder.keep(),
            externs,
            stamp: stamp(&sources),
            sources,
        })
    }

    /// Adds the arguments that let `rustc` find the named crates.
    pub fn link(&self, rustc: &mut Command, names: &[String]) {
        rustc.arg(format!("-Ldependency={}", self.folder.display()));
        for (file, name) in self.externs.iter().filter(|(_, name)| names.contains(name)) {
            rustc.arg(format!("--extern={name}={}", file.display()));
        }
    }
}

/// The files to give to `--extern` for one crate.
fn files_of<'a>(build: &'a Build, kit: &Kit, name: &str) -> Result<Vec<&'a Path>> {
    // A program may have the same name as its library, so the library's files are looked for first.
    let own = build.libraries().filter(|(own, _)| *own == name);
    let files: Vec<&Path> = own.map(|(_, file)| file).collect();
    let is_rlib = |file: &&&Path| file.extension().is_some_and(|kind| kind == "rlib");
    if files.iter().filter(is_rlib).count() == 1 {
        return Ok(files);
    }
    Ok(build.library_for_programs(&kit.root, name)?)
}

fn stamp(sources: &BTreeSet<PathBuf>) -> String {
    fingerprint(sources.iter().cloned().collect())
}
