//! How a mark was worked out.

use super::prose;
use crate::marks::{Mark, Verdict};
use maud::{Markup, html};

/// The figures in the middle column add up to the last row's. A student sees no reason for an
/// override, and no working until there is a mark.
pub fn table(mark: &Mark, for_staff: bool) -> Markup {
    let is_settled = !matches!(mark.verdict, Verdict::Waiting(_));
    html! {
        @if !mark.lines.is_empty() && (for_staff || is_settled) {
            table.working {
                @for line in &mark.lines {
                    @let how = if for_staff && !line.private.is_empty() { &line.private } else { &line.how };
                    tr.detail[!line.is_added] {
                        th { (prose(&line.what)) }
                        td.number { @if line.is_added { (line.figure) } }
                        td.quiet dir="auto" {
                            @if !line.is_added && !line.figure.is_empty() { (line.figure) ": " }
                            (how)
                        }
                    }
                }
                tr.total { th { "Total" } td.number { (verdict(mark)) } td {} }
            }
        }
    }
}

/// As a student should read it.
pub fn verdict(mark: &Mark) -> String {
    match mark.verdict {
        Verdict::Waiting(_) => "no mark yet".into(),
        _ => mark.summary(),
    }
}
