//! Draws sequence diagrams.
//!
//! A [`Diagram`] says what happened, and this module lays it out. It is drawn in monospaced
//! characters, so a notebook and a terminal show the same picture. Diagrams come from three places:
//! `wire_log` makes one from a connection's log, `failure` makes one from the messages of a failed
//! check, and a scene's program can send one in its report.

mod failure;
mod wire_log;

use super::panel::{Panel, Tone};
use super::plain;
use crate::ipc::scene::{Diagram, DiagramRow};
pub use failure::failure_diagram;
pub(super) use wire_log::{ClientLimits, wire_log_diagram};

/// The characters in each row, however many parties there are. Rows of this width fit a terminal
/// of 80 columns.
const WIDTH: usize = 78;

/// The characters of an arrow that are not its label: two lifelines, three strokes, the head and
/// the spaces around the label.
const ARROW_MARGIN: usize = 10;

/// The most rows that the label of one action may take.
const MAX_ACTION_ROWS: usize = 3;

/// If this variable is `words`, a diagram is not drawn. A terminal has no other way to show its text
/// form, and a screen reader makes little of the lines.
const DIAGRAMS: &str = "MCP_LAB_DIAGRAMS";
const MAX_CHARS_IN_WORDS: usize = 300;

impl Panel {
    /// Adds a sequence diagram to the panel, both drawn and in words.
    pub(super) fn diagram(self, diagram: &Diagram) -> Panel {
        let sentences = in_words(diagram);
        if std::env::var(DIAGRAMS).is_ok_and(|form| form == "words") {
            return self.listing(&sentences.join("\n"));
        }
        let layout = Layout::new(diagram.parties.len());
        let mut lines = vec![(None, layout.heading(&diagram.parties))];
        for (tone, row) in &diagram.rows {
            lines.extend(layout.draw(row).into_iter().map(|line| (*tone, line)));
        }
        self.drawing(&lines).drawing_in_words(&sentences)
    }
}

/// Gives a line for each row. It says in words what the drawing shows by position and by colour.
fn in_words(diagram: &Diagram) -> Vec<String> {
    let name = |party: &usize| diagram.parties.get(*party).map_or("", String::as_str);
    let line = |(tone, row): &(Option<Tone>, DiagramRow)| {
        let words = match row {
            DiagramRow::Arrow { from, to, label } => {
                format!("From {} to {}: {label}", name(from), name(to))
            }
            DiagramRow::Action { party, label, .. } => format!("At {}: {label}", name(party)),
            DiagramRow::Note(text) => format!("Note: {}", text.trim_start_matches(['✗', '…', ' '])),
            DiagramRow::Gap(count) => format!("Messages left out here: {count}"),
        };
        let words = shorten(&words, MAX_CHARS_IN_WORDS);
        match tone.filter(|_| !matches!(row, DiagramRow::Note(_))) {
            Some(tone) => format!("{words} (marked as {})", tone.in_words()),
            None => words,
        }
    };
    diagram.rows.iter().map(line).collect()
}

/// The columns of the lifelines. They are spread evenly from the left edge to the right edge.
struct Layout {
    columns: Vec<usize>,
}

impl Layout {
    fn new(parties: usize) -> Layout {
        let gaps = parties.max(2) - 1;
        let columns = (0..=gaps).map(|index| index * (WIDTH - 1) / gaps).collect();
        Layout { columns }
    }

    /// The column of a party's lifeline. A party that the diagram does not list gets the first.
    fn column(&self, party: usize) -> usize {
        self.columns.get(party).copied().unwrap_or(0)
    }

    /// A line with nothing on it but the lifelines, drawn with `stroke`.
    fn lifelines(&self, stroke: char) -> Line {
        let mut line = Line::blank();
        for &column in &self.columns {
            line.0[column] = stroke;
        }
        line
    }

