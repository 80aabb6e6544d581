//! Estimates each stage's length from when its closing note was first written.

use grader::course::Lesson;
use serde_json::Value;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A shorter time comes from running all the cells when the notes were typed already. A longer one
/// includes a break.
const BELIEVABLE_MINUTES: RangeInclusive<f64> = 1.0..=120.0;

pub fn of_stages(lesson: &Lesson, history: &[Value]) -> BTreeMap<String, f64> {
    let time = |event: &Value| humantime::parse_rfc3339(event["time"].as_str()?).ok();
    let mut began = history
        .iter()
        .find(|event| event["kind"] == "opened")
        .and_then(time);
    let mut minutes = BTreeMap::new();
    for stage in &lesson.stages {
        let closes = |event: &&Value| {
            event["kind"] == "note"
                && stage
                    .notes
                    .last()
                    .is_some_and(|note| event["name"] == note.name)
        };
        let ended = history.iter().find(closes).and_then(time);
        let length = began
            .zip(ended)
            .and_then(|(began, ended)| ended.duration_since(began).ok());
        let length = length.map(|length| length.as_secs_f64() / 60.0);
        if let Some(length) = length.filter(|length| BELIEVABLE_MINUTES.contains(length)) {
            minutes.insert(stage.name.clone(), length);
        }
        began = ended;
    }
    minutes
}
