//! Reads a gradebook that Canvas or Moodle exported, and a spreadsheet may have saved again.

use super::cells::plain;
use super::other_rows::{is_header, is_summary, is_test_student};
use super::table;
use super::worksheet::Worksheet;
use anyhow::{Context, Result, bail, ensure};
use grader::text::one_line;
use std::path::Path;

const MAX_TITLE_ROWS: usize = 10;
/// The columns that identify a student, apart from their name. Canvas reads them by position, so
/// they are in the order that it requires.
const PERSON_COLUMNS: [&str; 9] = [
    "id",
    "sis user id",
    "sis login id",
    "integration id",
    "root account",
    "section",
    "username",
    "id number",
    "email address",
];
/// If no LMS named a submission, its name is looked up in these columns too.
pub const LOGINS: [&str; 5] = [
    "sis login id",
    "sis user id",
    "email address",
    "username",
    "id number",
];

#[derive(Clone, Copy)]
pub enum Kind {
    Canvas,
    /// An assignment's grading worksheet, which has participant numbers.
    MoodleWorksheet(Worksheet),
    /// The course's grade export, which has only names.
    MoodleGrades,
}

#[derive(Clone)]
pub struct Gradebook {
    pub kind: Kind,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// The id of the account that Canvas makes for Student View, whose row is left out.
    pub test_student: Option<String>,
    name_columns: Vec<usize>,
    id_column: Option<usize>,
}

impl Gradebook {
    pub fn read(path: &Path) -> Result<Gradebook> {
        let text = table::read_text(path)?;
        let found = table::SEPARATORS
            .into_iter()
            .find_map(|separator| Gradebook::parse(&text, separator));
        let book = found.context(
            "it has no header that Canvas (Student, ID) or Moodle (Identifier, Grade; or First name, Last name) \
             writes. Export it again as CSV. In another language than English, only Moodle's grading worksheet \
             can be read, as it was downloaded, and only if it is marked in points rather than on a scale",
        )?;
        let is_too_long = |row: &&Vec<String>| table::is_too_long(row, &book.header);
        if let Some(row) = book.rows.iter().find(is_too_long) {
            bail!(
                "the row that starts `{}` has more cells than the header. Export it again",
                one_line(&row[0], 60)
            );
        }
        Ok(book)
    }

    /// A gradebook with no grades. Each row has a name, and then a Canvas id or a blank.
    pub fn of_people(rows: Vec<Vec<String>>) -> Gradebook {
        Gradebook {
            kind: Kind::Canvas,
            header: vec!["Student".into(), "ID".into()],
            rows,
            test_student: None,
            name_columns: vec![0],
            id_column: Some(1),
        }
    }

    fn parse(text: &str, separator: u8) -> Option<Gradebook> {
        let mut rows = table::rows(text, separator);
        // Anything above the header is a title that someone added.
        let by_header = |at: usize| Some((at, Gradebook::from_header(&rows[at])?));
        let by_position = |at: usize| {
            let sheet = Worksheet::by_position(&rows[at], &rows[at + 1..])?;
            Some((at, Gradebook::of_worksheet(&rows[at], sheet)))
        };
        let (at, mut book) = (0..rows.len())
            .find_map(by_header)
            .or_else(|| (0..rows.len().min(MAX_TITLE_ROWS)).find_map(by_position))?;
        for mut row in rows.split_off(at + 1) {
            row.resize(row.len().max(book.header.len()), String::new());
            if is_test_student(&book, &row) {
                book.test_student = book.id(&row).map(String::from);
            } else if !is_summary(&book, &row) && !is_header(&book, &row) {
                book.rows.push(row);
            }
        }
        Some(book)
    }

    fn from_header(header: &[String]) -> Option<Gradebook> {
        let at = |name: &str| header.iter().position(|cell| plain(cell) == name);
        let both = |first, last| Some(vec![at(first)?, at(last)?]);
        let (kind, name_columns, id_column) = if let Some(id) = at("id")
            && let Some(names) = at("student")
                .map(|name| vec![name])
                .or(both("firstname", "lastname"))
        {
            (Kind::Canvas, names, Some(id))
        } else if let Some(sheet) = Worksheet::in_english(header) {
            return Some(Gradebook::of_worksheet(header, sheet));
        } else {
            (
                Kind::MoodleGrades,
                both("first name", "last name").or(both("first name", "surname"))?,
                None,
            )
        };
        Some(Gradebook {
            kind,
            header: header.into(),
            rows: Vec::new(),
            test_student: None,
            name_columns,
            id_column,
        })
    }

    fn of_worksheet(header: &[String], sheet: Worksheet) -> Gradebook {
        Gradebook {
            kind: Kind::MoodleWorksheet(sheet),
            header: header.into(),
            rows: Vec::new(),
            test_student: None,
            name_columns: sheet.name.into_iter().collect(),
            id_column: Some(sheet.id),
        }
    }

    pub fn is_locked(&self, row: usize) -> bool {
        let column = self.worksheet().and_then(|sheet| sheet.can_be_changed);
        column.is_some_and(|column| plain(&self.rows[row][column]) == "no")
    }

    pub fn worksheet(&self) -> Option<Worksheet> {
        match self.kind {
            Kind::MoodleWorksheet(sheet) => Some(sheet),
            _ => None,
        }
    }

    pub fn column(&self, name: &str) -> Option<usize> {
        self.header.iter().position(|cell| plain(cell) == name)
    }