    /// The parties' names, each above its lifeline.
    fn heading(&self, parties: &[String]) -> String {
        let mut line = Line::blank();
        for (name, column) in parties.iter().zip(&self.columns) {
            let name = shorten(name, WIDTH / parties.len());
            let length = name.chars().count();
            line.write(column.saturating_sub(length / 2).min(WIDTH - length), &name);
        }
        line.text()
    }

    /// The lines of one row.
    fn draw(&self, row: &DiagramRow) -> Vec<String> {
        match row {
            DiagramRow::Arrow { from, to, label } => self.arrow(*from, *to, label),
            DiagramRow::Action {
                party,
                symbol,
                label,
            } => self.action(*party, *symbol, label),
            DiagramRow::Note(text) => {
                let mut line = self.lifelines('│');
                line.write(5, &shorten(text, WIDTH - 6));
                vec![line.text()]
            }
            DiagramRow::Gap(count) => {
                let mut line = self.lifelines('┊');
                let text = format!("({count} more)");
                line.write((WIDTH - text.len()) / 2, &text);
                vec![line.text()]
            }
        }
    }

    /// An arrow has its label on it, next to the sender. If the arrow is too short for that, the
    /// label goes on a line of its own above the arrow.
    fn arrow(&self, from: usize, to: usize, label: &str) -> Vec<String> {
        let from = self.column(from);
        let to = self.column(to);
        let left = from.min(to);
        let right = from.max(to);
        let mut arrow = self.lifelines('│');
        for column in left + 1..right {
            arrow.0[column] = if arrow.0[column] == '│' {
                '┼'
            } else {
                '─'
            };
        }
        if from < to {
            arrow.write(from, "├");
            arrow.write(to - 1, "►");
        } else {
            arrow.write(to + 1, "◄");
            arrow.write(from, "┤");
        }

        let label = shorten(label, WIDTH - ARROW_MARGIN);
        let length = label.chars().count();
        let padded = format!(" {label} ");
        if length + ARROW_MARGIN <= right - left + 1 {
            let start = if from < to {
                from + 3
            } else {
                from - length - 4
            };
            arrow.write(start, &padded);
            return vec![arrow.text()];
        }
        let mut above = self.lifelines('│');
        above.write((left + 3).min(WIDTH - 3 - length), &padded);
        vec![above.text(), arrow.text()]
    }

    /// An action has its symbol on the party's lifeline, and its label on the side with more room.
    fn action(&self, party: usize, symbol: char, label: &str) -> Vec<String> {
        let column = self.column(party);
        let is_label_on_right = column < WIDTH / 2;
        let room = column.max(WIDTH - 1 - column) - 3;
        let label = shorten(label, room * MAX_ACTION_ROWS);
        let mut lines = Vec::new();
        for piece in plain::wrapped(&label, room) {
            let mut line = self.lifelines('│');
            let start = if is_label_on_right {
                column + 1
            } else {
                column - piece.chars().count() - 2
            };
            line.write(start, &format!(" {piece} "));
            if lines.is_empty() {
                line.0[column] = symbol;
            }
            lines.push(line.text());
        }
        lines
    }
}

/// One line of the picture.
struct Line([char; WIDTH]);

impl Line {
    fn blank() -> Line {
        Line([' '; WIDTH])
    }

    /// Writes `text` over whatever is there, from the column `start`.
    fn write(&mut self, start: usize, text: &str) {
        for (place, letter) in self.0.iter_mut().skip(start).zip(text.chars()) {
            *place = letter;
        }
    }

    fn text(&self) -> String {
        self.0.iter().collect()
    }
}

/// Makes `text` one line of at most `width` characters, which ends in `…` if it was cut.
fn shorten(text: &str, width: usize) -> String {
    let visible = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    if text.chars().count() > width {
        visible.take(width.saturating_sub(1)).chain(['…']).collect()
    } else {
        visible.collect()
    }
}

#[cfg(test)]
mod tests;
