//! Shows the results of an exercise's checks. A marker and a student both see the same thing.

use super::prose;
use grader::{CheckResult, LessonReport, Status};
use maud::{Markup, PreEscaped, html};

/// The most of the compiler's output that is shown for one error.
const MAX_COMPILER_CHARS: usize = 4_000;

/// The results are folded away unless a check failed.
pub fn exercise(report: &LessonReport, name: &str) -> Markup {
    let (passed, total) = report.score(name);
    let error = report
        .errors
        .iter()
        .find(|error| error.exercises.iter().any(|exercise| exercise == name));
    let checks = || report.checks.iter().filter(|check| check.exercise == name);
    let unwritten = checks().all(|check| check.status == Status::NotWritten);
    html! {
        details.exercise open[passed < total] {
            summary { (tick_or_cross(passed == total)) " " code { (name) } " " span.quiet { (passed) " of " (total) " checks passed" } }
            @if let Some(error) = error {
                p { (prose(&error.message)) @if let Some(place) = error.place.as_ref().filter(|place| !error.message.contains(&place.to_string())) { " (" (place) ")" } }
                @if !error.compiler.is_empty() { pre { (error.compiler.chars().take(MAX_COMPILER_CHARS).collect::<String>()) } }
            } @else if unwritten {
                p { "This exercise is not written yet." }
            } @else {
                table.checks { @for check in checks().filter(|check| check.status != Status::Passed) { (failed_check(check)) } }
                @let passes: Vec<String> = checks().filter(|check| check.status == Status::Passed).map(plain_name).collect();
                @if !passes.is_empty() { p.quiet { (tick_or_cross(true)) " " (passes.join(" · ")) } }
            }
        }
    }
}

/// A check's name, without the name of its exercise in front.
pub fn short_name(check: &CheckResult) -> &str {
    check
        .name
        .strip_prefix(&check.exercise)
        .and_then(|name| name.strip_prefix(": "))
        .unwrap_or(&check.name)
}

/// Students know a holdout as a "hidden check", because that is what the lessons call it.
fn plain_name(check: &CheckResult) -> String {
    match short_name(check).strip_prefix("holdout: ") {
        Some(name) => format!("{name} (hidden)"),
        None => short_name(check).into(),
    }
}

pub fn failed_check(check: &CheckResult) -> Markup {
    html! {
        tr {
            td { (tick_or_cross(false)) }
            td { (plain_name(check)) }
            td {
                (prose(&check.message))
                @if let Some(example) = &check.example {
                    pre { (example) }
                }
            }
        }
        @if let Some(diagram) = check.diagram() {
            tr { td.messages colspan="3" {
                // A panel has escaped all of its text already.
                (PreEscaped(diagram.html()))
                pre { @for message in check.last_messages() { (message) "\n" } }
            } }
        }
    }
}

pub(super) fn tick_or_cross(passed: bool) -> Markup {
    html! { @if passed { span.good role="img" aria-label="passed" { "✓" } } @else { span.bad role="img" aria-label="failed" { "✗" } } }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    #[test]
    fn a_failure_is_drawn_with_its_parties_and_the_programs_text_stays_text() {
        let check = json!({
            "name": "5. a code for a token", "exercise": "code_for_token", "holdout": false,
            "status": "wrong", "rule": "denied", "message": "fail the call", "printed": "",
            "messages": [
                {"from": "browser", "to": "client", "head": "GET /", "text": "error=no"},
                {"from": "client", "to": "issuer", "head": "POST /token", "text": "<b>code</b>"},
            ],
        });
        let page = failed_check(&serde_json::from_value(check).unwrap()).into_string();
        assert!(page.contains("From browser to client: GET /: error=no"));
        assert!(page.contains("client to issuer: (POST /token) &lt;b&gt;code"));
        assert!(!page.contains("<b>code"));
    }
}
