//! Finds the columns of a Moodle assignment's grading worksheet.

use super::cells::{is_number, plain};

/// The index of each column.
#[derive(Clone, Copy, Default)]
pub struct Worksheet {
    pub id: usize,
    /// A worksheet for blind marking has no names.
    pub name: Option<usize>,
    /// Only an assignment that is handed in by groups has it.
    pub group: Option<usize>,
    pub grade: usize,
    pub maximum: Option<usize>,
    pub scale: Option<usize>,
    pub can_be_changed: Option<usize>,
    pub last_graded: Option<usize>,
    pub comments: Option<usize>,
}

impl Worksheet {
    pub fn in_english(header: &[String]) -> Option<Worksheet> {
        let at = |name: &str| header.iter().position(|cell| plain(cell) == name);
        Some(Worksheet {
            id: at("identifier")?,
            name: at("full name"),
            group: at("group"),
            grade: at("grade")?,
            maximum: at("maximum grade"),
            scale: at("scale"),
            can_be_changed: at("grade can be changed"),
            last_graded: at("last modified (grade)"),
            comments: at("feedback comments"),
        })
    }

    /// Finds the columns of a worksheet in any language. Moodle translates the headers, but keeps their
    /// order: identifier, name, …, status, group, grade, maximum, can be changed, a date, …, a date,
    /// comments. The maximum is found first, since it has the same number in every row.
    pub fn by_position(header: &[String], rows: &[Vec<String>]) -> Option<Worksheet> {
        let all = |column: usize, fits: &dyn Fn(&str) -> bool| {
            let cell_fits = |row: &Vec<String>| row.get(column).is_some_and(|c| fits(c.trim()));
            rows.iter().all(cell_fits)
        };
        let word = participant_word(rows.first()?[0].trim())?;
        if participant_word(&header[0]).is_some()
            || !all(0, &|id| participant_word(id) == Some(word))
        {
            return None;
        }
        let is_date =
            |cell: &str| cell == "-" || (cell.contains(char::is_numeric) && !is_number(cell));
        let is_maximum = |&at: &usize| {
            all(at, &|cell| is_number(cell) && cell == rows[0][at].trim())
                && all(at - 1, &|cell| cell.is_empty() || is_number(cell))
                && (all(at + 2, &is_date) || all(at + 3, &is_date))
        };
        let [maximum] = (3..header.len()).filter(is_maximum).collect::<Vec<_>>()[..] else {
            return None;
        };
        let last = header.len() - 1;
        let is_time = |cell: &str| cell == "-" || (is_date(cell) && cell.contains([':', '.']));
        let has_comments = all(last - 1, &is_date) && !all(last, &is_time);
        Some(Worksheet {
            name: (maximum > 3).then_some(1),
            // With no groups, this column is the status. That does no harm, since no submission has a
            // status for its name.
            group: Some(maximum - 2),
            grade: maximum - 1,
            maximum: Some(maximum),
            last_graded: Some(last - usize::from(has_comments)),
            comments: has_comments.then_some(last),
            ..Worksheet::default()
        })
    }
}

/// Returns the word `Participant` from `Participant 12`, in any language. That word is also
/// everyone's name in a blind download.
pub fn participant_word(identifier: &str) -> Option<&str> {
    let word = identifier.trim_end_matches(|c: char| c.is_ascii_digit());
    (word.len() < identifier.len() && word.contains(char::is_alphabetic)).then(|| word.trim())
}
