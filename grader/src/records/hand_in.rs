//! The ZIP that a learner hands in: the saved work and the evidence.

use super::attempt::{
    Attempt, EVENTS, is_worked_example, learners_attempts, listing, new_numbered_folder,
};
use super::comparison::Comparison;
use super::submission::Record;
use crate::course::Lesson;
use anyhow::{Context, Result};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::io::{BufReader, Cursor, Write};
use std::path::{Path, PathBuf};
use zip::write::SimpleFileOptions;

pub const FORMAT: &str = "mcp-lab-hand-in";
pub const MANIFEST: &str = "hand-in.json";
/// Where the ZIPs that don't count go, in the lesson's folder.
const REPLACED: &str = "replaced";
/// A real attempt has under 1 MB. With the notebook, this stays within what `classroom` accepts.
const MAX_EVIDENCE_BYTES: u64 = 24 << 20;
/// Files with these extensions are not packed as evidence, because one of them might be graded in
/// place of the notebook.
const NOT_EVIDENCE: [&str; 4] = ["zip", "part", "ipynb", "rs"];

/// The contents of `hand-in.json`. Its paths are inside the ZIP.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: String,
    pub version: u64,
    pub lesson: String,
    pub notebook: String,
    pub attempt: String,
    pub submission: String,
}

/// The bytes that were graded. They are packed as they are, because the files may have changed
/// since.
pub struct Contents<'a> {
    pub lesson: &'a str,
    /// The name of the graded file, and its bytes.
    pub notebook: (&'a str, &'a [u8]),
    /// The path of the submission record, and its bytes.
    pub record: (&'a Path, &'a [u8]),
    /// A saved file that can't be read, for a person to look at.
    pub damaged_notebook: Option<&'a [u8]>,
}

/// Makes the ZIP, and returns its bytes. Evidence that cannot be packed is left out, with a
/// warning.
pub fn pack(contents: &Contents, attempt: &Attempt, warnings: &mut Vec<String>) -> Result<Vec<u8>> {
    pack_with(contents, &BTreeMap::new(), attempt, warnings)
}

/// Makes the ZIP as [`pack`] does, for a lesson that has `further` files beside the graded one.
pub fn pack_with(
    contents: &Contents,
    further: &BTreeMap<String, Vec<u8>>,
    attempt: &Attempt,
    warnings: &mut Vec<String>,
) -> Result<Vec<u8>> {
    let manifest = Manifest {
        format: FORMAT.into(),
        version: 1,
        lesson: contents.lesson.into(),
        notebook: contents.notebook.0.into(),
        attempt: attempt.name.clone(),
        submission: format!("{}/{}", attempt.name, name_of(contents.record.0)),
    };
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, contents: &[u8]| {
        // The default would depend on which features the rest of the workspace turns on.
        zip.start_file(
            name,
            SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored),
        )?;
        anyhow::Ok(zip.write_all(contents)?)
    };
    add(MANIFEST, &serde_json::to_vec_pretty(&manifest)?)?;
    add(&manifest.notebook, contents.notebook.1)?;
    for (name, bytes) in further {
        add(name, bytes)?;
    }
    add(&manifest.submission, contents.record.1)?;
    if let Some(damaged) = contents.damaged_notebook {
        add("unreadable-notebook.log", damaged)?;
    }
    let mut room = MAX_EVIDENCE_BYTES;
    for file in evidence(attempt) {
        let name = with_folder(&file);
        let mut add_file = || {
            let left = room.checked_sub(file.metadata()?.len());
            room = left.context("the evidence is over 24 MB")?;
            add(&name, &fs::read(&file)?)
        };
        if name != manifest.submission
            && let Err(error) = add_file()
        {
            warnings.push(format!("`{name}` was left out: {error}."));
        }
    }
    Ok(zip.finish()?.into_inner())
}

/// This attempt's files, then the events of each earlier one.
fn evidence(attempt: &Attempt) -> Vec<PathBuf> {
    let mut files = listing(&attempt.folder);
    files.retain(|file| file.is_file() && !NOT_EVIDENCE.iter().any(|end| has_ending(file, end)));
    let earlier = attempt.earlier().into_iter();
    files.extend(earlier.map(|(folder, _)| folder.join(EVENTS)));
    files
}

/// Where a hand-in's ZIP went, and what became of the earlier ones.
pub struct Stored {
    pub zip: PathBuf,
    /// An earlier ZIP that is better than this one, and so still counts.
    pub better: Option<PathBuf>,
    /// The folder that earlier ZIPs were moved to.
    pub moved_to: Option<PathBuf>,
}

