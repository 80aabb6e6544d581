//! The folder or ZIP that the facilitator gives us, as one flat list of entries.

use crate::evidence::SYNTHETIC_MARK;
use anyhow::{Context, Result, anyhow, bail, ensure};
use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::UNIX_EPOCH;
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

const MAX_ENTRIES: usize = 500_000;
const MAX_FOLDER_DEPTH: usize = 20;

pub struct Download {
    archive: Option<Mutex<ZipArchive<BufReader<fs::File>>>>,
}

pub struct Entry {
    pub path: Vec<String>,
    pub content: Content,
    /// In seconds since 1970, or 0. Only for putting one student's files in order.
    pub modified: u64,
}

pub enum Content {
    Folder,
    File(PathBuf),
    Zipped(usize),
    Refused(String),
}

/// What computers and tools leave among a person's files.
pub fn is_litter(name: &str) -> bool {
    let known = [
        "__MACOSX",
        "Thumbs.db",
        "desktop.ini",
        "node_modules",
        "__pycache__",
    ];
    let hidden = [
        ".ipynb_checkpoints",
        ".DS_Store",
        ".git",
        ".venv",
        ".virtual_documents",
    ];
    known.contains(&name) || hidden.contains(&name) || name.starts_with("._")
}

/// What the names at the top of a folder or a ZIP stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum Top {
    Students,
    OneStudentsFiles,
}

/// Cargo's build folder is litter too, except where it could be a student's name.
fn is_skipped(path: &[String], top: Top) -> bool {
    let mut names = path.iter().skip(usize::from(top == Top::Students));
    names.any(|name| name == "target") || path.iter().any(|name| is_litter(name))
}

impl Download {
    pub fn open(path: &Path) -> Result<(Download, Vec<Entry>)> {
        let shown = path.display();
        let about = fs::metadata(path).with_context(|| format!("cannot open {shown}"))?;
        let mut entries = Vec::new();
        if about.is_dir() {
            walk(path, &[], &mut entries).with_context(|| format!("cannot read {shown}"))?;
            return Ok((Download { archive: None }, entries));
        }
        let mut file = fs::File::open(path).with_context(|| format!("cannot open {shown}"))?;
        let mut start = [0; 2];
        let is_zip = file.read_exact(&mut start).is_ok() && &start == b"PK";
        if !is_zip {
            bail!(
                "{shown} is neither a folder nor a ZIP. To grade one file, use `check LESSON --from FILE`"
            );
        }
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|error| {
            anyhow!("{shown} is damaged or cut short ({error}). Download it again")
        })?;
        let entries = entries_of(&mut archive, Top::Students)
            .with_context(|| format!("cannot read {shown}"))?;
        Ok((
            Download {
                archive: Some(Mutex::new(archive)),
            },
            entries,
        ))
    }

    /// Whether `classroom demo` made it, which an empty or broken entry can't say for itself.
    pub fn is_synthetic(&self) -> bool {
        let archive = self
            .archive
            .as_ref()
            .and_then(|archive| archive.lock().ok());
        archive.is_some_and(|archive| archive.comment() == SYNTHETIC_MARK.as_bytes())
    }

    /// Stops one byte after `most`, whatever size the entry claims.
    pub fn read(&self, content: &Content, most: u64) -> Result<Vec<u8>> {
        match (content, &self.archive) {
            (Content::File(path), _) => read_up_to(fs::File::open(path)?, most),
            (Content::Zipped(index), Some(archive)) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                read_up_to(archive.by_index(*index)?, most)
            }
            _ => bail!("it is not a file"),
        }
    }
}

pub fn read_up_to(source: impl Read, most: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn entries_of(archive: &mut ZipArchive<impl Read + Seek>, top: Top) -> Result<Vec<Entry>> {
    ensure!(
        archive.len() <= MAX_ENTRIES,
        "it has over {MAX_ENTRIES} entries"
    );
    let mut entries = Vec::new();
    let mut littered_folders = BTreeSet::new();
    for index in 0..archive.len() {
        let file = archive.by_index_data(index)?;
        // Many tools write UTF-8 without saying so.
        let name = match str::from_utf8(file.name_raw()) {
            Ok(name) => name.to_string(),
            Err(_) => file.name()?.into_owned(),
        };
        let parts = name
            .split(['/', '\\'])
            .filter(|part| !matches!(*part, "" | "."));
        let mut path: Vec<String> = parts.map(|part| part.nfc().collect()).collect();
        let is_absolute =
            name.starts_with(['/', '\\']) && !path.is_empty() || name.get(1..3) == Some(":\\");
        let content = if is_absolute || path.iter().any(|part| part == "..") {
            if is_absolute || path[0] == ".." {
                path = vec![name.clone()];
            }
            Content::Refused("its path leads out of the archive".into())
        } else if is_skipped(&path, top) {
            // Its owner still gets a row, even if litter is all that they sent.
            while is_skipped(&path, top) {
                path.pop();
            }
            if !littered_folders.insert(path.clone()) {
                continue;
            }
            Content::Folder
        } else if file.is_symlink() {
            Content::Refused("it is a link".into())
        } else if file.is_dir() {
            Content::Folder
        } else {
            Content::Zipped(index)
        };
        let modified = file.last_modified().and_then(seconds).unwrap_or(0);
        if !path.is_empty() {
            entries.push(Entry {
                path,
                content,
                modified,
            });
        }
    }
    Ok(entries)
}

/// A ZIP says 1980 when it doesn't know. It has no time zone either.
fn seconds(time: zip::DateTime) -> Option<u64> {
    let written = Some(time).filter(|time| time.year() > 1980)?.to_string();
    let time = humantime::parse_rfc3339_weak(&written).ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

fn walk(folder: &Path, above: &[String], entries: &mut Vec<Entry>) -> Result<()> {
    ensure!(
        above.len() < MAX_FOLDER_DEPTH,
        "its folders nest over {MAX_FOLDER_DEPTH} deep"
    );
    for found in fs::read_dir(folder)? {
        let found = found?;
        let path = [above, &[readable(&found.file_name())]].concat();
        if is_skipped(&path, Top::Students) {
            continue;
        }
        let about = found.metadata()?;
        let content = if about.is_dir() {
            match walk(&found.path(), &path, entries) {
                Ok(()) => Content::Folder,
                Err(error) => Content::Refused(format!("{error:#}")),
            }
        } else if about.is_file() {
            Content::File(found.path())
        } else if about.is_symlink() {
            Content::Refused("it is a link".into())
        } else {
            Content::Refused("it is not a plain file".into())
        };
        let modified = about
            .modified()?
            .duration_since(UNIX_EPOCH)
            .unwrap_or_default()
            .as_secs();
        entries.push(Entry {
            path,
            content,
            modified,
        });
    }
    Ok(())
}

/// Two names that differ only in bytes that aren't UTF-8 must stay two names.
fn readable(name: &OsStr) -> String {
    match name.to_str() {
        Some(name) => name.nfc().collect(),
        None => name.as_encoded_bytes().escape_ascii().to_string(),
    }
}
