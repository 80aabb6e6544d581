//! Puts a package in a folder, or brings an earlier one up to date, and overwrites nobody's work.

use super::cells;
use super::files::Package;
use super::listing::{MANIFEST, entries};
use crate::kit::write_atomically;
use crate::records::attempt::new_numbered_folder;
use crate::text::{checksum, require_version};
use anyhow::{Context, Result, ensure};
use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path};
use std::time::SystemTime;

const HEADER: &str = "mcp-lab files, version ";

#[derive(Default)]
pub struct Changes {
    pub written: usize,
    pub removed: usize,
    /// Edited files that have a new version, each with the path of that version.
    pub kept: Vec<(String, String)>,
    /// Edited notebooks that took in their new version, each with what to tell the learner.
    pub merged: BTreeMap<String, String>,
}

impl Changes {
    pub fn about_edited_files(&self) -> String {
        let kept = self.kept.iter();
        let kept = kept.map(|(path, new)| format!("Kept your {path}. Its new version is {new}\n"));
        kept.chain(self.merged.values().cloned()).collect()
    }
}

pub fn install(package: &Package, folder: &Path) -> Result<Changes> {
    let manifest = earlier_manifest(folder)?;
    let earlier = Package::read(folder).unwrap_or_default();
    let package = &package.clone().with_lessons_of(&earlier)?;
    let installed: BTreeMap<&str, &str> =
        entries(&manifest).map(|(sum, path)| (path, sum)).collect();
    let present = |path: &str| match fs::read(folder.join(path)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => read
            .map(|bytes| Some(checksum(bytes)))
            .with_context(|| format!("cannot read {path}")),
    };
    let (mut changes, twins) = (Changes::default(), package.untouched_twins());
    let saved = |path: &str| folder.join(path).metadata().ok()?.modified().ok();
    let lessons = package.course().into_iter().flat_map(|own| own.lessons);
    let saved_after_notebook = BTreeMap::from_iter(lessons.filter_map(|lesson| {
        let file = lesson.editor_file()?;
        (saved(&file) > saved(&lesson.work)).then_some((lesson.work, file))
    }));
    // First, while the version that each started as is still there to compare with.
    for (path, twin) in twins.iter().filter(|(path, _)| path.ends_with(".ipynb")) {
        let base = earlier.0.get(path);
        let base = base.filter(|base| installed.get(path.as_str()) == Some(&&*checksum(base)));
        if let Some(base) = base
            && let Some(told) = merge(folder, (path, twin), base, &package.0[twin])?
        {
            changes.merged.insert(path.clone(), told);
            // The one that was saved last counts, and an update must not change which that is.
            if let Some(file) = saved_after_notebook.get(path) {
                fs::File::open(folder.join(file))?.set_modified(SystemTime::now())?;
            }
        }
    }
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
        let is_current = now.as_ref() == Some(&new) || now.is_some() && old == Some(&new);
        if is_current || changes.merged.contains_key(path) {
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

/// `None` if the notebook is untouched, has no new version, or can't be read.
fn merge(
    folder: &Path,
    (path, twin): (&str, &str),
    base: &[u8],
    newer: &[u8],
) -> Result<Option<String>> {
    let mine = fs::read(folder.join(path)).ok();
    let mine = mine.filter(|mine| mine != base && mine != newer && base != newer);
    let Some((merged, mine)) =
        mine.and_then(|mine| Some((cells::merge(base, &mine, newer)?, mine)))
    else {
        return Ok(None);
    };
    let mut told = String::new();
    if merged.updated > 0 {
        let backup = new_numbered_folder(&folder.join("practical-work/backups"), "update")?;
        write_atomically(&backup.join(crate::course::file_name(path)), &mine)?;
        write_atomically(&folder.join(path), &merged.bytes)?;
        told += &format!(
            "Brought {} of the lesson's cells up to date in {path}, and kept all of yours. Your earlier copy is in {}.\n\
             If it is open in JupyterLab, choose File > Reload Notebook from Disk.\n",
            merged.updated,
            backup.strip_prefix(folder)?.display()
        );
    }
    if merged.clashes > 0 {
        told += &format!(
            "The lesson has also changed {} of the code cells that you changed in {path}. Yours stay. Compare them with {twin}\n",
            merged.clashes
        );
    }
    Ok(Some(told))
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
