//! The calls that keep a learner's records: their notes, their handoff, and the ZIP that they hand
//! in.
//!
//! A *handoff* is a file with the functions that the learner wrote in one unit, for a later unit to
//! run.

use super::Lab;
use super::panel::{Panel, Piece, Tone, sentence};
use crate::ipc::companion::{Finished, HandedIn, Request, Score, Start};
use serde_json::json;

impl Lab {
    /// Saves what the learner wrote under `name`. Earlier wordings are kept too.
    pub fn note(&self, name: &str, writing: &str) -> Panel {
        let request = Request::Note {
            name: name.into(),
            text: writing.into(),
        };
        self.show(request, |unanswered: Option<String>| match unanswered {
            Some(question) => Panel::default().verdict(
                Tone::Waiting,
                &format!(
                    "Not written yet. {question} Type between the quotes, and run the cell again."
                ),
            ),
            None => Panel::default().aside(&format!(
                "Your note `{name}` is saved, for a person to read."
            )),
        })
    }

    /// Marks this run as one of the worked notebook, so that it never counts as a learner's work.
    pub fn mark_as_worked_example(&self) {
        self.companion.record(json!({"kind": "worked-example"}));
    }

    /// Chooses the handoff whose functions the client runs. Pass the path of the learner's own, or
    /// `None` for the kit's reference.
    pub fn start_from(&self, handoff: Option<&str>) -> Panel {
        self.show(Request::StartFrom(handoff.map(String::from)), handoff_panel)
    }

    /// Writes the submission record and any handoff, and says what is left to do.
    pub fn finish(&self) -> Panel {
        self.show(Request::Finish, |finished: Finished| {
            let mut facts = finished.facts;
            facts.push(("record".into(), finished.record));
            facts.extend(finished.handoff.map(|path| ("handoff".into(), path)));
            let rows = facts
                .iter()
                .map(|(name, value)| vec![Piece::prose(name), Piece::code(value)]);
            let mut panel = status(Panel::default(), &finished.unfinished);
            for warning in &finished.warnings {
                panel = panel.verdict(Tone::Bad, warning);
            }
            panel.table(&["on record", ""], rows.collect())
        })
    }

    /// Packs the saved notebook into a ZIP, with the evidence of the learner's most complete
    /// attempt, and shows the results of the code in it.
    pub fn hand_in(&self) -> Panel {
        self.show(Request::HandIn, |packed: HandedIn| {
            let mut panel = Panel::titled("What is in the ZIP");
            if let Some((notebook, seconds)) = packed.notebook {
                let age = how_long_ago(seconds);
                panel = panel.say(&format!(
                    "`{notebook}` as it was saved {age}, and the evidence."
                ));
            }
            if let Some(attempt) = &packed.earlier_run {
                panel = panel.say(&format!(
                    "The evidence is from `{attempt}`, in which you ran more of the lesson than in this run."
                ));
            }
            if !packed.scores.is_empty() {
                let rows = packed.scores.iter().map(score_row).collect();
                panel = panel.table(&["", "function", "visible checks"], rows);
            }
            for note in &packed.notes {
                panel = panel.verdict(Tone::Waiting, &sentence(note));
            }
            for warning in &packed.warnings {
                panel = panel.verdict(Tone::Bad, warning);
            }
            if packed.warnings.is_empty() || !packed.unfinished.is_empty() {
                panel = status(panel, &packed.unfinished);
            }
            if packed.better.is_some() {
                panel = panel.say(&format!(
                    "Your earlier ZIP still counts. To hand in this work all the same, use `{}`.",
                    packed.zip
                ));
            }
            let (zip, link) = packed.better.unwrap_or((packed.zip, packed.link));
            let instruction = Piece::prose(&format!("Hand in `{zip}`."));
            panel = panel.block("font-weight:bold", instruction);
            if let Some(link) = link {
                panel = panel.download(&link);
            }
            match packed.moved_to {
                Some(folder) => panel.aside(&format!(
                    "Only this ZIP counts. Older ones are kept in `{folder}`."
                )),
                None => panel,
            }
        })
    }
}

fn handoff_panel(start: Start) -> Panel {
    match start {
        Start::Reference => Panel::titled("Handoff: `SUPPLIED_REFERENCE`").say(
            "The client uses the kit's own functions from the last unit. \
             They earn you no credit for it.",
        ),
        Start::Selected {
            path,
            score: (passed, total),
            is_worked_example,
            newer_in,
        } => {
            let summary = format!(
                "The client runs the functions in `{path}`. They pass {passed} of {total} checks."
            );
            let mut panel = Panel::titled("Handoff: `LEARNER_SELECTED`")
                .verdict(Tone::passing(passed == total), &summary);
            if let Some(folder) = newer_in {
                let advice =
                    format!("Your newest handoff has other code. `Some(\"{folder}\")` selects it.");
                panel = panel.verdict(Tone::Waiting, &advice);
            }
            if is_worked_example {
                panel = panel
                    .aside("That handoff came from the worked notebook, and the record says so.");
            }
            panel
        }
        Start::Invalid { path, reason } => Panel::titled("Handoff: `INVALID_SELECTION`")
            .verdict(Tone::Bad, &format!("`{path}` can't be used: {reason}."))
            .say(
                "No client will connect until you mend the path, \
                 or choose the reference with `None`.",
            ),
    }
}

fn score_row((name, (passed, total), error): &(String, Score, Option<String>)) -> Vec<Piece> {
    let mut summary = Piece::prose(&format!("{passed}/{total} passed"));
    if let Some(error) = error {
        summary = summary.above(Piece::prose(&sentence(error)));
    }
    vec![
        Piece::mark(Tone::passing(passed == total)),
        Piece::code(name),
        summary,
    ]
}

fn how_long_ago(seconds: u64) -> String {
    match seconds {
        0..10 => "just now".into(),
        10..120 => format!("{seconds} seconds ago"),
        120..7_200 => format!("{} minutes ago", seconds / 60),
        _ => format!("{} hours ago", seconds / 3_600),
    }
}

fn status(panel: Panel, unfinished: &[String]) -> Panel {
    let mut panel = if unfinished.is_empty() {
        panel.verdict(
            Tone::Good,
            "The checks pass and your notes are written. A person still has to read them.",
        )
    } else {
        panel.verdict(Tone::Waiting, "This work is unfinished.")
    };
    for task in unfinished {
        panel = panel.block("margin-left:2em", Piece::prose(task).wrapped());
    }
    panel
}
