//! Puts a package in a folder, or brings an earlier one up to date, and overwrites nobody's work.

use super::files::Package;
use super::listing::{MANIFEST, entries};
use crate::kit::write_atomically;
use crate::text::{checksum, require_version};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};

const HEADER: &str = "mcp-lab files, version ";

#[derive(Default)]
pub struct Changes {
    pub written: usize,
    pub removed: usize,
    /// Edited files that have a new version, each with the path of that version.
    pub kept: Vec<(String, String)>,
}

pub fn install(package: &Package, folder: &Path) -> Result<Changes> {
    let manifest = earlier_manifest(folder)?;
    let installed: BTreeMap<&str, &str> =
        entries(&manifest).map(|(sum, path)| (path, sum)).collect();
    let present = |path: &str| match fs::read(folder.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map(|bytes| Some(checksum(bytes)))
            .with_context(|| format!("cannot read {path}")),
    };
    let (mut changes, twins) = (Changes::default(), package.untouched_twins());
    let mut new_manifest = format!("{HEADER}1\n");
    for (path, contents) in &package.0 {
        let (new, old, now) = (
            checksum(contents),
            installed.get(path.as_str()).copied(),
            present(path)?,
        );
        new_manifest += &format!("{new} {path}\n");
        // Cargo rewrites its lock file by itself.
        let is_edited = now.is_some() && now.as_deref() != old && path != "Cargo.lock";
        if now.as_ref() == Some(&new) || now.is_some() && old == Some(&new) {
            continue;
        } else if !is_edited {
            write(&folder.join(path), contents)?;
            changes.written += 1;
        } else if let Some(twin) = twins.get(path) {
            changes.kept.push((path.clone(), twin.clone()));
        } else {
            let beside = format!("{path}.new-{new:.8}");
            write(&folder.join(&beside), contents)?;
            changes.kept.push((path.clone(), beside));
        }
    }
    for (path, old) in installed {
        let is_inside = Path::new(path)
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        if is_inside && !package.0.contains_key(path) && present(path)?.as_deref() == Some(old) {
            fs::remove_file(folder.join(path))?;
            changes.removed += 1;
            // Only an empty folder can be removed.
            let parents = Path::new(path).ancestors().skip(1);
            parents.for_each(|parent| drop(fs::remove_dir(folder.join(parent))));
        }
    }
    write_atomically(&folder.join(MANIFEST), new_manifest.as_bytes())?;
    Ok(changes)
}

/// Claims an empty folder at once, so that an install which is cut short can be run again.
fn earlier_manifest(folder: &Path) -> Result<String> {
    let file = folder.join(MANIFEST);
    if !file.exists() {
        let is_empty = fs::read_dir(folder).map_or(true, |mut entries| entries.next().is_none());
        ensure!(
            is_empty,
            "{} has other files in it. Give a new or empty folder",
            folder.display()
        );
        write_atomically(&file, format!("{HEADER}1\n").as_bytes())
            .with_context(|| format!("cannot write to {}", folder.display()))?;
    }
    let manifest = fs::read_to_string(&file)?;
    let version = manifest
        .lines()
        .next()
        .and_then(|line| line.strip_prefix(HEADER)?.parse().ok());
    require_version(MANIFEST, version.unwrap_or(0), 1)?;
    Ok(manifest)
}

fn write(file: &Path, contents: &[u8]) -> Result<()> {
    write_atomically(file, contents)?;
    if contents.starts_with(b"#!/") {
        crate::os::make_executable(file)?;
    }
    Ok(())
}
