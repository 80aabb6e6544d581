//! Shows the working of a mark: the table of steps that led to it.

use super::prose;
use crate::marks::Mark;
use maud::{Markup, html};

/// The figures in the middle column add up to the last row's. A student is not shown the reason
/// for an override, or any working until there is a mark.
pub fn table(mark: &Mark, for_staff: bool) -> Markup {
    html! {
        @if !mark.lines.is_empty() && (for_staff || mark.no_mark().is_none()) {
            table.working {
                @for line in &mark.lines {
                    @let shows_reason = for_staff && !line.private.is_empty();
                    tr.detail[!line.is_added] {
                        th {
                            (prose(&line.label))
                            @if !line.is_added && !line.figure.is_empty() { ": " (line.figure) }
                        }
                        td.number { @if line.is_added { (line.figure) } }
                        td.quiet dir="auto" {
                            @if shows_reason { "Override by " (line.private) } @else { (line.explanation) }
                        }
                    }
                }
                tr.total { th { "Total" } td.number { (mark.summary()) } td {} }
            }
        }
    }
}
