//! How a mark was worked out.

use super::prose;
use crate::marks::{Mark, Verdict};
use maud::{Markup, html};

/// A student sees no reason for an override, and no step that is a question for staff.
pub fn table(mark: &Mark, for_staff: bool) -> Markup {
    let is_settled = !matches!(mark.verdict, Verdict::Waiting(_));
    html! {
        @if !mark.lines.is_empty() && (for_staff || is_settled) {
            table.working { @for line in mark.lines.iter().filter(|line| for_staff || line.figure != "unknown") {
                tr {
                    th { (prose(&line.what)) }
                    td.number { (line.figure) }
                    td.quiet dir="auto" { @if for_staff && !line.private.is_empty() { (line.private) } @else { (line.how) } }
                }
            } }
        }
    }
}

/// As a student should read it.
pub fn verdict(mark: &Mark) -> String {
    match mark.verdict {
        Verdict::Waiting(_) => "no mark yet".into(),
        _ => mark.words(),
    }
}