    pub fn name(&self, row: &[String]) -> String {
        self.name_columns
            .iter()
            .map(|&at| row[at].trim())
            .collect::<Vec<_>>()
            .join(" ")
    }

    pub fn name_or_id(&self, row: &[String]) -> String {
        let name = Some(self.name(row)).filter(|name| !name.is_empty());
        name.or(self.id(row).map(String::from)).unwrap_or_default()
    }

    /// The row's id: the 12 of Canvas's `12`, or of Moodle's `Participant 12`.
    pub fn id<'a>(&self, row: &'a [String]) -> Option<&'a str> {
        let mut id = row[self.id_column?].trim();
        if self.worksheet().is_some() {
            id = id.trim_start_matches(|c: char| !c.is_ascii_digit());
        }
        // A data tool may have saved the number as 12.0.
        Some(id.strip_suffix(".0").unwrap_or(id)).filter(|id| !id.is_empty())
    }

    /// False for the rows about the assignments, which Canvas puts above the students.
    pub fn is_person(&self, row: &[String]) -> bool {
        self.id(row).is_some() || (!self.name(row).trim().is_empty() && !self.is_points_row(row))
    }

    fn is_points_row(&self, row: &[String]) -> bool {
        row.iter().any(|cell| plain(cell) == "points possible")
    }

    /// Canvas's row of each assignment's full marks.
    pub fn points_row(&self) -> Option<&Vec<String>> {
        self.rows.iter().find(|row| self.is_points_row(row))
    }

    /// The columns that an LMS finds a student by. Canvas refuses a file without `Section`.
    pub fn identity_columns(&self) -> Vec<usize> {
        let mut columns: Vec<usize> = self.worksheet().map(|sheet| sheet.id).into_iter().collect();
        let mut names = self.name_columns.clone();
        names.sort();
        let others = PERSON_COLUMNS.iter().filter_map(|name| self.column(name));
        for at in names.into_iter().chain(others) {
            if !columns.contains(&at) {
                columns.push(at);
            }
        }
        columns
    }

    /// What full marks are in `column`, as the file writes it.
    pub fn full_marks(&self, column: usize) -> Option<&str> {
        let cell = match self.kind {
            Kind::Canvas => &self.points_row()?[column],
            _ => &self.rows.iter().find(|row| self.id(row).is_some())?[self.worksheet()?.maximum?],
        };
        Some(cell.trim())
    }

    /// The columns that hold an assignment's grades. Totals that the LMS works out are left out.
    pub fn grade_columns(&self) -> Vec<usize> {
        let is_grade = |at: &usize| {
            let name = plain(&self.header[*at]);
            let bracketed = name
                .strip_suffix(')')
                .and_then(|name| name.rsplit_once('('))
                .map(|(_, inside)| inside);
            match self.kind {
                Kind::Canvas => bracketed.is_some_and(|id| id.parse::<u64>().is_ok()),
                Kind::MoodleWorksheet(sheet) => sheet.grade == *at,
                Kind::MoodleGrades => bracketed == Some("real") && !name.ends_with("total (real)"),
            }
        };
        (0..self.header.len()).filter(is_grade).collect()
    }

    /// Finds the one column whose heading has the name `wanted`, or else the lesson's title. If there
    /// is not exactly one, the error tells the user to choose with `how_to_choose`.
    pub fn grade_column(
        &self,
        wanted: Option<&str>,
        lesson_title: &str,
        how_to_choose: &str,
    ) -> Result<usize> {
        if let Some(sheet) = self.worksheet() {
            ensure!(
                sheet.scale.is_none(),
                "the assignment is marked on a scale, and Moodle would skip a number. Set its grade's type to \
                 Point and download the worksheet again, or choose each word yourself from scores.csv"
            );
        }
        let grades = self.grade_columns();
        let words = plain(wanted.unwrap_or(lesson_title));
        // "Unit A" must not pick "Unit Assessment".
        let names_it = |at: &usize| {
            let name = plain(&self.header[*at]);
            name.match_indices(&words).any(|(start, _)| {
                !name[..start].ends_with(char::is_alphanumeric)
                    && !name[start + words.len()..].starts_with(char::is_alphanumeric)
            })
        };
        // Someone may have added a column by hand, from which Canvas will make a new assignment.
        let may_be_added = |at: &usize| {
            let is_computed = |row: &Vec<String>| plain(&row[*at]) == "(read only)";
            self.worksheet().is_none()
                && !self.name_columns.contains(at)
                && !PERSON_COLUMNS.contains(&words.as_str())
                && !self.rows.iter().any(is_computed)
        };
        let exact: Vec<usize> = (0..self.header.len())
            .filter(|at| {
                plain(&self.header[*at]) == words && (grades.contains(at) || may_be_added(at))
            })
            .collect();
        let found: Vec<usize> = match wanted {
            Some(_) if !exact.is_empty() => exact,
            None if self.worksheet().is_some() => grades.clone(),
            _ => grades.iter().copied().filter(names_it).collect(),
        };
        if let [only] = found[..] {
            return Ok(only);
        }
        let choices: Vec<String> = grades
            .iter()
            .map(|&at| format!("`{}`", one_line(&self.header[at], 80)))
            .collect();
        bail!(
            "{} columns match `{}`. Choose one with {how_to_choose}. The grade columns are: {}",
            found.len(),
            wanted.unwrap_or(lesson_title),
            if choices.is_empty() {
                "none, so make the assignment first".into()
            } else {
                choices.join(", ")
            }
        )
    }
}
