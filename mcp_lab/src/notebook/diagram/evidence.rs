//! The few messages that show a failure, drawn with no marks but the one that is given.

use super::reading::{Arrow, label, parse};
use super::{WIDTH, fit, shaft};
use crate::driver::Line;
use crate::notebook::panel::{Panel, Tone};

/// Draws `lines`, with `note` under the last.
pub fn evidence(lines: &[Line], note: &str) -> Panel {
    let parties = format!("client{}server", " ".repeat(WIDTH - 10));
    let mut rows = vec![(None, parties)];
    for (
        Line {
            from_client,
            head,
            text,
        },
        number,
    ) in lines.iter().zip(1..)
    {
        let said = match parse(text, text.len()) {
            message if message.is_object() => label(&message, text, text.len()),
            _ => text.clone(),
        };
        let label = [head.as_str(), &said].join(if head.is_empty() || said.is_empty() {
            ""
        } else {
            ": "
        });
        let arrow = Arrow {
            to_server: *from_client,
            label,
            note: None,
        };
        rows.push(((number == lines.len()).then_some(Tone::Bad), shaft(&arrow)));
    }
    let note = fit(&format!("    ✗ {note}"), WIDTH);
    rows.push((Some(Tone::Bad), format!("│{note:<WIDTH$}│")));
    Panel::default().drawing(&rows)
}
