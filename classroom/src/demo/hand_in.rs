//! Packs a hand-in ZIP for a made-up learner. The results in it are real; the events and logs are not.

use super::learner::Learner;
use super::packing::zipped;
use anyhow::Result;
use grader::records::hand_in::{self, Manifest};
use grader::records::handoff::Origin;
use grader::records::handoff::Provenance;
use grader::records::progress::Help;
use grader::records::submission::{self, Note, Record};
use grader::{Exam, Grader, Submission};
use serde_json::{Value, json};
use std::time::{Duration, UNIX_EPOCH};

const ATTEMPT: &str = "attempt-001";
const LOG: &str = "server-01-notify.log";

pub fn pack(grader: &Grader, exam: &Exam, learner: &Learner) -> Result<Vec<u8>> {
    let lesson = exam.lesson;
    let name = lesson.work.rsplit('/').next().unwrap_or_default();
    let results = grader.grade(exam, &Submission::from_bytes(name, learner.work.as_bytes()))?;
    let mut random = fastrand::Rng::with_seed(learner.seat as u64 + 1_000);
    let (passed, total) = results.score(&lesson.exercises[0].name);
    let call = json!({
        "kind": "call", "log": LOG, "mode": "notify", "tool": "word_count", "functions_pass": passed == total,
        "arguments": {"text": "vanilla stock needs review"}, "outcome": {"text": "4"},
    });

    let mut time = UNIX_EPOCH + Duration::from_secs(1_000_000_000);
    let mut events = String::new();
    let mut add_event = |minutes: f64, mut event: Value| {
        time += Duration::from_secs_f64(minutes * 60.0);
        event["version"] = json!(1);
        event["time"] = json!(humantime::format_rfc3339_seconds(time).to_string());
        events += &format!("{event}\n");
    };
    add_event(0.0, json!({"kind": "opened", "lesson": lesson.id}));
    for (index, stage) in lesson.stages.iter().enumerate() {
        if index == lesson.stages.len() / 2 {
            add_event(0.0, call.clone());
        }
        let minutes = f64::from(stage.minutes) * (0.6 + random.f64()) / stage.notes.len() as f64;
        for note in &stage.notes {
            add_event(
                minutes,
                json!({"kind": "note", "name": note.name, "text": learner.notes.get(&note.name)}),
            );
        }
    }
    let notes = lesson.prompts().map(|prompt| Note {
        name: prompt.name.clone(),
        asks: prompt.asks.clone(),
        text: learner.notes.get(&prompt.name).cloned().unwrap_or_default(),
        first_text: None,
        first_written: None,
    });
    let help = lesson.exercises.iter().map(|exercise| {
        let level = (random.f64().powi(2) * 5.0) as usize;
        (
            exercise.name.clone(),
            Help {
                highest_hint: level.min(3),
                revealed: level > 3,
                counterexample: false,
            },
        )
    });
    let record = Record {
        format: submission::FORMAT.into(),
        version: 1,
        status: "HUMAN_REVIEW_REQUIRED".into(),
        lesson: lesson.id.clone(),
        attempt: ATTEMPT.into(),
        origin: Origin::Learner,
        unfinished: Vec::new(),
        results,
        notes: notes.collect(),
        help: help.collect(),
        started_from: lesson
            .builds_on
            .as_ref()
            .map(|_| Provenance::SuppliedReference),
    };
    let manifest = Manifest {
        format: hand_in::FORMAT.into(),
        version: 1,
        lesson: lesson.id.clone(),
        notebook: name.into(),
        attempt: ATTEMPT.into(),
        submission: format!("{ATTEMPT}/submission.json"),
    };
    let received = |method| {
        format!(
            "{}\n",
            json!({"version": 1, "direction": "in", "text": json!({"method": method}).to_string()})
        )
    };
    let wire = [
        "initialize",
        "notifications/initialized",
        "tools/list",
        "tools/call",
    ]
    .map(received)
    .concat();
    let log = json!({"id": 3, "name": "word_count", "arguments": call["arguments"]});
    zipped(&[
        (
            hand_in::MANIFEST,
            serde_json::to_string(&manifest)?.as_bytes(),
        ),
        (name, learner.work.as_bytes()),
        (
            &manifest.submission,
            serde_json::to_string(&record)?.as_bytes(),
        ),
        (&format!("{ATTEMPT}/events.jsonl"), events.as_bytes()),
        (&format!("{ATTEMPT}/{LOG}"), format!("{log}\n").as_bytes()),
        (&format!("{ATTEMPT}/{LOG}.wire"), wire.as_bytes()),
    ])
}
