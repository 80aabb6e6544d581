//! The folder that one run of a notebook keeps its evidence in. Nothing in it is overwritten.

use super::handoff::Provenance;
use super::{append, entries, now};
use crate::Kit;
use crate::course::Lesson;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

pub const EVENTS: &str = "events.jsonl";

#[derive(Clone)]
pub struct Attempt {
    pub folder: PathBuf,
    pub name: String,
    pub started: String,
}

impl Attempt {
    pub fn begin(kit: &Kit, lesson: &Lesson) -> Result<Attempt> {
        let parent = kit.work_folder.join(
            lesson
                .attempts
                .as_ref()
                .context("this lesson has no notebook")?,
        );
        Attempt::begin_in(&parent, lesson)
    }

    pub fn begin_in(parent: &Path, lesson: &Lesson) -> Result<Attempt> {
        let attempt = Attempt::at(new_numbered_folder(parent, "attempt")?);
        attempt.record(
            json!({"kind": "opened", "lesson": lesson.id, "kit": env!("CARGO_PKG_VERSION")}),
        )?;
        Ok(attempt)
    }

    pub fn at(folder: PathBuf) -> Attempt {
        let name = folder.file_name().unwrap_or_default();
        Attempt {
            name: name.to_string_lossy().into(),
            started: now(),
            folder,
        }
    }

    pub fn record(&self, event: Value) -> Result<()> {
        append(&self.folder.join(EVENTS), event)
    }

    pub fn events(&self) -> Result<Vec<Value>> {
        entries(&self.folder.join(EVENTS))
    }

    /// The handoff that this run last chose, if it chose one.
    pub fn started_from(&self) -> Option<Provenance> {
        let events = self.events().ok()?;
        let chosen = events
            .iter()
            .rfind(|event| event["kind"] == "started-from")?;
        serde_json::from_value(chosen["handoff"].clone()).ok()
    }

    /// The learner's attempt that leaves the least to do, or the later of two such attempts. So a
    /// learner loses nothing by opening a finished notebook again and running one cell.
    pub fn most_complete(
        lesson_folder: &Path,
        left_to_do: impl Fn(&Attempt) -> usize,
    ) -> Option<Attempt> {
        let runs = learners_attempts(lesson_folder).into_iter().rev();
        runs.map(|(folder, _)| Attempt::at(folder))
            .min_by_key(left_to_do)
    }

    /// The folder that holds all of the lesson's attempts.
    pub fn lesson_folder(&self) -> &Path {
        self.folder.parent().unwrap_or(&self.folder)
    }

    /// The learner's own attempts before this one, oldest first, each with its events.
    pub fn earlier(&self) -> Vec<(PathBuf, Vec<Value>)> {
        let own_number = number_of(&self.folder, "attempt");
        let mut attempts = learners_attempts(self.lesson_folder());
        attempts.retain(|(folder, events)| {
            number_of(folder, "attempt") < own_number && !events.is_empty()
        });
        attempts
    }

    /// Saves `STEM.EXTENSION`, or `STEM-2.EXTENSION` and so on if that exists. If the last of these
    /// has the same contents, nothing is written.
    pub fn save(&self, stem: &str, extension: &str, contents: &[u8]) -> Result<PathBuf> {
        let name = match newest_version(&self.folder, stem, extension) {
            Some((_, last)) if fs::read(&last).is_ok_and(|old| old == contents) => return Ok(last),
            Some((number, _)) => format!("{stem}-{}.{extension}", number + 1),
            None => format!("{stem}.{extension}"),
        };
        let path = self.folder.join(name);
        fs::create_dir_all(&self.folder)
            .and_then(|()| fs::File::create_new(&path)?.write_all(contents))
            .with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }
}

/// The learner's attempts with their events, oldest first. Runs of the worked notebook are left
/// out, and a log that cannot be read counts as empty.
pub fn learners_attempts(lesson_folder: &Path) -> Vec<(PathBuf, Vec<Value>)> {
    let with_events = |(_, folder): (u64, PathBuf)| {
        let events = entries(&folder.join(EVENTS)).unwrap_or_default();
        (!is_worked_example(&events)).then_some((folder, events))
    };
    let attempts = numbered(lesson_folder, "attempt").into_iter();
    attempts.filter_map(with_events).collect()
}

/// The last file that [`Attempt::save`] made under this name, with its number.
pub fn newest_version(folder: &Path, stem: &str, extension: &str) -> Option<(u64, PathBuf)> {
    let version = |path: PathBuf| {
        let bare = path.with_extension("");
        let first = bare.ends_with(stem).then_some(1);
        let number = first.or_else(|| number_of(&bare, stem))?;
        (path.extension()? == extension).then_some((number, path))
    };
    listing(folder).into_iter().filter_map(version).max()
}

/// The paths in a folder, in order of name. It is empty if the folder cannot be read.
pub fn listing(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn is_worked_example(events: &[Value]) -> bool {
    events.iter().any(|event| event["kind"] == "worked-example")
}

/// Creates `STEM-001`, or the one after the highest that is there.
pub fn new_numbered_folder(parent: &Path, stem: &str) -> Result<PathBuf> {
    let cannot = || format!("cannot write to {}", parent.display());
    fs::create_dir_all(parent).with_context(cannot)?;
    let mut number = numbered(parent, stem)
        .last()
        .map_or(0, |(number, _)| *number);
    loop {
        number += 1;
        let folder = parent.join(format!("{stem}-{number:03}"));
        match fs::create_dir(&folder) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            created => return created.map(|()| folder).with_context(cannot),
        }
    }
}

fn numbered(parent: &Path, stem: &str) -> Vec<(u64, PathBuf)> {
    let paths = listing(parent).into_iter();
    let mut found: Vec<_> = paths
        .filter_map(|path| Some((number_of(&path, stem)?, path)))
        .collect();
    found.sort();
    found
}

/// Reads the number in a name such as `attempt-007`.
fn number_of(path: &Path, stem: &str) -> Option<u64> {
    let name = path.file_name()?.to_str()?;
    name.strip_prefix(stem)?.strip_prefix('-')?.parse().ok()
}
