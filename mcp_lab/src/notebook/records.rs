//! The learner's notes, the handoff, and handing in.

use super::panel::{Panel, Piece, Tone};
use super::{Lab, list, sentence, text};
use crate::prelude::{Value, json};

impl Lab {
    /// Saves what the learner wrote under `name`. Earlier wordings are kept too.
    pub fn note(&self, name: &str, writing: &str) -> Panel {
        self.show(
            json!({"ask": "note", "name": name, "text": writing}),
            |note| match text(&note["text"]) {
                "" => Panel::default().verdict(
                    Tone::Waiting,
                    &format!(
                        "Not written yet. {} Type between the quotes, and run the cell again.",
                        text(&note["asks"])
                    ),
                ),
                _ => Panel::default().aside(&format!(
                    "Your note `{name}` is saved, for a person to read."
                )),
            },
        )
    }

    /// Keeps a run of the worked notebook from ever counting as a learner's.
    pub fn mark_as_worked_example(&self) {
        self.companion.record(json!({"kind": "worked-example"}));
    }

    /// Chooses the handoff whose functions the client runs: the learner's own, or the reference.
    pub fn start_from(&self, handoff: Option<&str>) -> Panel {
        self.show(json!({"ask": "start_from", "path": handoff}), |start| {
            let (label, path) = (text(&start["provenance"]), text(&start["path"]));
            let panel = Panel::titled(&format!("Handoff: `{label}`"));
            match label {
                "SUPPLIED_REFERENCE" => panel.say("The client uses the kit's own functions from the last unit. They earn you no credit for it."),
                "LEARNER_SELECTED" => {
                    let (passed, total) = (&start["passed"], &start["total"]);
                    let tone = if passed == total { Tone::Good } else { Tone::Bad };
                    let mut panel = panel.verdict(tone, &format!("The client runs the functions in `{path}`. They pass {passed} of {total} checks."));
                    if let Some(folder) = start["newer_in"].as_str() {
                        panel = panel.verdict(Tone::Waiting, &format!("Your newest handoff has other code. `Some(\"{folder}\")` selects it."));
                    }
                    match start["origin"] == "WORKED_EXAMPLE" {
                        true => panel.aside("That handoff came from the worked notebook, and the record says so."),
                        false => panel,
                    }
                }
                _ => panel
                    .verdict(Tone::Bad, &format!("`{path}` can't be used: {}.", text(&start["reason"])))
                    .say("No client will connect until you mend the path, or choose the reference with `None`."),
            }
        })
    }

    /// Writes the submission record and any handoff, and says what is left to do.
    pub fn finish(&self) -> Panel {
        self.show(json!({"ask": "finish"}), |finish| {
            let record = &finish["record"];
            let panel = status(Panel::default(), record);
            let mut rows = vec![
                ["review", text(&record["status"])],
                ["origin", text(&record["origin"])],
                ["started from", text(&record["started_from"]["provenance"])],
                ["record", text(&finish["path"])],
                ["handoff", text(&finish["handoff"])],
            ];
            let help = help_opened(&record["help"]);
            rows.insert(3, ["help opened", &help]);
            rows.retain(|[_, value]| !value.is_empty());
            let rows = rows
                .iter()
                .map(|[name, value]| vec![Piece::prose(name), Piece::code(value)]);
            panel.table(&["on record", ""], rows.collect())
        })
    }

    /// Packs the saved notebook and this run's evidence into a ZIP, and shows how that ZIP does.
    pub fn hand_in(&self) -> Panel {
        self.show(json!({"ask": "hand_in"}), |packed| {
            let mut panel = Panel::titled("What is in the ZIP");
            if let Some(notebook) = packed["notebook"].as_str() {
                let age = how_long_ago(packed["seconds_since_save"].as_u64().unwrap_or(0));
                panel = panel.say(&format!(
                    "`{notebook}` as it was saved {age}, and the evidence."
                ));
            }
            panel = results(panel, packed);
            let warnings = list(&packed["warnings"]);
            for warning in warnings {
                panel = panel.verdict(Tone::Bad, text(warning));
            }
            if warnings.is_empty() || !list(&packed["record"]["unfinished"]).is_empty() {
                panel = status(panel, &packed["record"]);
            }
            let zip = text(&packed["zip"]);
            panel = panel.block(
                "font-weight:bold",
                Piece::prose(&format!("Hand in `{zip}`.")),
            );
            if let Some(link) = packed["link"].as_str() {
                panel = panel.download(link);
            }
            match packed["moved_to"].as_str() {
                Some(folder) => panel.aside(&format!(
                    "Only this ZIP counts. Older ones are kept in `{folder}`."
                )),
                None => panel,
            }
        })
    }
}

/// The visible checks on the packed notebook, an exercise a row.
fn results(panel: Panel, packed: &Value) -> Panel {
    let report = &packed["record"]["results"];
    let row = |score: &Value| {
        let (name, passed, total) = (&score[0], &score[1][0], &score[1][1]);
        let mut errors = list(&report["errors"]).iter();
        let error = errors.find(|error| list(&error["exercises"]).contains(name));
        let mut story = Piece::prose(&format!("{passed}/{total} passed"));
        if let Some(error) = error {
            story = story.above(Piece::prose(&sentence(text(&error["message"]))));
        }
        let tone = if passed == total {
            Tone::Good
        } else {
            Tone::Bad
        };
        vec![Piece::mark(tone), Piece::code(text(name)), story]
    };
    let mut panel = match list(&report["checks"]).is_empty() {
        true => panel,
        false => panel.table(
            &["", "function", "visible checks"],
            list(&packed["scores"]).iter().map(row).collect(),
        ),
    };
    for note in list(&report["notes"]) {
        panel = panel.verdict(Tone::Waiting, &sentence(text(note)));
    }
    panel
}

fn how_long_ago(seconds: u64) -> String {
    match seconds {
        0..10 => "just now".into(),
        10..120 => format!("{seconds} seconds ago"),
        120..7_200 => format!("{} minutes ago", seconds / 60),
        _ => format!("{} hours ago", seconds / 3_600),
    }
}

fn status(panel: Panel, record: &Value) -> Panel {
    let tasks = list(&record["unfinished"]);
    let mut panel = match tasks.is_empty() {
        true => panel.verdict(
            Tone::Good,
            "The checks pass and your notes are written. A person still has to read them.",
        ),
        false => panel.verdict(Tone::Waiting, "This work is unfinished."),
    };
    for task in tasks {
        panel = panel.block("margin-left:2em", Piece::prose(text(task)));
    }
    panel
}

fn help_opened(help: &Value) -> String {
    let opened =
        help.as_object().into_iter().flatten().filter_map(
            |(name, help)| match &help["highest_hint"] {
                _ if help["revealed"] == true => Some(format!("{name}: the answer")),
                level if *level != 0 => Some(format!("{name}: hint {level}")),
                _ => None,
            },
        );
    let opened: Vec<String> = opened.collect();
    if opened.is_empty() {
        "none".into()
    } else {
        opened.join(", ")
    }
}
