//! Chooses and draws the evidence that a marker reads beside each dimension of the rubric.
//!
//! The kit's own dimensions are known by their ids, and each has its own kind of evidence. In any
//! other rubric, the code goes beside the first dimension, and everything else beside the last.

use crate::evidence::{Evidence, document_names};
use crate::pages::{examples, results, unknown};
use crate::rubric::Rubric;
use crate::store::Row;
use grader::course::{Exercise, Lesson};
use grader::records::handoff::{Origin, Provenance};
use grader::records::progress::Help;
use maud::{Markup, html};
use std::collections::BTreeMap;

/// A table with more rows than this starts folded away.
const MAX_ROWS_OPEN: usize = 6;
const NO_RECORD: &str = "Unknown: no record came with this work.";

pub fn for_dimension(dimension: &str, row: &Row, lesson: &Lesson) -> Markup {
    let Row {
        outcome, rubric, ..
    } = row;
    let evidence = &outcome.evidence;
    let Some(report) = &outcome.report else {
        if !evidence.code.is_empty() {
            return html! { @if dimension == dimension_for_code(rubric) { h3 { "Code" } pre { (evidence.code) } } };
        }
        return unknown("There is nothing to read, because this submission was not graded.");
    };
    let last = rubric.dimensions.len() - 1;
    html! {
        @for prompt in lesson.prompts().filter(|prompt| rubric.dimension_of_note(&prompt.name) == dimension) {
            h3 { (prompt.asks) }
            @match evidence.notes.get(&prompt.name) {
                Some(note) => {
                    @if note.text.is_empty() { (unknown("The student has not written this note.")) } @else { blockquote dir="auto" { (note.text) } }
                    @if let Some(first) = &note.first_text {
                        details open[dimension == "prediction"] { summary.quiet { "What they wrote first" } blockquote dir="auto" { (first) } }
                    }
                }
                None => (unknown("The student has not written this note.")),
            }
        }
        @for name in document_names(lesson).filter(|name| rubric.dimension_of_note(name) == dimension) {
            h3 { code { (name) } }
            @match evidence.documents.get(name).map(String::as_str) {
                None => (unknown("This file was not handed in.")),
                Some("") => (unknown("The student has not changed this file.")),
                Some(text) => blockquote dir="auto" { (text) },
            }
        }
        @let exercises = exercises_of(dimension, rubric, lesson);
        @if !exercises.is_empty() {
            h3 { "Results of the checks" }
            @for exercise in exercises { (results::exercise(report, &exercise.name)) }
            h3 { "Hints used" }
            @match &evidence.help {
                Some(help) => p { (help_opened(help, |name| exercises.iter().any(|exercise| exercise.name == name))) },
                None => (unknown(NO_RECORD)),
            }
            h3 { "Code" }
            @if evidence.code_by_exercise.is_empty() && dimension == dimension_for_code(rubric) { pre { (evidence.code) } }
            @for code in exercises.iter().filter_map(|exercise| evidence.code_by_exercise.get(&exercise.name)) { pre { (code) } }
            @for exercise in exercises { (examples::for_marker(outcome, &exercise.name)) }
        }
        @match dimension {
            "connection" => (connection(evidence)),
            // The marker needs the code in sight of the levels, and it may be long.
            "design" if exercises.is_empty() => { h3 { "The code again" } pre { (evidence.code) } }
            "transfer" if !evidence.trials.is_empty() => {
                h3 { "Inputs that were tried. The notebook's own come first, and then any that the student added" }
                @for (call, returned) in &evidence.trials { pre { (call) "\n→ " (returned) } }
            }
            _ if lesson.connects && dimension == dimension_or(rubric, "connection", last) => (connection(evidence)),
            "prediction" | "transfer" if lesson.prompts().next().is_none() && document_names(lesson).next().is_none() => {
                (unknown("This lesson collects no notes, so go by what you saw in the room."))
            }
            _ => {}
        }
        @if dimension == dimension_or(rubric, "evidence", last) { (provenance(evidence, lesson)) }
    }
}

/// Returns `id` if the rubric has that dimension, and otherwise the id of the one at `index`.
fn dimension_or<'a>(rubric: &'a Rubric, id: &str, index: usize) -> &'a str {
    &rubric.dimensions[rubric.position(id).unwrap_or(index)].id
}

fn dimension_for_code(rubric: &Rubric) -> &str {
    dimension_or(rubric, "construction", 0)
}

/// The exercises whose code and results are shown beside a dimension. If the lesson has a note for
/// the transfer dimension, its last exercise is the transfer exercise.
fn exercises_of<'a>(dimension: &str, rubric: &Rubric, lesson: &'a Lesson) -> &'a [Exercise] {
    let has_transfer = lesson
        .prompts()
        .any(|prompt| rubric.dimension_of_note(&prompt.name) == "transfer");
    let (built, transferred) = lesson
        .exercises
        .split_at(lesson.exercises.len().saturating_sub(has_transfer.into()));
    match dimension {
        "transfer" if dimension == dimension_for_code(rubric) => &lesson.exercises,
        _ if dimension == dimension_for_code(rubric) => built,
        "transfer" => transferred,
        _ => &[],
    }
}

