//! Shows how a student's own examples did. It has their own lines, counts and the hints of rules,
//! and never a holdout or a known answer.

use super::{prose, unknown};
use crate::outcome::Outcome;
use grader::examples::Finding;
use grader::text::sentence;
use maud::{Markup, html};

/// It is empty if the student wrote no examples.
pub fn section(outcome: &Outcome) -> Markup {
    let Some(examples) = &outcome.examples else {
        return html! {};
    };
    let assessment = &examples.assessment;
    html! {
        @if examples.fault.is_some() {
            section.card { h2 { "Your examples" } (unknown("We could not score your examples. That is not your fault.")) }
        } @else if !assessment.functions.is_empty() {
            section.card {
                h2 { "Your examples" }
                p.quiet {
                    "An example is valid if every right answer agrees with it. It catches a known mistake if a "
                    "function with that mistake disagrees with it."
                }
                @for finding in assessment.findings() { (paragraph(&finding)) }
                @for function in &assessment.functions {
                    h3 { code { (function.exercise) } }
                    @for finding in function.all_findings() { (paragraph(&finding)) }
                }
            }
        }
    }
}

/// The student's own examples for one function, for a marker to read beside its code.
pub fn for_marker(outcome: &Outcome, exercise: &str) -> Markup {
    let lines = outcome
        .examples
        .as_ref()
        .and_then(|examples| examples.own.get(exercise));
    html! {
        @if let Some(lines) = lines {
            h3 { "Their own examples for " code { (exercise) } }
            pre { (lines.join("\n")) }
        }
    }
}

fn paragraph(finding: &Finding) -> Markup {
    html! {
        p {
            @if let Some(is_good) = finding.is_good { (super::results::tick_or_cross(is_good)) " " }
            (prose(&sentence(&finding.text)))
        }
        @if !finding.details.is_empty() { pre { (finding.details.join("\n")) } }
    }
}
