//! The functions that one unit passes to the next, with the record of where they came from.

use super::attempt::{learners_attempts, newest_version};
use super::progress::Help;
use crate::compile::needed_items;
use crate::course::Lesson;
use crate::source::decode;
use crate::text::{checksum, require_version};
use crate::{LessonReport, Submission};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const FORMAT: &str = "mcp-lab-handoff";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Origin {
    Learner,
    WorkedExample,
}

#[derive(Serialize, Deserialize)]
pub struct Handoff {
    pub format: String,
    pub version: u64,
    pub lesson: String,
    pub origin: Origin,
    pub attempt: String,
    pub started: String,
    pub help: BTreeMap<String, Help>,
    pub source: String,
    /// The checksum of `source`. It catches an accidental edit, and is no proof of authorship.
    pub checksum: String,
}

/// What a unit that builds on another started from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "provenance", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Provenance {
    SuppliedReference,
    LearnerSelected {
        path: String,
        origin: Origin,
        checksum: String,
        help: BTreeMap<String, Help>,
        passed: usize,
        total: usize,
    },
    /// The learner selected a handoff that cannot be used. No other functions run in its place.
    InvalidSelection {
        path: String,
        reason: String,
    },
}

/// The code that a lesson hands off. It is `None` if the lesson hands off nothing, or if some of
/// that code does not compile. Such a handoff could not be selected, and would only hide an earlier
/// one that can.
pub fn source(lesson: &Lesson, submission: &Submission, report: &LessonReport) -> Option<String> {
    let names: Vec<_> = lesson.hands_off.iter().map(String::as_str).collect();
    let mut broken = report.errors.iter().flat_map(|error| &error.exercises);
    if names.is_empty() || broken.any(|name| lesson.hands_off.contains(name)) {
        return None;
    }
    let items = needed_items(submission, &names).into_iter();
    Some(items.map(|item| format!("{}\n", item.code)).collect())
}

/// The last handoff in an attempt's folder, or the learner's last in a lesson's folder.
pub fn newest_in(folder: &Path) -> Option<PathBuf> {
    let own = |folder: &Path| Some(newest_version(folder, "handoff", "json")?.1);
    let attempts = || learners_attempts(folder).into_iter().rev();
    own(folder).or_else(|| attempts().find_map(|(attempt, _)| own(&attempt)))
}

impl Handoff {
    pub fn read(file: &Path, lesson: &str) -> Result<Handoff> {
        let text = decode(&std::fs::read(file).context("it cannot be opened")?)?;
        let found: Value = serde_json::from_str(&text).context("it is not a handoff")?;
        ensure!(
            found["format"] == FORMAT,
            "it is not a handoff. Choose a handoff.json"
        );
        require_version("it", found["version"].as_u64().unwrap_or(0), 1)?;
        let handoff: Handoff = serde_json::from_value(found).context("it is damaged")?;
        ensure!(
            handoff.lesson == lesson,
            "it is from lesson `{}`, not `{lesson}`",
            handoff.lesson
        );
        ensure!(
            handoff.checksum == checksum(&handoff.source),
            "its code has changed since it was written. Run `lab.finish()` in its notebook again"
        );
        Ok(handoff)
    }
}
