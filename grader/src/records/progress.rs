//! Which hints and answers a learner has opened. One log serves every attempt, so that
//! restarting the kernel forgets nothing.

use super::{append, entries};
use crate::Kit;
use crate::course::{Exercise, Lesson};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Help {
    /// 0 if none was opened.
    pub highest_hint: usize,
    pub revealed: bool,
    /// Whether an input was shown on which the function differs from the reference.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub counterexample: bool,
}

fn log(kit: &Kit) -> PathBuf {
    kit.work_folder.join("practical-work/progress.jsonl")
}

/// The help that was opened for each of a lesson's exercises.
pub fn help(kit: &Kit, lesson: &Lesson) -> Result<BTreeMap<String, Help>> {
    let mut help: BTreeMap<_, _> = lesson
        .exercises
        .iter()
        .map(|e| (e.name.clone(), Help::default()))
        .collect();
    for entry in entries(&log(kit))? {
        if let Some(help) = entry["exercise"]
            .as_str()
            .and_then(|name| help.get_mut(name))
        {
            help.highest_hint = help
                .highest_hint
                .max(entry["level"].as_u64().unwrap_or(0) as usize);
            help.revealed |= entry["kind"] == "reveal";
            help.counterexample |= entry["kind"] == "counterexample";
        }
    }
    Ok(help)
}

pub fn open_hint<'a>(
    kit: &Kit,
    lesson: &Lesson,
    exercise: &'a Exercise,
    level: usize,
) -> Result<&'a str> {
    let most = exercise.hints.len();
    ensure!(
        (1..=most).contains(&level),
        "`{}` has hints 1 to {most}. Choose one of those",
        exercise.name
    );
    append(
        &log(kit),
        json!({"kind": "hint", "lesson": lesson.id, "exercise": exercise.name, "level": level}),
    )?;
    Ok(&exercise.hints[level - 1])
}

pub fn show_counterexample(kit: &Kit, lesson: &Lesson, exercise: &Exercise) -> Result<()> {
    let entry = json!({"kind": "counterexample", "lesson": lesson.id, "exercise": exercise.name});
    append(&log(kit), entry)
}

pub fn reveal(kit: &Kit, lesson: &Lesson, exercise: &Exercise) -> Result<String> {
    let marked = std::fs::read_to_string(kit.facilitator_file(&exercise.solution)?)?;
    let answer = crate::solution::SolutionSource::parse(&marked)
        .context("the solution's markers are broken")?
        .worked;
    append(
        &log(kit),
        json!({"kind": "reveal", "lesson": lesson.id, "exercise": exercise.name}),
    )?;
    Ok(answer)
}
