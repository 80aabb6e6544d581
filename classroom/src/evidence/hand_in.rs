//! Reads the record, events and server logs that come with a notebook in a hand-in ZIP.

use super::{Call, Claim, Evidence, MAX_LISTED, ServerLog, minutes, truncate, visible_score};
use crate::intake::{Bundle, File};
use anyhow::{Context, Result, ensure};
use grader::course::Lesson;
use grader::records::attempt::EVENTS;
use grader::records::hand_in::{FORMAT, MANIFEST, Manifest};
use grader::records::handoff::Origin;
use grader::records::parse_log;
use grader::records::submission::Record;
use grader::source::decode;
use grader::text::{one_line, require_version};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub struct HandIn<'a> {
    bundle: &'a Bundle,
    /// The start of the path of each of its files.
    folder: &'a str,
    upload: u64,
}

impl<'a> HandIn<'a> {
    /// The hand-in that `notebook` came in, zipped or unpacked.
    pub fn around(notebook: &'a File, bundle: &'a Bundle) -> Option<HandIn<'a>> {
        let folder = &notebook.path[..notebook.path.rfind('/').map_or(0, |slash| slash + 1)];
        bundle.file(&format!("{folder}{MANIFEST}"), notebook.upload)?;
        Some(HandIn {
            bundle,
            folder,
            upload: notebook.upload,
        })
    }

    /// The hand-in that a program's file came in. The file may be in a folder below its top.
    pub fn above(file: &'a File, bundle: &'a Bundle) -> Option<HandIn<'a>> {
        let ends = file.path.rmatch_indices('/').map(|(slash, _)| slash + 1);
        let mut folders = ends.chain([0]).map(|end| &file.path[..end]);
        let has_manifest = |folder: &&str| {
            bundle
                .file(&format!("{folder}{MANIFEST}"), file.upload)
                .is_some()
        };
        Some(HandIn {
            bundle,
            folder: folders.find(has_manifest)?,
            upload: file.upload,
        })
    }

    /// The id of the lesson that it was packed for.
    pub fn lesson(&self) -> Option<String> {
        Some(self.json::<Manifest>(MANIFEST, FORMAT).ok()?.lesson)
    }

    /// The time of its last event, which is about when it was packed.
    pub fn last_event(&self) -> Option<String> {
        let events = self.events("").ok()?;
        events
            .iter()
            .filter_map(|event| event["time"].as_str())
            .max()
            .map(String::from)
    }

    /// Its files whose paths have this start and end. They are in order of name, which for attempts
    /// and logs is also the order in time.
    fn files(&self, start: &str, end: &str) -> Vec<&'a File> {
        let start = format!("{}{start}", self.folder);
        let wanted = |file: &&File| {
            file.upload == self.upload && file.path.starts_with(&start) && file.path.ends_with(end)
        };
        self.bundle.files.iter().filter(wanted).collect()
    }

    /// The events of one attempt, or of them all if `attempt` is empty.
    fn events(&self, attempt: &str) -> Result<Vec<Value>> {
        let logs = self.files(attempt, EVENTS).into_iter();
        let logs = logs.map(|log| parse_log(EVENTS, &String::from_utf8_lossy(&log.bytes)));
        Ok(logs.collect::<Result<Vec<_>>>()?.concat())
    }

    fn json<T: DeserializeOwned>(&self, path: &str, format: &str) -> Result<T> {
        let shown = one_line(path, 80);
        let file = self
            .bundle
            .file(&format!("{}{path}", self.folder), self.upload);
        let text = decode(&file.with_context(|| format!("{shown} is missing"))?.bytes)?;
        let found: Value = serde_json::from_str(&text)
            .ok()
            .with_context(|| format!("{shown} is not JSON"))?;
        ensure!(
            found["format"] == format,
            "{shown} is not one of the kit's files"
        );
        require_version(&shown, found["version"].as_u64().unwrap_or(0), 1)?;
        serde_json::from_value(found)
            .ok()
            .with_context(|| format!("{shown} is damaged"))
    }

    /// Adds what the hand-in shows to `evidence`. After an error, `evidence` is unchanged.
    pub(super) fn read(&self, lesson: &Lesson, evidence: &mut Evidence) -> Result<()> {
        let manifest: Manifest = self.json(MANIFEST, FORMAT)?;
        let mut record: Record =
            self.json(&manifest.submission, grader::records::submission::FORMAT)?;
        ensure!(
            record.lesson == lesson.id,
            "it is the record of another lesson"
        );
        let attempt = format!("{}/", manifest.attempt);
        let history = self.events("")?;
        let events = self.events(&attempt)?;

        evidence.worked_example |= record.origin == Origin::WorkedExample;
        let claims = lesson.exercises.iter().map(|exercise| Claim {
            source: "the record",
            exercise: exercise.name.clone(),
            score: visible_score(&record.results, &exercise.name),
        });
        // One ZIP serves for a lesson and its stretch task, and has the results of one.
        evidence
            .claims
            .extend(claims.filter(|claim| claim.score.1 > 0));
        for prompt in lesson.prompts() {
            let Some(recorded) = record.notes.iter().find(|note| note.name == prompt.name) else {
                continue;
            };
            let note = evidence.notes.entry(prompt.name.clone()).or_default();
            if note.text.is_empty() {
                note.text = truncate(&recorded.text);
            }
            note.first_text = recorded
                .first_text
                .as_deref()
                .map(truncate)
                .filter(|first| *first != note.text);
        }
        record.help.retain(|name, _| lesson.exercise(name).is_ok());
        evidence.help = (record.help.len() == lesson.exercises.len()).then_some(record.help);
        evidence.started_from = record.started_from;
        if !history.is_empty() {
            evidence.minutes = minutes::of_stages(lesson, &history);
            evidence.predicted_first = predicted_first(lesson, &history);
            let succeeded = |event: &Value| {
                event["outcome"]["text"].is_string() && event["functions_pass"] == true
            };
            evidence.connected = Some(history.iter().any(succeeded));
        }
        let of_kind = |kind: &'static str| {
            last_few(
                events
                    .iter()
                    .filter(move |event| event["kind"] == kind)
                    .collect(),
            )
        };
        evidence.calls = of_kind("call").map(parse_call).collect();
        evidence.trials = of_kind("trial").map(parse_trial).collect();
        evidence.logs = last_few(self.files(&attempt, ".log"))
            .map(|log| self.server_log(log))
            .collect();
        Ok(())
    }

    fn server_log(&self, log: &File) -> ServerLog {
        let lines = |file: &File| -> Vec<Value> {
            let text = String::from_utf8_lossy(&file.bytes);
            text.lines()
                .take(MAX_LISTED)
                .filter_map(|line| serde_json::from_str(line).ok())
                .collect()
        };
        let wire = self
            .bundle
            .file(&format!("{}.wire", log.path), self.upload)
            .map(lines)
            .unwrap_or_default();
        let method = |line: &Value| {
            let message: Value = serde_json::from_str(line["text"].as_str()?).ok()?;
            message
                .get("method")
                .filter(|_| line["direction"] == "in")
                .map(as_line)
        };
        ServerLog {
            name: one_line(log.path.rsplit('/').next().unwrap_or(""), 80),
            received: wire.iter().filter_map(method).collect(),
            tools_run: lines(log)
                .iter()
                .map(|call| as_line(&call["name"]))
                .collect(),
        }
    }
}

