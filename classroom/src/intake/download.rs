//! Lists the folder or ZIP that the facilitator gives us, as one flat list of entries.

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
const CLUTTER: [&str; 15] = [
    ".DS_Store",
    ".git",
    ".ipynb_checkpoints",
    ".mypy_cache",
    ".pytest_cache",
    ".ruff_cache",
    ".venv",
    ".virtual_documents",
    "Thumbs.db",
    "__MACOSX",
    "__pycache__",
    "desktop.ini",
    "node_modules",
    "site-packages",
    "venv",
];

pub struct Download {
    /// This is `None` if the download is a folder.
    archive: Option<Mutex<ZipArchive<BufReader<fs::File>>>>,
}

pub struct Entry {
    pub path: Vec<String>,
    pub content: Content,
    /// The file's time in seconds since 1970, or 0. It only puts one student's files in order.
    pub modified: u64,
}

pub enum Content {
    Folder,
    File(PathBuf),
    /// The index of the entry in its ZIP.
    Zipped(usize),
    /// An entry that we will not open, with the reason.
    Refused(String),
}

/// Whether an operating system or a tool left this among a person's files.
fn is_clutter(name: &str) -> bool {
    CLUTTER.contains(&name) || name.starts_with("._")
}

/// What the names at the top of a folder or a ZIP stand for.
#[derive(Clone, Copy, PartialEq)]
pub enum TopLevel {
    Students,
    OneStudentsFiles,
}

/// Cargo's build folder, `target`, is skipped too, except where it could be a student's name.
fn is_skipped(path: &[String], top: TopLevel) -> bool {
    let mut names = path.iter().skip(usize::from(top == TopLevel::Students));
    names.any(|name| name == "target") || path.iter().any(|name| is_clutter(name))
}

impl Download {
    pub fn open(path: &Path) -> Result<(Download, Vec<Entry>)> {
        let shown = path.display();
        let metadata = fs::metadata(path).with_context(|| format!("cannot open {shown}"))?;
        let mut entries = Vec::new();
        if metadata.is_dir() {
            walk(path, &[], &mut entries).with_context(|| format!("cannot read {shown}"))?;
            return Ok((Download { archive: None }, entries));
        }
        let mut file = fs::File::open(path).with_context(|| format!("cannot open {shown}"))?;
        let mut start = [0; 2];
        let is_zip = file.read_exact(&mut start).is_ok() && &start == b"PK";
        if !is_zip {
            bail!(
                "{shown} is neither a folder nor a ZIP. To add one student's file to a class, name the file for the student, put it in a folder, and grade that folder. To see its results only, use `check LESSON --from FILE`"
            );
        }
        let mut archive = ZipArchive::new(BufReader::new(file)).map_err(|error| {
            anyhow!("{shown} is damaged or cut short ({error}). Download it again")
        })?;
        let entries = entries_of(&mut archive, TopLevel::Students)
            .with_context(|| format!("cannot read {shown}"))?;
        Ok((
            Download {
                archive: Some(Mutex::new(archive)),
            },
            entries,
        ))
    }

    /// Whether `classroom demo` made the download. It marks the ZIP as well as each file, since an
    /// empty or broken file can carry no mark.
    pub fn is_synthetic(&self) -> bool {
        let archive = self
            .archive
            .as_ref()
            .and_then(|archive| archive.lock().ok());
        archive.is_some_and(|archive| archive.comment() == SYNTHETIC_MARK.as_bytes())
    }

    /// Reads at most one byte more than `limit`, whatever size the entry claims to have. That byte
    /// lets the caller see that the entry is too large.
    pub fn read(&self, content: &Content, limit: u64) -> Result<Vec<u8>> {
        match (content, &self.archive) {
            (Content::File(path), _) => read_up_to(fs::File::open(path)?, limit),
            (Content::Zipped(index), Some(archive)) => {
                let mut archive = archive.lock().unwrap_or_else(PoisonError::into_inner);
                read_up_to(archive.by_index(*index)?, limit)
            }
            _ => bail!("it is not a file"),
        }
    }
}

pub fn read_up_to(source: impl Read, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn entries_of(archive: &mut ZipArchive<impl Read + Seek>, top: TopLevel) -> Result<Vec<Entry>> {
    ensure!(
        archive.len() <= MAX_ENTRIES,
        "it has over {MAX_ENTRIES} entries"
    );
    let mut entries = Vec::new();
    let mut folders_with_clutter = BTreeSet::new();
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
            (name.starts_with(['/', '\\']) && !path.is_empty()) || name.get(1..3) == Some(":\\");
        let content = if is_absolute || path.iter().any(|part| part == "..") {
            if is_absolute || path[0] == ".." {
                path = vec![name.clone()];
            }
            Content::Refused("its path leads out of the archive".into())
        } else if is_skipped(&path, top) {
            // Its owner still gets a row, even if clutter is all that they sent.
            while is_skipped(&path, top) {
                path.pop();
            }
            if !folders_with_clutter.insert(path.clone()) {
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
        let modified = file
            .last_modified()
            .and_then(seconds_since_1970)
            .unwrap_or(0);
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

/// A ZIP gives 1980 for a time that it doesn't know. It stores no time zone, so UTC is assumed.
fn seconds_since_1970(time: zip::DateTime) -> Option<u64> {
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
        let path = [above, &[name_as_text(&found.file_name())]].concat();
        if is_skipped(&path, TopLevel::Students) {
            continue;
        }
        let metadata = found.metadata()?;
        let content = if metadata.is_dir() {
            match walk(&found.path(), &path, entries) {
                Ok(()) => Content::Folder,
                Err(error) => Content::Refused(format!("{error:#}")),
            }
        } else if metadata.is_file() {
            Content::File(found.path())
        } else if metadata.is_symlink() {
            Content::Refused("it is a link".into())
        } else {
            Content::Refused("it is not a plain file".into())
        };
        let modified = metadata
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

/// Bytes that aren't UTF-8 are escaped, and not replaced, so that two different names stay different.
fn name_as_text(name: &OsStr) -> String {
    match name.to_str() {
        Some(name) => name.nfc().collect(),
        None => name.as_encoded_bytes().escape_ascii().to_string(),
    }
}
