//! A student's code with its line numbers, and the part of it that fits on a page.

use grader::report::Place;
use grader::text::one_line;

/// The characters of code in one printed row. A longer line takes more rows.
const COLUMNS: usize = 92;
const MAX_LINE_CHARS: usize = 500;
/// What follows a line of interest says more than what comes before it.
const COST_OF_A_LINE_BEFORE: usize = 3;

#[derive(Clone, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

#[derive(Clone)]
pub struct Line {
    /// The file or the cell that it is in.
    pub source: String,
    pub number: usize,
    pub text: String,
    /// Whether the questions need it. If the code is too long, the lines around these are shown.
    pub is_needed: bool,
}

impl Line {
    pub fn is_at(&self, place: &Place) -> bool {
        self.number == place.line && self.source == place.source
    }
}

/// One row of an excerpt.
pub enum Row<'a> {
    /// The name of the file or the cell that the next lines are in.
    Source(&'a str),
    /// It stands for lines that are left out.
    Gap,
    Code(&'a Line),
}

/// How many printed rows a text takes. A character outside ASCII may be twice as wide.
pub fn rows_of(text: &str) -> usize {
    let width = |letter: char| if letter.is_ascii() { 1 } else { 2 };
    let width: usize = text.chars().map(width).sum();
    width.div_ceil(COLUMNS).max(1)
}

impl Listing {
    pub fn add(&mut self, source: &str, first_line: usize, code: &str) {
        let lines = code.lines().zip(first_line..).map(|(text, number)| Line {
            source: source.into(),
            number,
            text: one_line(&text.trim_end().replace('\t', "    "), MAX_LINE_CHARS),
            is_needed: false,
        });
        self.lines.extend(lines);
    }

    pub fn keep(&mut self, is_needed: impl Fn(&Line) -> bool) {
        for line in &mut self.lines {
            line.is_needed |= is_needed(line);
        }
    }

    pub fn has_several_sources(&self) -> bool {
        let mut pairs = self.lines.windows(2);
        pairs.any(|pair| pair[0].source != pair[1].source)
    }

    pub fn all(&self) -> Vec<Row<'_>> {
        self.rows(&(0..self.lines.len()).collect::<Vec<_>>())
    }

    /// As much as fits in `room` printed rows, beginning with the lines that are needed.
    pub fn excerpt(&self, room: usize) -> Vec<Row<'_>> {
        let mut nearest_first: Vec<usize> = (0..self.lines.len()).collect();
        let distances = self.distances();
        nearest_first.sort_by_key(|&index| distances[index]);
        let with_first = |count: usize| {
            let mut shown = nearest_first[..count].to_vec();
            shown.sort_unstable();
            self.rows(&shown)
        };
        let counts = (0..=room.min(self.lines.len())).rev();
        let mut excerpts = counts.map(with_first);
        let fitting = excerpts.find(|rows| height(rows) <= room);
        fitting.unwrap_or_default()
    }

    /// How far each line is from one that is needed.
    fn distances(&self) -> Vec<usize> {
        let mut distances: Vec<usize> = Vec::new();
        for line in &self.lines {
            let above = distances.last().copied().unwrap_or(usize::MAX);
            distances.push(if line.is_needed {
                0
            } else {
                above.saturating_add(1)
            });
        }
        for index in (1..distances.len()).rev() {
            let from_below = distances[index].saturating_add(COST_OF_A_LINE_BEFORE);
            distances[index - 1] = distances[index - 1].min(from_below);
        }
        distances
    }

    /// `shown` has the indexes of some lines, in order.
    fn rows(&self, shown: &[usize]) -> Vec<Row<'_>> {
        let mut rows = Vec::new();
        let mut last: Option<&Line> = None;
        for &index in shown {
            let line = &self.lines[index];
            match last.filter(|last| last.source == line.source) {
                None => rows.push(Row::Source(&line.source)),
                Some(last) if last.number + 1 < line.number => rows.push(Row::Gap),
                Some(_) => {}
            }
            rows.push(Row::Code(line));
            last = Some(line);
        }
        rows
    }
}

pub fn height(rows: &[Row]) -> usize {
    let height = |row: &Row| match row {
        Row::Source(name) => rows_of(name),
        Row::Gap => 1,
        Row::Code(line) => rows_of(&line.text),
    };
    rows.iter().map(height).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(rows: Vec<Row>) -> String {
        let word = |row| match row {
            Row::Source(name) => name.to_string(),
            Row::Gap => "..".into(),
            Row::Code(line) => line.number.to_string(),
        };
        rows.into_iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn long_code_is_cut_to_the_lines_around_those_that_are_needed() {
        let mut listing = Listing::default();
        listing.add("a.py", 1, &"x\n".repeat(100));
        assert_eq!(shown(listing.excerpt(4)), "a.py 1 2 3");
        listing.keep(|line| [20, 90].contains(&line.number));
        assert_eq!(shown(listing.excerpt(8)), "a.py 20 21 22 .. 90 91 92");
        assert_eq!(listing.excerpt(101).len(), 101);
    }

    #[test]
    fn a_line_that_wraps_takes_more_of_the_room() {
        let mut listing = Listing::default();
        listing.add("cell 2", 7, &format!("{}\nb\nc", "茶".repeat(COLUMNS)));
        assert_eq!(shown(listing.excerpt(4)), "cell 2 7 8");
    }
}
