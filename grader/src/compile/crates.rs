//! The crates that a lesson needs besides the toolchain's: those of its program, or of its driver.
//!
//! Cargo builds them on first use. Their files are then kept, so a later verdict does not run cargo.

use super::toolchain::{Toolchain, cargo, fingerprint, is_in_stamp, with_notice};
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
        let unwanted = match &wanted.manifest {
            Some(manifest) => other_versions(&build.output.stdout, &direct_dependencies(manifest)?),
            None => BTreeSet::new(),
        };
        let mut externs = BTreeMap::new();
        for name in wanted.names {
            let files = files_of(&build, kit, &name, &unwanted)?;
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
fn files_of<'a>(
    build: &'a Build,
    kit: &Kit,
    name: &str,
    unwanted: &BTreeSet<PathBuf>,
) -> Result<Vec<&'a Path>> {
    // A program may have the same name as its library, so the library's files are looked for first.
    let own = build.libraries().filter(|(own, _)| *own == name);
    let mut files: Vec<&Path> = own.map(|(_, file)| file).collect();
    files.retain(|file| !unwanted.contains(*file));
    let is_rlib = |file: &&&Path| file.extension().is_some_and(|kind| kind == "rlib");
    if files.iter().filter(is_rlib).count() == 1 {
        return Ok(files);
    }
    let mut files = build.library_for_programs(&kit.root, name)?;
    files.retain(|file| !unwanted.contains(*file));
    Ok(files)
}

/// Lists a package's own dependencies, each on a line such as `serde_json serde_json v1.0.145`.
fn direct_dependencies(manifest: &Path) -> Result<String> {
    let mut tree = cargo();
    tree.args([
        "tree",
        "--depth=1",
        "--edges=normal",
        "--prefix=none",
        "--format={lib} {p}",
    ]);
    let output = tree
        .arg("--manifest-path")
        .arg(manifest)
        .current_dir(manifest.with_file_name(""))
        .output()?;
    ensure!(
        output.status.success(),
        "`cargo tree` failed. Run `check doctor`\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into())
}

/// The files in cargo's `messages` that are of another version than the one in `dependencies`. For
/// example, a package may name getrandom 0.4, and also ring, which brings getrandom 0.2.
fn other_versions(messages: &[u8], dependencies: &str) -> BTreeSet<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        package_id: String,
        target: BTreeMap<String, serde_json::Value>,
        filenames: Vec<PathBuf>,
    }
    let versions: BTreeMap<&str, &str> = dependencies
        .lines()
        .filter_map(|line| {
            let mut words = line.split(' ');
            Some((words.next()?, words.nth(1)?.strip_prefix('v')?))
        })
        .collect();
    let is_other = |artifact: &Artifact| {
        let name = artifact.target.get("name").and_then(|name| name.as_str());
        let built = artifact.package_id.rsplit(['@', '#']).next();
        name.and_then(|name| versions.get(name))
            .is_some_and(|wanted| Some(*wanted) != built)
    };
    let lines = messages.split(|&byte| byte == b'\n');
    let artifacts = lines.flat_map(serde_json::from_slice).filter(is_other);
    artifacts.flat_map(|artifact| artifact.filenames).collect()
}

fn stamp(sources: &BTreeSet<PathBuf>) -> String {
    fingerprint(sources.iter().cloned().collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn only_the_version_that_the_package_names_is_linked() {
        let built = [
            ("getrandom", "0.4.1"),
            ("getrandom", "0.2.16"),
            ("libc", "0.2.1"),
        ];
        let messages = built.map(|(name, version)| {
            let id = format!("registry+index#{name}@{version}");
            json!({"package_id": id, "target": {"name": name}, "filenames": [version]}).to_string()
        });
        let dependencies = " my-remote v0.1.0 (/my kit)\ngetrandom getrandom v0.4.1\n";
        let others = other_versions(messages.join("\n").as_bytes(), dependencies);
        assert_eq!(others, BTreeSet::from([PathBuf::from("0.2.16")]));
    }
}
