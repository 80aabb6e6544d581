//! A wire log as a sequence diagram, with each message that broke a rule marked.
//!
//! It is drawn in monospaced characters, so the HTML and the plain text are one picture.

mod evidence;
mod reading;

use super::panel::{Panel, Piece, Tone};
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
    let mut panel = row(
        panel,
        None,
        &format!("client{}server", " ".repeat(WIDTH - 10)),
    );
    let (mut left_out, mut marked) = (0, 0);
    for (index, arrow) in arrows.iter().enumerate() {
        let near_an_end = index.min(arrows.len() - 1 - index) < MAX_ARROWS / 2;
        marked += usize::from(arrow.note.is_some());
        if !near_an_end && (arrow.note.is_none() || marked > MAX_ARROWS) {
            left_out += 1;
            continue;
        }
        if left_out > 0 {
            let gap = format!("({} more)", std::mem::take(&mut left_out));
            panel = row(panel, None, &format!("┊{gap:^WIDTH$}┊"));
        }
        let tone = arrow.note.as_ref().map(|(tone, _)| *tone);
        panel = row(panel, tone, &shaft(arrow));
        if let Some((tone, note)) = &arrow.note {
            let mark = if *tone == Tone::Bad { '✗' } else { '…' };
            let note = fit(&format!("    {mark} {note}"), WIDTH);
            panel = row(panel, Some(*tone), &format!("│{note:<WIDTH$}│"));
        }
    }
    panel
}

fn shaft(arrow: &Arrow) -> String {
    let label = format!(" {} ", fit(&arrow.label, WIDTH - 8));
    let inner = WIDTH - 3;
    match arrow.to_server {
        true => format!("├──{label:─<inner$}►│"),
        false => format!("│◄{label:─>inner$}──┤"),
    }
}

fn row(panel: Panel, tone: Option<Tone>, drawing: &str) -> Panel {
    row_of_width(panel, tone, drawing, WIDTH + 2)
}

/// One row of a drawing that is `width` characters wide.
pub(super) fn row_of_width(panel: Panel, tone: Option<Tone>, drawing: &str, width: usize) -> Panel {
    let background = match tone {
        Some(Tone::Bad) => "rgba(255,60,60,.22)",
        Some(_) => "rgba(230,170,0,.2)",
        None => "transparent",
    };
    // In an untrusted notebook Jupyter drops a font that is given by a variable, as code's is.
    // A drawing can't wrap, so it shrinks with a narrow panel.
    let style = format!(
        "margin:0;line-height:1.5;width:max-content;font-family:monospace;\
         font-size:min(1em,{:.2}cqw);background:{background}",
        175.5 / width as f64
    );
    panel.block(&style, Piece::code(drawing))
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
