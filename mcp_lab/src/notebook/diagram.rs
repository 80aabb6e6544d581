//! A wire log as a sequence diagram, with each message that broke a rule marked.
//!
//! It is drawn in monospaced characters, so the HTML and the plain text are one picture.

mod evidence;
mod reading;

use super::panel::{Panel, Tone};
use crate::prelude::Value;
pub use evidence::evidence;
pub(super) use reading::Bounds;
use reading::{Arrow, arrows};

/// Characters between the two lifelines.
const WIDTH: usize = 76;

/// Beyond this many arrows, the unmarked ones in the middle are left out.
const MAX_ARROWS: usize = 40;

/// `log` holds the entries of a `.wire` file.
pub(super) fn draw(title: &str, log: &[Value], bounds: Bounds) -> Panel {
    let panel = Panel::titled(title);
    if log.iter().any(|entry| entry["version"].as_u64() > Some(1)) {
        let problem = "This log is in a newer format. Update the kit to draw it.";
        return panel.verdict(Tone::Bad, problem);
    }
    let arrows = arrows(log, bounds);
    if arrows.is_empty() {
        return panel.say("No message has crossed the wire.");
    }
    let mut rows = vec![(None, format!("client{}server", " ".repeat(WIDTH - 10)))];
    let mut left_out = 0;
    let mut marked = 0;
    for (index, arrow) in arrows.iter().enumerate() {
        let near_an_end = index.min(arrows.len() - 1 - index) < MAX_ARROWS / 2;
        marked += usize::from(arrow.note.is_some());
        if !near_an_end && (arrow.note.is_none() || marked > MAX_ARROWS) {
            left_out += 1;
            continue;
        }
        if left_out > 0 {
            let gap = format!("({} more)", std::mem::take(&mut left_out));
            rows.push((None, format!("┊{gap:^WIDTH$}┊")));
        }
        let tone = arrow.note.as_ref().map(|(tone, _)| *tone);
        rows.push((tone, shaft(arrow)));
        if let Some((tone, note)) = &arrow.note {
            let mark = if *tone == Tone::Bad { '✗' } else { '…' };
            let note = fit(&format!("    {mark} {note}"), WIDTH);
            rows.push((Some(*tone), format!("│{note:<WIDTH$}│")));
        }
    }
    panel.drawing(&rows)
}

fn shaft(arrow: &Arrow) -> String {
    let label = format!(" {} ", fit(&arrow.label, WIDTH - 8));
    let inner = WIDTH - 3;
    match arrow.to_server {
        true => format!("├──{label:─<inner$}►│"),
        false => format!("│◄{label:─>inner$}──┤"),
    }
}

/// One line of at most `width` characters.
fn fit(text: &str, width: usize) -> String {
    let visible = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    match text.chars().count() > width {
        true => visible.take(width - 1).chain(['…']).collect(),
        false => visible.collect(),
    }
}

#[cfg(test)]
mod tests;
