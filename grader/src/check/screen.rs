//! Fits a report on the screen, so that `check watch` never scrolls the first failure away.

use crate::terminal::Listing;
use colored::Colorize;

/// From here on, most characters take two columns.
const FIRST_WIDE_CHAR: char = '\u{2e80}';

#[derive(Clone, Copy, PartialEq)]
pub struct Screen {
    rows: usize,
    columns: usize,
}

impl Screen {
    /// `None` if the output is not a terminal, or one that doesn't know its size.
    pub fn measure() -> Option<Screen> {
        grader::os::screen_size().map(|(rows, columns)| Screen { rows, columns })
    }

    /// As much of `listing` as fits above `below`. The passes are left out first, then the last lines.
    pub fn fit(self, listing: &Listing, lesson: &str, below: &str) -> String {
        // The cursor rests on a row of its own.
        let fits = |text: &str| self.rows_of(text) + self.rows_of(below) < self.rows;
        let whole = listing.to_string();
        if fits(&whole) {
            return whole;
        }
        let more = format!("  For the whole report: cargo run --bin check {lesson}").dimmed();
        let with = |lines: usize| {
            let kept: String = listing.rest[..lines]
                .iter()
                .map(|line| format!("{line}\n"))
                .collect();
            format!("{}\n{kept}{more}\n{}\n", listing.heading, listing.count)
        };
        let mut lines = listing.rest.len().min(self.rows);
        while lines > 1 && !fits(&with(lines)) {
            lines -= 1;
        }
        with(lines)
    }

    fn rows_of(self, text: &str) -> usize {
        let rows = |line| width(line).div_ceil(self.columns).max(1);
        self.wrap(text).lines().map(rows).sum()
    }

    /// Breaks long lines between words. A word that no row can hold is left to the terminal.
    pub fn wrap(self, text: &str) -> String {
        let mut wrapped = String::new();
        for line in text.lines() {
            let indent = line.len() - line.trim_start_matches(' ').len() + 2;
            let mut column = 0;
            for word in line.split_inclusive(' ') {
                let needed = width(word.trim_end());
                if column + needed > self.columns && indent + needed <= self.columns {
                    wrapped.truncate(wrapped.trim_end_matches(' ').len());
                    wrapped += &format!("\n{:indent$}", "");
                    column = indent;
                }
                wrapped += word;
                column += width(word);
            }
            wrapped.push('\n');
        }
        wrapped
    }
}

/// The columns that a line takes, without its colour codes.
fn width(line: &str) -> usize {
    let mut pieces = line.split('\x1b');
    let first = pieces.next();
    let after_codes = pieces.filter_map(|piece| Some(piece.split_once('m')?.1));
    let chars = first.into_iter().chain(after_codes).flat_map(str::chars);
    chars.map(|c| if c < FIRST_WIDE_CHAR { 1 } else { 2 }).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCREEN: Screen = Screen {
        rows: 24,
        columns: 80,
    };

    fn listing(passes: usize, failures: usize) -> Listing {
        let failure = |number| format!("\x1b[31m✗\x1b[0m failure {number}: {}", "茶".repeat(70));
        Listing {
            heading: "Lesson".into(),
            passes: vec!["a pass".into(); passes],
            rest: (1..=failures).map(failure).collect(),
            count: "the count".into(),
        }
    }

    #[test]
    fn a_long_report_keeps_its_first_failure_and_its_count() {
        let shown = SCREEN.fit(&listing(30, 30), "a", "\nkeys\n");
        // Three short lines, two below, one for the cursor, and two rows for each failure.
        assert!(
            shown.contains("failure 1:") && shown.contains("failure 9:"),
            "{shown}"
        );
        assert!(
            !shown.contains("failure 10:") && !shown.contains("a pass"),
            "{shown}"
        );
        assert!(shown.ends_with("the count\n"));
    }

    #[test]
    fn lines_break_between_words_and_colours_take_no_room() {
        let screen = Screen {
            rows: 24,
            columns: 14,
        };
        assert_eq!(
            screen.wrap("  \x1b[31m✗\x1b[0m refuse all other calls\n\nend\n"),
            "  \x1b[31m✗\x1b[0m refuse all\n    other\n    calls\n\nend\n"
        );
    }

    #[test]
    fn a_short_report_is_shown_whole() {
        let short = listing(3, 2);
        assert_eq!(SCREEN.fit(&short, "a", "keys\n"), short.to_string());
    }
}
