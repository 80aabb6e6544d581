//! The page that a student gets back. It stands alone, and shows no holdout's case.

use crate::pages::{page, results, unknown};
use crate::rubric::BEST;
use crate::standing::Flag;
use crate::store::Row;
use grader::course::Lesson;
use maud::html;
use std::path::Path;

/// The id keeps namesakes apart.
pub fn file_name(row: &Row) -> String {
    let letters = row.student.name.chars().take(40);
    let name: String = letters
        .map(|c| if c.is_alphanumeric() { c } else { '-' })
        .collect();
    let name = Some(name.trim_matches('-'))
        .filter(|name| !name.is_empty())
        .unwrap_or("student");
    match row.student.lms_id() {
        Some(id) => format!("{name}_{id:.20}_{:.8}.html", row.id),
        None => format!("{name}_{:.8}.html", row.id),
    }
}

/// Whether `file_name` and `render` made this file.
pub fn is_page(path: &Path) -> bool {
    let id = (path.to_str()).and_then(|name| Some(name.strip_suffix(".html")?.rsplit_once('_')?.1));
    id.is_some_and(|id| id.len() == 8 && id.bytes().all(|byte| byte.is_ascii_hexdigit()))
        && std::fs::read_to_string(path).is_ok_and(|page| page.contains(": feedback for <bdi>"))
}

pub fn render(row: &Row, lesson: &Lesson) -> String {
    let outcome = &row.outcome;
    // The other flags are questions for the facilitator, not findings.
    let about_files = outcome
        .flags
        .iter()
        .filter(|(flag, _)| [Flag::SeveralAttempts, Flag::FilesSkipped].contains(flag));
    let scored = row.scores.iter().any(Option::is_some);
    let body = html! {
        main {
            h1 { (lesson.title) ": feedback for " bdi { (row.student.name) } }
            @if !outcome.file.is_empty() { p.quiet { "On " code { (outcome.file) } } }
            @for (flag, detail) in about_files { p.flag { b { (flag.label()) } ": " (detail) "." } }
            div.figures {
                @if let Some(report) = &outcome.report {
                    div.card { b { (report.passed) " of " (report.total) } "checks passed" }
                }
                @if let Some(total) = row.total() {
                    div.card { b { (total) " of " (row.rubric.most_points()) } "on the rubric" }
                }
            }
            @if !row.comment.trim().is_empty() {
                section.card { h2 { "From your facilitator" } blockquote dir="auto" { (row.comment.trim()) } }
            }
            @if scored {
                section.card {
                    h2 { "The rubric" }
                    @if row.has(Flag::ScoredEarlierWork) { p.flag { "Some of these scores were given to your earlier submission." } }
                    table { @for (dimension, score) in row.rubric.dimensions.iter().zip(row.scores.iter().copied()) {
                        tr {
                            th style="width:28%" { (dimension.name) }
                            @if let Some(points) = score {
                                td.number { b { (points) } " of " (BEST) }
                                td {
                                    (dimension.levels[usize::from(points)])
                                    @if points < BEST { br; span.quiet { "For a 2: " (dimension.levels[usize::from(BEST)]) } }
                                }
                            } @else { td colspan="2" { span.unknown { "not scored" } } }
                        }
                    } }
                }
            }
            section.card {
                h2 { "The checks" }
                @if let Some(report) = &outcome.report {
                    @for exercise in &lesson.exercises { (results::exercise(report, &exercise.name)) }
                    p.quiet {
                        "A holdout is a further case of the same contract. It names the rule, and keeps its input hidden. "
                        "To run the other checks yourself: " code { "cargo run --bin check " (lesson.key()) }
                    }
                } @else if outcome.reason.is_empty() {
                    (unknown("This work has not been graded yet."))
                } @else {
                    p { "Nothing could be graded: " (outcome.reason) }
                    p { "Ask your facilitator how to hand it in again." }
                }
            }
            @if !outcome.evidence.code.is_empty() {
                section.card { details { summary { "The code that was graded" } pre { (outcome.evidence.code) } } }
            }
        }
    };
    page(
        &format!("{}: feedback", lesson.title),
        outcome.evidence.synthetic,
        body,
    )
}