/// Saves the ZIP whose record is `record`. It becomes the one that counts, unless it has a loss and
/// no gain against an earlier ZIP. Each loss gets a warning. `fallback` is a folder to use if the
/// attempt's own cannot be written to.
pub fn store(
    lesson: &Lesson,
    zip: &[u8],
    record: &Record,
    attempt: &Attempt,
    fallback: &Path,
    warnings: &mut Vec<String>,
) -> Result<Stored> {
    let name = format!("hand-in-{}.zip", lesson.id);
    let replaced = attempt.lesson_folder().join(REPLACED);
    let compare = |old: PathBuf| {
        let comparison = record_in(&old).map(|earlier| Comparison::of(lesson, &earlier, record));
        (old, comparison.unwrap_or_default())
    };
    let older: Vec<_> = older_zips(&lesson.id, attempt)
        .into_iter()
        .map(compare)
        .collect();
    if let Some((better, comparison)) = older.iter().rfind(|(_, it)| it.is_only_worse()) {
        warnings.push(format!(
            "This work is worse than your earlier ZIP: {}. If you have not saved, save and hand in again.",
            comparison.losses.join("; ")
        ));
        let name = format!("worse-{name}");
        let draft = write_draft(
            new_numbered_folder(&replaced, "worse"),
            &name,
            zip,
            fallback,
        )?;
        let path = draft.with_file_name(name);
        fs::rename(draft, &path)?;
        return Ok(Stored {
            zip: path,
            better: Some(better.clone()),
            moved_to: None,
        });
    }
    // The older ZIPs are moved only after this one has been written in full.
    let draft = write_draft(Ok(attempt.folder.clone()), &name, zip, fallback)?;
    let mut moved_to = None;
    for (old, comparison) in older {
        let Ok(moved) = move_aside(&old, &replaced) else {
            warnings.push(format!(
                "`{}` is older and could not be moved. Don't hand that one in.",
                with_folder(&old)
            ));
            continue;
        };
        moved_to = Some(replaced.clone());
        if !comparison.losses.is_empty() {
            warnings.push(format!(
                "In part, this work is worse than your earlier ZIP: {}. That ZIP is now `{REPLACED}/{}`.",
                comparison.losses.join("; "),
                with_folder(&moved)
            ));
        }
    }
    let numbered = (2..).map(|number| format!("hand-in-{}-{number}.zip", lesson.id));
    let names = [name].into_iter().chain(numbered);
    let free = names
        .map(|name| draft.with_file_name(name))
        .find(|path| !path.exists());
    let path = free.context("no free name")?;
    fs::rename(draft, &path)?;
    Ok(Stored {
        zip: path,
        better: None,
        moved_to,
    })
}

/// Writes in `folder`, or else in a new one in `fallback` or in the system's temporary folder.
fn write_draft(
    folder: Result<PathBuf>,
    name: &str,
    zip: &[u8],
    fallback: &Path,
) -> Result<PathBuf> {
    let write_in = |folder: PathBuf| {
        let draft = folder.join(format!("{name}.part"));
        fs::create_dir_all(folder)?;
        fs::write(&draft, zip)?;
        anyhow::Ok(draft)
    };
    let elsewhere = |parent: &Path| write_in(new_numbered_folder(parent, "hand-in")?);
    folder
        .and_then(write_in)
        .or_else(|_| elsewhere(fallback))
        .or_else(|_| elsewhere(&std::env::temp_dir()))
        .context("the ZIP could not be written to any folder. Free some disk space, or hand in the saved notebook itself")
}

fn move_aside(old: &Path, replaced: &Path) -> Result<PathBuf> {
    let path = new_numbered_folder(replaced, "old")?.join(format!("old-{}", name_of(old)));
    fs::rename(old, &path)?;
    Ok(path)
}

fn record_in(zip: &Path) -> Result<Record> {
    let manifest: Manifest = json_in(zip, MANIFEST)?;
    json_in(zip, &manifest.submission)
}

fn json_in<T: DeserializeOwned>(zip: &Path, name: &str) -> Result<T> {
    let mut archive = zip::ZipArchive::new(fs::File::open(zip)?)?;
    let file = BufReader::new(archive.by_name(name)?);
    Ok(serde_json::from_reader(file)?)
}

/// The ZIPs that a new one would replace. A run of the worked notebook replaces only its own.
fn older_zips(lesson: &str, attempt: &Attempt) -> Vec<PathBuf> {
    let folders = if is_worked_example(&attempt.events().unwrap_or_default()) {
        vec![attempt.folder.clone()]
    } else {
        learners_attempts(attempt.lesson_folder())
            .into_iter()
            .map(|(folder, _)| folder)
            .collect()
    };
    let start = format!("hand-in-{lesson}");
    let files = folders.iter().flat_map(|folder| listing(folder));
    files
        .filter(|file| name_of(file).starts_with(&start) && has_ending(file, "zip"))
        .collect()
}

fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own == ending)
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into()
}

fn with_folder(file: &Path) -> String {
    format!(
        "{}/{}",
        name_of(file.parent().unwrap_or(file)),
        name_of(file)
    )
}
