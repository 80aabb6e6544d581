//! The grade table, and the help beside it.

use super::panel::{Panel, Piece, Tone};
use super::{Lab, list, sentence, text};
use crate::prelude::{Value, json};

impl Lab {
    /// Runs the visible checks on the last version of `exercise` that the kernel accepted.
    pub fn grade(&self, exercise: &str) -> Panel {
        self.show(json!({"ask": "grade", "exercise": exercise}), |grade| {
            let (passed, total, error) = (&grade["passed"], &grade["total"], &grade["error"]);
            let mut panel = Panel::titled(&format!("`{exercise}`: {passed}/{total} passed"));
            if !error.is_null() {
                panel = panel.verdict(Tone::Bad, &sentence(text(&error["message"])));
                return match text(&error["compiler"]) {
                    "" => panel.aside("If its cell shows an error, mend that and run it again."),
                    compiler => panel.listing(compiler),
                };
            }
            let rows = list(&grade["checks"])
                .iter()
                .map(|check| row(exercise, check));
            panel.table(&["", "check", "what happened"], rows.collect()).aside("This is the last version that the kernel accepted. If its cell shows an error, it is an older one.")
        })
    }

    /// Opens hint 1, 2 or 3, and records that. Level 0 opens nothing.
    pub fn hint(&self, exercise: &str, level: usize) -> Panel {
        self.show(json!({"ask": "hint", "exercise": exercise, "level": level}), |hint| {
            let levels = &hint["levels"];
            let Some(advice) = hint["text"].as_str() else {
                return Panel::default().aside(&format!("Stuck? Change the 0 to 1 and run this cell. There are {levels} hints."));
            };
            let panel = Panel::titled(&format!("Hint {level} of {levels} for `{exercise}`")).say(advice);
            match *levels == level {
                true => panel.aside(&format!("Still stuck? `lab.reveal(\"{exercise}\")` shows an answer, and is recorded.")),
                false => panel,
            }
        })
    }

    /// Shows the reference answer, and records that. It doesn't replace the learner's function.
    pub fn reveal(&self, exercise: &str) -> Panel {
        self.show(json!({"ask": "reveal", "exercise": exercise}), |answer| {
            Panel::titled(&format!("One answer for `{exercise}`"))
                .listing(text(answer))
                .aside("Your record now says that you saw this. Your own cell is unchanged.")
        })
    }
}

fn row(exercise: &str, check: &Value) -> Vec<Piece> {
    let (tone, mut story) = match text(&check["status"]) {
        "passed" => (Tone::Good, Piece::prose("passed")),
        "not_written" => (Tone::Waiting, Piece::prose(text(&check["message"]))),
        _ => (Tone::Bad, Piece::prose(text(&check["message"]))),
    };
    let example = &check["example"];
    let details = [
        ("line:    ", &check["place"]["code"]),
        ("call:    ", &example["call"]),
        ("expected:", &example["expected"]),
        ("returned:", &example["returned"]),
        ("differs: ", &example["difference"]),
        ("printed: ", &check["printed"]),
    ];
    for (label, detail) in details {
        if tone != Tone::Waiting && !text(detail).is_empty() {
            story = story.above(Piece::code(&format!("{label} {}", text(detail).trim_end())));
        }
    }
    let name = text(&check["name"])
        .trim_start_matches(exercise)
        .trim_start_matches(": ");
    vec![Piece::mark(tone), Piece::prose(name), story]
}
