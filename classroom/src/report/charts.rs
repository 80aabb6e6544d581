//! Bar charts, as tables: they print, resize and read aloud with no script.

use maud::{Markup, html};

/// A part's name, and its shade in `style.css`.
pub type Part<'a> = (&'a str, &'static str);

/// One bar a row, as long as its count is of `most`.
pub fn bars(rows: impl IntoIterator<Item = (Markup, usize)>, most: usize) -> Markup {
    html! {
        table.chart.wordy { @for (label, count) in rows {
            tr { th { (label) } td { div.bar { span.shade-2 style=(width(count as f64, most as f64)) {} } } td.number { (count) } }
        } }
    }
}

/// Each row splits `whole` into `parts`. What its counts leave over is drawn as `rest`.
pub fn stacks(
    parts: &[Part],
    rest: &'static str,
    whole: usize,
    rows: Vec<(Markup, Vec<usize>)>,
) -> Markup {
    let parts = [parts, &[(rest, "shade-unknown")]].concat();
    html! {
        table.chart { @for (label, counts) in rows {
            @let left = whole.saturating_sub(counts.iter().sum());
            tr {
                th { (label) }
                td { div.bar { @for ((name, shade), count) in parts.iter().zip(counts.into_iter().chain([left])) {
                    @if count > 0 {
                        span class=(shade) style={ "flex:" (count) " 0 auto" } title={ (name) ": " (count) } { (count) }
                    }
                } } }
            }
        } }
        p.legend { @for (name, shade) in &parts { span { i class=(shade) {} (name) } " " } }
    }
}

/// A bar for `value`, with a tick at `planned`.
pub fn against_plan(value: Option<f64>, planned: f64, most: f64) -> Markup {
    html! {
        div.bar {
            @if let Some(value) = value { span.shade-2 style=(width(value, most)) {} }
            span.planned style={ "left:" (format!("{:.1}%", 100.0 * planned / most)) } {}
        }
    }
}

fn width(value: f64, most: f64) -> String {
    format!("width:{:.1}%", 100.0 * value / most.max(1.0))
}
