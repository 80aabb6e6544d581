//! The diagram of a failed check: the few messages that show the failure, with the last one marked.

use super::wire_log::{client_and_server, label, message_row, parse};
use crate::driver::Line;
use crate::ipc::scene::DiagramRow;
use crate::notebook::panel::{Panel, Tone};

/// Draws the messages in `lines`. The last one is marked in red, and has `note` under it.
pub fn failure_diagram(lines: &[Line], note: &str) -> Panel {
    let mut diagram = client_and_server();
    for (line, number) in lines.iter().zip(1..) {
        let tone = (number == lines.len()).then_some(Tone::Bad);
        let row = message_row(line.from_client, label_of(line));
        diagram.rows.push((tone, row));
    }
    let note = DiagramRow::Note(format!("✗ {note}"));
    diagram.rows.push((Some(Tone::Bad), note));
    Panel::default().diagram(&diagram)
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
