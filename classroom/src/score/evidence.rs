//! What there is to read beside each dimension.

use crate::evidence::{Evidence, document_names};
use crate::pages::{results, unknown};
use crate::rubric::Rubric;
use crate::store::Row;
use grader::course::{Exercise, Lesson};
use grader::records::handoff::{Origin, Provenance};
use grader::records::progress::Help;
use maud::{Markup, html};
use std::collections::BTreeMap;

const MOST_ROWS_OPEN: usize = 6;
const NO_RECORD: &str = "Unknown: no record came with this work.";

pub fn beside(dimension: &str, row: &Row, lesson: &Lesson) -> Markup {
    let Row {
        outcome, rubric, ..
    } = row;
    let (evidence, Some(report)) = (&outcome.evidence, &outcome.report) else {
        return unknown("There is nothing to read.");
    };
    let last = rubric.dimensions.len() - 1;
    html! {
        @for prompt in lesson.prompts().filter(|prompt| rubric.dimension_of_note(&prompt.name) == dimension) {
            h3 { (prompt.asks) }
            @match evidence.notes.get(&prompt.name) {
                Some(note) => {
                    @if note.text.is_empty() { (unknown("Not written.")) } @else { blockquote dir="auto" { (note.text) } }
                    @if let Some(first) = &note.first_text {
                        details open[dimension == "prediction"] { summary.quiet { "First wording" } blockquote dir="auto" { (first) } }
                    }
                }
                None => (unknown("Not written.")),
            }
        }
        @for name in document_names(lesson).filter(|name| rubric.dimension_of_note(name) == dimension) {
            h3 { code { (name) } }
            @match evidence.documents.get(name).map(String::as_str) {
                None => (unknown("It did not come with this work.")),
                Some("") => (unknown("Not written: it is as it started.")),
                Some(text) => blockquote dir="auto" { (text) },
            }
        }
        @let exercises = exercises_of(dimension, rubric, lesson);
        @if !exercises.is_empty() {
            h3 { "Results, graded afresh" }
            @for exercise in exercises { (results::exercise(report, &exercise.name)) }
            h3 { "Hints used" }
            @match &evidence.help {
                Some(help) => p { (help_opened(help, |name| exercises.iter().any(|e| e.name == name))) },
                None => (unknown(NO_RECORD)),
            }
            h3 { "Code" }
            @if evidence.code_by_exercise.is_empty() && dimension == with_code(rubric) { pre { (evidence.code) } }
            @for code in exercises.iter().filter_map(|e| evidence.code_by_exercise.get(&e.name)) { pre { (code) } }
        }
        @match dimension {
            "connection" => (connection(evidence)),
            "transfer" if !evidence.trials.is_empty() => {
                h3 { "Inputs tried, the notebook's own first" }
                @for (call, returned) in &evidence.trials { pre { (call) "\n→ " (returned) } }
            }
            _ if lesson.connects && dimension == or_else(rubric, "connection", last) => (connection(evidence)),
            "prediction" | "transfer" if lesson.prompts().next().is_none() && document_names(lesson).next().is_none() => {
                (unknown("This lesson collects no notes. Go by what you saw."))
            }
            _ => {}
        }
        @if dimension == or_else(rubric, "evidence", last) { (provenance(evidence, lesson)) }
    }
}

/// The kit's dimension with this id, or the one at `place` in a rubric that has no such.
fn or_else<'a>(rubric: &'a Rubric, id: &str, place: usize) -> &'a str {
    &rubric.dimensions[rubric.position(id).unwrap_or(place)].id
}

fn with_code(rubric: &Rubric) -> &str {
    or_else(rubric, "construction", 0)
}

/// In a lesson that asks for a case of the learner's own, the last exercise is the transfer.
fn exercises_of<'a>(dimension: &str, rubric: &Rubric, lesson: &'a Lesson) -> &'a [Exercise] {
    let has_transfer = lesson
        .prompts()
        .any(|prompt| rubric.dimension_of_note(&prompt.name) == "transfer");
    let (built, transferred) = lesson
        .exercises
        .split_at(lesson.exercises.len().saturating_sub(has_transfer.into()));
    match dimension {
        "transfer" if dimension == with_code(rubric) => &lesson.exercises,
        _ if dimension == with_code(rubric) => built,
        "transfer" => transferred,
        _ => &[],
    }
}

/// Words, never a preselected score.
pub fn suggestion(dimension: &str, row: &Row, lesson: &Lesson) -> Option<String> {
    let Row {
        outcome, rubric, ..
    } = row;
    let evidence = &outcome.evidence;
    let report = outcome.report.as_ref()?;
    // What the evidence means for a scheme's own dimension is unknown.
    rubric.position("construction")?;
    let exercises = exercises_of(dimension, rubric, lesson);
    let failing = exercises
        .iter()
        .any(|e| matches!(report.score(&e.name), (passed, total) if passed < total));
    let was_helped = |e: &Exercise| {
        evidence
            .help
            .as_ref()
            .and_then(|help| help.get(&e.name))
            .is_some_and(|help| *help != Help::default())
    };
    let suggestion = match dimension {
        _ if evidence.worked_example => "this is the worked example, not the learner's own",
        _ if failing => "some checks fail, so the contract is not met",
        _ if exercises.iter().any(was_helped) => "the code is right, with specific help",
        _ if !exercises.is_empty() && evidence.help.is_some() => {
            "the code is right, and no hint was opened"
        }
        _ if !exercises.is_empty() => "the code is right. Whether it had help is unknown",
        "prediction" if evidence.predicted_first? => {
            "the prediction was written before the first call"
        }
        "prediction" => "the prediction was written after a call had been made",
        "connection" if evidence.connected? => {
            "a call succeeded with passing functions. The trace is what counts"
        }
        "connection" => "no call succeeded with passing functions",
        _ => return None,
    };
    Some(format!("The evidence suggests: {suggestion}."))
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
            details open[evidence.calls.len() <= MOST_ROWS_OPEN] {
                summary.quiet { (evidence.calls.len()) " from the last run" }
                table.log { @for call in &evidence.calls {
                    tr {
                        td { code { (call.mode) } }
                        td style="width:38%" { code { (call.call) } }
                        td { (call.outcome) @if !call.functions_pass { " " span.quiet { "(not with passing functions)" } } }
                    }
                } }
            }
        }
        h3 { "The server's own logs" }
        @if !evidence.logs.is_empty() {
            details open[evidence.logs.len() <= MOST_ROWS_OPEN] {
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
            p.quiet { "As the notebook's saved outputs show them. The logs themselves were not handed in." }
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
            (Some(Provenance::SuppliedReference), _) => p { code { "SUPPLIED_REFERENCE" } ": the kit's own functions, which earn no credit for the earlier unit." },
            (Some(Provenance::LearnerSelected { origin, help, passed, total, .. }), _) => {
                p {
                    code { "LEARNER_SELECTED" } ": a handoff that passed " (passed) " of " (total) " checks"
                    @if *origin == Origin::WorkedExample { ", " b { "made by the worked notebook" } }
                    ". Hints: " (help_opened(help, |_| true))
                }
            }
            (Some(Provenance::InvalidSelection { .. }), _) => p { code { "INVALID_SELECTION" } ": the chosen handoff could not be used, and nothing ran in its place." },
            (None, Some(saved)) => p { "The saved output says " code { (saved) } ". No record backs it." },
            (None, None) if evidence.help.is_none() => (unknown(NO_RECORD)),
            (None, None) => p { "The hand-in has its record. " (lesson.title) " starts from no handoff." },
        }
    }
}
