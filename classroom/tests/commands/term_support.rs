//! What the tests of a term's marks share.

use crate::support::*;
use serde_json::json;

/// With `Folder::scheme`, 17:00 in New York is 21:00 UTC.
pub const DUE: &str = "due = 2025-10-03T17:00:00";
pub const TEN_A_DAY: &str = "late.percent_a_day = 10";

pub fn starter_guard() -> String {
    untouched("practical-work/lesson20/guard.rs")
}

/// A hand-in that was packed at `time`, by the student's clock.
pub fn hand_in(code: &str, time: &str) -> Vec<u8> {
    let event = json!({"kind": "handed-in", "time": time}).to_string();
    zipped(&[
        ("hand-in.json", b"{}"),
        ("guard.rs", code.as_bytes()),
        ("attempt-001/events.jsonl", event.as_bytes()),
    ])
}

/// Each row is a participant's number, name, status and time.
pub fn worksheet(rows: &[(u32, &str, &str, &str)]) -> String {
    let mut text = String::from(
        "Identifier,Full name,Status,Grade,Maximum Grade,Last modified (submission),Last modified (grade)\n",
    );
    for (id, name, status, time) in rows {
        text += &format!("Participant {id},{name},\"{status}\",,100.00,\"{time}\",-\n");
    }
    text
}

impl Folder {
    /// Everyone's mark for Lesson 20, in order of name.
    pub fn lesson_marks(&self) -> Vec<String> {
        self.marks().values().map(|row| row["20"].clone()).collect()
    }

    /// The lines of the last `to-do.csv`, each as `student: reason`.
    pub fn to_do(&self) -> Vec<String> {
        let mut reader = csv::Reader::from_path(self.path("marks/to-do.csv")).unwrap();
        let rows = reader.records().map(Result::unwrap);
        rows.map(|row| format!("{}: {}", &row[1], &row[2]))
            .collect()
    }

    /// The list must have just these lines, each with this start.
    #[track_caller]
    pub fn assert_to_do(&self, starts: &[&str]) {
        let lines = self.to_do();
        let is_listed = |start: &&str| lines.iter().any(|line| line.starts_with(start));
        assert!(
            lines.len() == starts.len() && starts.iter().all(is_listed),
            "{lines:#?}"
        );
    }
}
