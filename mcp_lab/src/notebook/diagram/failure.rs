//! The diagram of a failed check: the few messages that show the failure, with the last one marked.

use super::wire_log::{label, parse};
use crate::driver::Line;
use crate::ipc::scene::{Diagram, DiagramRow};
use crate::notebook::panel::{Panel, Tone};

/// Draws the messages in `lines`. The last one is marked in red, and has `note` under it.
pub fn failure_diagram(lines: &[Line], note: &str) -> Panel {
    // The client is on the left, and the other parties follow in the order in which they appear.
    let mut diagram = Diagram {
        parties: vec!["client".into()],
        rows: Vec::new(),
    };
    for (line, number) in lines.iter().zip(1..) {
        let tone = (number == lines.len()).then_some(Tone::Bad);
        let row = DiagramRow::Arrow {
            from: find_or_add(&mut diagram.parties, &line.from),
            to: find_or_add(&mut diagram.parties, &line.to),
            label: label_of(line),
        };
        diagram.rows.push((tone, row));
    }
    let note = DiagramRow::Note(format!("✗ {note}"));
    diagram.rows.push((Some(Tone::Bad), note));
    Panel::default().diagram(&diagram)
}

fn find_or_add(parties: &mut Vec<String>, name: &str) -> usize {
    let found = parties.iter().position(|party| party == name);
    found.unwrap_or_else(|| {
        parties.push(name.into());
        parties.len() - 1
    })
}

fn label_of(Line { head, text, .. }: &Line) -> String {
    let message = parse(text, text.len());
    let summary = if message.is_object() {
        label(&message, text, text.len())
    } else {
        text.clone()
    };
    if head.is_empty() || summary.is_empty() {
        format!("{head}{summary}")
    } else {
        format!("{head}: {summary}")
    }
}