/// Says in words what the evidence suggests. It never picks a score, since that is the marker's job.
pub fn suggestion(dimension: &str, row: &Row, lesson: &Lesson) -> Option<String> {
    let Row {
        outcome, rubric, ..
    } = row;
    let evidence = &outcome.evidence;
    let report = outcome.report.as_ref()?;
    // We can't know what the evidence means for a rubric that isn't the kit's.
    rubric.position("construction")?;
    let exercises = exercises_of(dimension, rubric, lesson);
    let failing = exercises
        .iter()
        .any(|exercise| matches!(report.score(&exercise.name), (passed, total) if passed < total));
    let was_helped = |exercise: &Exercise| {
        evidence
            .help
            .as_ref()
            .and_then(|help| help.get(&exercise.name))
            .is_some_and(|help| *help != Help::default())
    };
    let suggestion = match dimension {
        _ if evidence.worked_example => {
            "this is the kit's worked example, and not the student's own work"
        }
        _ if failing => "some checks fail, so the contract is not met",
        _ if exercises.iter().any(was_helped) => {
            "the code is right, but the student opened a hint, a counterexample or the answer"
        }
        _ if !exercises.is_empty() && evidence.help.is_some() => {
            "the code is right, and no hint was opened"
        }
        _ if !exercises.is_empty() => {
            "the code is right. No record shows whether the student used hints"
        }
        "prediction" if evidence.predicted_first? => {
            "the prediction was written before the first call"
        }
        "prediction" => "the prediction was written after a call had been made",
        "connection" if evidence.connected? => {
            "a call succeeded while the student's functions passed their checks. Score how well their note traces it"
        }
        "connection" => "no call succeeded while the student's functions passed their checks",
        _ => return None,
    };
    Some(format!("The evidence shows that {suggestion}."))
}

fn help_opened(help: &BTreeMap<String, Help>, wanted: impl Fn(&str) -> bool) -> Markup {
    html! {
        @for (index, (name, help)) in help.iter().filter(|(name, _)| wanted(name)).enumerate() {
            @if index > 0 { " · " }
            code { (name) } ": "
            @if help.revealed { b { "the answer was revealed" } }
            @else if help.counterexample { b { "a counterexample was shown" } }
            @else if help.highest_hint > 0 { b { "hint " (help.highest_hint) } }
            @else { "none" }
        }
    }
}

fn connection(evidence: &Evidence) -> Markup {
    html! {
        @if !evidence.calls.is_empty() {
            h3 { "Calls, as the client recorded them" }
            details open[evidence.calls.len() <= MAX_ROWS_OPEN] {
                summary.quiet { (evidence.calls.len()) " from the last run" }
                table.log { @for call in &evidence.calls {
                    tr {
                        td { code { (call.mode) } }
                        td style="width:38%" { code { (call.call) } }
                        td { (call.outcome) @if !call.functions_pass { " " span.quiet { "(their functions did not pass their checks at the time)" } } }
                    }
                } }
            }
        }
        h3 { "The server's own logs" }
        @if !evidence.logs.is_empty() {
            details open[evidence.logs.len() <= MAX_ROWS_OPEN] {
                summary.quiet { (evidence.logs.len()) " from the last run" }
                table.log { @for log in &evidence.logs {
                    tr {
                        td { code { (log.name) } }
                        td {
                            "Received: " (or_nothing(&log.received)) br; "Ran: " b { (or_nothing(&log.tools_run)) }
                        }
                    }
                } }
            }
        } @else if !evidence.saved_logs.is_empty() {
            p.quiet { "The logs were not handed in, so these are from the notebook's saved outputs." }
            @for shown in &evidence.saved_logs { pre { (shown) } }
        } @else {
            (unknown("Unknown: no log came with this work."))
        }
    }
}

fn or_nothing(names: &[String]) -> String {
    if names.is_empty() {
        "nothing".into()
    } else {
        names.join(", ")
    }
}

fn provenance(evidence: &Evidence, lesson: &Lesson) -> Markup {
    html! {
        h3 { "Where the work came from" }
        @match (&evidence.started_from, &evidence.saved_handoff) {
            (Some(Provenance::SuppliedReference), _) => p { code { "SUPPLIED_REFERENCE" } ": the student started from the kit's own functions. Those earn no credit for the earlier unit." },
            (Some(Provenance::LearnerSelected { origin, help, passed, total, .. }), _) => {
                p {
                    code { "LEARNER_SELECTED" } ": the student started from functions of their own choice, which passed " (passed) " of " (total) " checks"
                    @if *origin == Origin::WorkedExample { ", " b { "but which came from the kit's worked notebook" } }
                    ". Hints used for those: " (help_opened(help, |_| true))
                }
            }
            (Some(Provenance::InvalidSelection { .. }), _) => p { code { "INVALID_SELECTION" } ": the functions that the student chose to start from could not be used, and nothing ran in their place." },
            (None, Some(saved)) => p { "The notebook's saved output says " code { (saved) } ", but no record came with it to confirm that." },
            (None, None) if evidence.help.is_none() => (unknown(NO_RECORD)),
            (None, None) => p { "The hand-in includes its record. " (lesson.title) " does not start from an earlier lesson's functions." },
        }
    }
}