fn last_few<T>(all: Vec<T>) -> impl Iterator<Item = T> {
    let surplus = all.len().saturating_sub(MAX_LISTED);
    all.into_iter().skip(surplus)
}

/// Whether the first note was written before any call could have given the answer away.
fn predicted_first(lesson: &Lesson, history: &[Value]) -> Option<bool> {
    let first = &lesson.prompts().next()?.name;
    let written = history
        .iter()
        .position(|event| event["kind"] == "note" && event["name"] == *first)?;
    Some(
        !history[..written]
            .iter()
            .any(|event| event["kind"] == "call"),
    )
}

fn parse_call(event: &Value) -> Call {
    let outcome = &event["outcome"];
    Call {
        mode: as_line(&event["mode"]),
        call: format!(
            "{} {}",
            as_line(&event["tool"]),
            as_line(&event["arguments"])
        ),
        outcome: as_line(outcome.get("text").unwrap_or(&outcome["error"])),
        functions_pass: event["functions_pass"] == true,
    }
}

fn parse_trial(event: &Value) -> (String, String) {
    (
        format!(
            "{} {}",
            as_line(&event["function"]),
            as_line(&event["arguments"])
        ),
        as_line(&event["returned"]),
    )
}

fn as_line(value: &Value) -> String {
    one_line(&value.as_str().map_or(value.to_string(), String::from), 600)
}
