//! Draws bar charts as HTML tables, so that they print, resize and work with a screen reader, and
//! need no script.

use maud::{Markup, html};

/// The name of one part of a stacked bar, and the class in `style.css` that colours it.
pub type Part<'a> = (&'a str, &'static str);

/// Draws one bar for each row. A count of `max` fills the width.
pub fn bars(rows: impl IntoIterator<Item = (Markup, usize)>, max: usize) -> Markup {
    html! {
        table.chart.wordy { @for (label, count) in rows {
            tr { th { (label) } td { div.bar { span.shade-2 style=(width(count as f64, max as f64)) {} } } td.number { (count) } }
        } }
    }
}

/// Draws one stacked bar for each row, which has a count for each of the `parts`. If those add up to
/// less than `whole`, the remainder is drawn as a part with the name `rest`. The same counts are
/// given in words below each bar, so nobody needs to tell the colours apart.
pub fn stacked_bars(
    parts: &[Part],
    rest: &'static str,
    whole: usize,
    rows: Vec<(Markup, Vec<usize>)>,
) -> Markup {
    let parts = [parts, &[(rest, "shade-unknown")]].concat();
    html! {
        table.chart { @for (label, counts) in rows {
            @let left = whole.saturating_sub(counts.iter().sum());
            @let all = parts.iter().zip(counts.into_iter().chain([left]));
            @let present: Vec<_> = all.filter(|(_, count)| *count > 0).collect();
            @let words: Vec<_> = present.iter().map(|((name, _), count)| format!("{name}: {count}")).collect();
            tr {
                th { (label) }
                td {
                    div.bar aria-hidden="true" { @for ((_, shade), count) in &present {
                        span class=(shade) style={ "flex:" (count) " 0 auto" } { (count) }
                    } }
                    small.quiet { (words.join(" · ")) }
                }
            }
        } }
        p.legend aria-hidden="true" { @for (name, shade) in &parts { span { i class=(shade) {} (name) } " " } }
    }
}

/// Draws a bar for `value`, with a tick at `planned`.
pub fn against_plan(value: Option<f64>, planned: f64, max: f64) -> Markup {
    html! {
        div.bar {
            @if let Some(value) = value { span.shade-2 style=(width(value, max)) {} }
            span.planned style={ "left:" (format!("{:.1}%", 100.0 * planned / max)) } {}
        }
    }
}

fn width(value: f64, max: f64) -> String {
    format!("width:{:.1}%", 100.0 * value / max.max(1.0))
}
