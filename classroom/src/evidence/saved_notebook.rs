//! Reads the notes in a notebook or an editor file, and the claims in a notebook's saved outputs.

use super::{Claim, Evidence, MAX_LISTED, Note, truncate};
use grader::course::Lesson;
use grader::records::notes::written_in;
use grader::source::notebook::{self, Notebook, SavedCell};
use grader::text::one_line;

pub fn read(bytes: &[u8], lesson: &Lesson, evidence: &mut Evidence) {
    let mut notes = written_in(bytes).unwrap_or_default();
    notes.retain(|name, _| lesson.prompts().any(|prompt| prompt.name == *name));
    for (name, text) in notes {
        let note = Note {
            text: truncate(&text),
            first_text: None,
        };
        evidence.notes.insert(name, note);
    }
    let Ok(notebook) = notebook::parse(bytes) else {
        return;
    };
    evidence.worked_example |= is_worked_example(&notebook);
    for shown in code_cells(&notebook).flat_map(|cell| &cell.outputs) {
        read_output(shown.trim(), lesson, evidence);
    }
}

pub fn is_worked_example(notebook: &Notebook) -> bool {
    code_cells(notebook).any(|cell| cell.source.contains(".mark_as_worked_example("))
}

fn code_cells(notebook: &Notebook) -> impl Iterator<Item = &SavedCell> {
    let cells = notebook.cells.iter();
    cells.filter(|cell| cell.cell_type == "code")
}

fn read_output(shown: &str, lesson: &Lesson, evidence: &mut Evidence) {
    let title = shown.lines().next().unwrap_or("").replace('`', "");
    if let Some(claim) =
        parse_claim(&title).filter(|claim| lesson.exercise(&claim.exercise).is_ok())
    {
        evidence
            .claims
            .retain(|earlier| earlier.exercise != claim.exercise);
        evidence.claims.push(claim);
    } else if let Some(provenance) = title.strip_prefix("Handoff: ") {
        evidence.saved_handoff = Some(one_line(provenance, 40));
    } else if title.starts_with("The server's own log") && evidence.saved_logs.len() < MAX_LISTED {
        evidence.saved_logs.push(truncate(shown));
    }
}

/// Parses the title of a saved grade table, such as `answer_for: 5/5 passed`.
fn parse_claim(title: &str) -> Option<Claim> {
    let (exercise, score) = title.strip_suffix(" passed")?.split_once(": ")?;
    let (passed, total) = score.split_once('/')?;
    Some(Claim {
        source: "the saved table",
        exercise: exercise.into(),
        score: (passed.parse().ok()?, total.parse().ok()?),
    })
}
