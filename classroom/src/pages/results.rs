//! A report of the grader, as the scorer and the student both see it.

use super::prose;
use grader::{CheckResult, LessonReport, Status};
use maud::{Markup, html};

/// Open if anything failed.
pub fn exercise(report: &LessonReport, name: &str) -> Markup {
    let (passed, total) = report.score(name);
    let error = report
        .errors
        .iter()
        .find(|error| error.exercises.iter().any(|own| own == name));
    let checks = || report.checks.iter().filter(|check| check.exercise == name);
    let unwritten = checks().all(|check| check.status == Status::NotWritten);
    html! {
        details.exercise open[passed < total] {
            summary { (mark(passed == total)) " " code { (name) } " " span.quiet { (passed) " of " (total) " checks passed" } }
            @if let Some(error) = error {
                p { (prose(&error.message)) @if let Some(place) = error.place.as_ref().filter(|place| !error.message.contains(&place.to_string())) { " (" (place) ")" } }
                @if !error.compiler.is_empty() { pre { (error.compiler.chars().take(4_000).collect::<String>()) } }
            } @else if unwritten {
                p { "Not written yet." }
            } @else {
                table.checks { @for check in checks().filter(|check| check.status != Status::Passed) { (row(check)) } }
                @let passes: Vec<String> = checks().filter(|check| check.status == Status::Passed).map(plain_name).collect();
                @if !passes.is_empty() { p.quiet { (mark(true)) " " (passes.join(" · ")) } }
            }
        }
    }
}

pub fn short_name(check: &CheckResult) -> &str {
    let own = check
        .name
        .strip_prefix(&check.exercise)
        .and_then(|name| name.strip_prefix(": "));
    own.unwrap_or(&check.name)
}

/// Lessons say "hidden check", and never "holdout".
fn plain_name(check: &CheckResult) -> String {
    match short_name(check).strip_prefix("holdout: ") {
        Some(name) => format!("{name} (hidden)"),
        None => short_name(check).into(),
    }
}

fn row(check: &CheckResult) -> Markup {
    html! {
        tr {
            td { (mark(false)) }
            td { (plain_name(check)) }
            td {
                (prose(&check.message))
                @if let Some(example) = &check.example {
                    pre { (example) }
                }
            }
        }
    }
}

fn mark(passed: bool) -> Markup {
    html! { @if passed { span.good aria-label="passed" { "✓" } } @else { span.bad aria-label="failed" { "✗" } } }
}
