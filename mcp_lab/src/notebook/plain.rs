//! Lays out a panel's plain text, to fit the terminal if there is one.

use crate::ipc::editor::COLUMNS;

const GAP: &str = "  ";
/// A table that is still too wide is left for the terminal to wrap.
const NARROWEST_COLUMN: usize = 12;

/// The width of the terminal. In a notebook there is no limit, because the browser wraps the text.
pub(super) fn columns() -> usize {
    let given = std::env::var(COLUMNS).ok();
    given.and_then(|n| n.parse().ok()).unwrap_or(usize::MAX)
}

/// Breaks each line after a space or a comma. A line that has neither is broken where it is full.
pub(super) fn wrapped(text: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    for mut rest in text.lines() {
        while let Some((full, next)) = rest.char_indices().nth(width.max(1)) {
            let after = |mark| rest[..full].rfind(mark).map(|at| at + 1);
            let near = |end: &usize| *end > full / 2;
            // A path stays whole if a line of its own can hold it.
            let word_fits = |end: &usize| {
                rest[*end..]
                    .chars()
                    .take_while(|c| *c != ' ')
                    .nth(width)
                    .is_none()
            };
            let space = after(' ').filter(|end| near(end) || word_fits(end));
            let end = space.or(after(',').filter(near));
            let (line, more) = rest.split_at(end.filter(|_| next != ' ').unwrap_or(full));
            lines.push(line.trim_end());
            rest = more.trim_start();
        }
        lines.push(rest);
    }
    lines
}

/// Lays out a table. Its widest columns are made narrower until it fits in `room` characters.
pub(super) fn table(rows: &[Vec<&str>], room: usize) -> String {
    let width = |column: usize| {
        let lines = rows.iter().flat_map(|row| row[column].lines());
        lines.map(|line| line.chars().count()).max().unwrap_or(0)
    };
    let mut widths: Vec<usize> = (0..rows[0].len()).map(width).collect();
    let room = room.saturating_sub(GAP.len() * widths.len().saturating_sub(1));
    for _ in room..widths.iter().sum() {
        let widest = widths.iter_mut().max();
        if let Some(widest) = widest.filter(|width| **width > NARROWEST_COLUMN) {
            *widest -= 1;
        }
    }
    let mut lines = Vec::new();
    for row in rows {
        let cells = row.iter().zip(&widths);
        let cells: Vec<_> = cells
            .map(|(cell, &width)| (wrapped(cell, width), width))
            .collect();
        for line in 0..cells.iter().map(|(own, _)| own.len()).max().unwrap_or(0) {
            let parts = cells
                .iter()
                .map(|(own, width)| format!("{:width$}{GAP}", own.get(line).unwrap_or(&"")));
            lines.push(parts.collect::<String>().trim_end().to_string());
        }
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wide_table_wraps_inside_its_columns() {
        let rows = [
            vec!["id", "what happened"],
            vec!["7", "the café ran out of pistachio"],
            vec!["8", "[1111,2222,3333,4444]"],
        ];
        assert_eq!(
            super::table(&rows, 20),
            "id  what happened\n7   the café ran out\n    of pistachio\n8   [1111,2222,3333,\n    4444]"
        );
    }
}
