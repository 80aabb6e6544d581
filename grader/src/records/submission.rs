//! The record of a run: what the learner did and wrote, for a person to judge.

use super::attempt::{Attempt, is_worked_example};
use super::handoff::{Origin, Provenance};
use super::notes;
use super::progress::{self, Help};
use crate::course::{Lesson, Stage};
use crate::{Kit, LessonReport};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

pub const FORMAT: &str = "mcp-lab-submission";

#[derive(Serialize, Deserialize)]
pub struct Record {
    pub format: String,
    pub version: u64,
    /// Always `HUMAN_REVIEW_REQUIRED`: no check can judge an explanation.
    pub status: String,
    pub lesson: String,
    pub attempt: String,
    pub origin: Origin,
    /// What is left to do, a sentence each.
    pub unfinished: Vec<String>,
    pub results: LessonReport,
    pub notes: Vec<Note>,
    pub help: BTreeMap<String, Help>,
    pub started_from: Option<Provenance>,
}

#[derive(Serialize, Deserialize)]
pub struct Note {
    pub name: String,
    pub asks: String,
    pub text: String,
    /// The first wording in any attempt, which shows whether a prediction came first.
    pub first_text: Option<String>,
    pub first_written: Option<String>,
}

impl Record {
    /// Makes the record of an attempt. A note in `saved_notes` takes the place of the one that ran.
    /// A log that cannot be read counts as empty, so that nothing here can stop a hand-in.
    pub fn of(
        kit: &Kit,
        lesson: &Lesson,
        attempt: &Attempt,
        results: &LessonReport,
        started_from: Option<Provenance>,
        saved_notes: &BTreeMap<String, String>,
    ) -> Record {
        let events = attempt.events().unwrap_or_default();
        let mut texts = notes::in_events(&events);
        texts.extend(saved_notes.clone());
        let origin = if is_worked_example(&events) {
            Origin::WorkedExample
        } else {
            Origin::Learner
        };
        let earlier = if origin == Origin::Learner {
            attempt.earlier()
        } else {
            Vec::new()
        };
        let history: Vec<&Value> = earlier
            .iter()
            .flat_map(|(_, events)| events)
            .chain(&events)
            .collect();
        let notes = lesson.prompts().map(|prompt| {
            let is_this = |event: &&Value| event["kind"] == "note" && event["name"] == prompt.name;
            let field = |event: Option<&Value>, key: &str| event?[key].as_str().map(String::from);
            let first = history.iter().copied().find(is_this);
            Note {
                name: prompt.name.clone(),
                asks: prompt.asks.clone(),
                text: texts.get(&prompt.name).cloned().unwrap_or_default(),
                first_text: field(first, "text"),
                first_written: field(first, "time"),
            }
        });
        let mut record = Record {
            format: FORMAT.into(),
            version: 1,
            status: "HUMAN_REVIEW_REQUIRED".into(),
            lesson: lesson.id.clone(),
            attempt: attempt.name.clone(),
            origin,
            unfinished: Vec::new(),
            results: results.clone(),
            notes: notes.collect(),
            help: progress::help(kit, lesson).unwrap_or_default(),
            started_from,
        };
        record.unfinished = record.left_to_do(lesson, &events);
        record
    }

    fn left_to_do(&self, lesson: &Lesson, events: &[Value]) -> Vec<String> {
        let mut left = Vec::new();
        if self.results.checks.is_empty() {
            left.push("No check was run.".into());
        }
        for exercise in &lesson.exercises {
            let (passed, total) = self.results.score(&exercise.name);
            if passed < total {
                left.push(format!(
                    "`{}` passes {passed} of its {total} checks.",
                    exercise.name
                ));
            }
        }
        if let Some(Provenance::InvalidSelection { path, .. }) = &self.started_from {
            left.push(format!(
                "The handoff that you selected, `{path}`, can't be used."
            ));
        }
        let is_evidence = |event: &Value| {
            event["kind"] == "call"
                && event["outcome"]["text"].is_string()
                && event["functions_pass"] == true
        };
        if lesson.connects && !events.iter().any(is_evidence) {
            left.push("No call has succeeded with functions that pass their checks. Run the connection cells again once they do.".into());
        }
        let empty = self.notes.iter().filter(|note| note.text.is_empty());
        let empty: Vec<String> = empty.map(|note| format!("`{}`", note.name)).collect();
        if !empty.is_empty() {
            left.push(format!("Notes to write: {}.", empty.join(", ")));
        }
        for (stage, number) in lesson.stages.iter().zip(1..) {
            let skipped = self.skipped_in(stage, events);
            if !skipped.is_empty() {
                left.push(format!(
                    "Stage {number}, {}, has cells still to run: {}.",
                    stage.name,
                    skipped.join("; ")
                ));
            }
        }
        left
    }

    /// The calls and notes that a stage asks for, and that did not run in this attempt.
    fn skipped_in(&self, stage: &Stage, events: &[Value]) -> Vec<String> {
        let mut skipped = Vec::new();
        for call in &stage.runs {
            let is_this = |event: &&Value| event["kind"] == "ran" && event["call"] == *call;
            let runs: Vec<_> = events.iter().filter(is_this).collect();
            if runs.is_empty() {
                skipped.push(format!("`{call}`"));
            } else if runs.iter().all(|run| run["functions_pass"] != true) {
                let functions = stage.with.join("` and `");
                skipped.push(format!("`{call}` again, with `{functions}` passing"));
            }
        }
        let ran = notes::in_events(events);
        for Note { name, text, .. } in &self.notes {
            let is_here = stage.notes.iter().any(|prompt| prompt.name == *name);
            if is_here && !text.is_empty() && !ran.contains_key(name) {
                skipped.push(format!("the note `{name}`"));
            }
        }
        skipped
    }
}
