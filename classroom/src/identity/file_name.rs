//! Reads a student out of the name that Canvas, Moodle or a person gave one file.
//!
//! People put numbers in names too, as in `ada_10_15_final.rs`. So a number is taken for an id only
//! where it can hardly be anything else.

use super::key::StudentKey;
use super::student::{CanvasUser, Student};
use crate::dates::{Date, YEARS};
use grader::language::Language;

/// Canvas numbers all the files of a site, so its file ids are large. A smaller number may be a
/// version, a week or a month.
const MIN_CERTAIN_UPLOAD: u64 = 100;
/// The 31st of December, written as one number.
const LAST_DAY_AND_MONTH: u64 = 3112;
const MOODLE_SEPARATOR: &str = "_assignsubmission_";

/// All that the name of a file or a folder says.
#[derive(Default)]
pub struct ParsedName {
    pub student: Student,
    /// Whether Canvas marked the file as late.
    pub late: bool,
    /// Canvas's id of the file, or 0.
    pub upload: u64,
    /// The name that the student gave the file.
    pub original: String,
}

/// Returns `None` if neither Canvas nor Moodle could have written this name. `all_from_canvas` says
/// that Canvas seems to have named every other file too, which makes a small file id believable.
pub fn parse_lms_name(name: &str, all_from_canvas: bool) -> Option<ParsedName> {
    // A student may upload to one LMS a file that the other has named. Each LMS adds its part in
    // front, so the start of the name decides.
    let start = name.split(MOODLE_SEPARATOR).next()?;
    let as_canvas = |name| parse_anonymous(name).or_else(|| parse_canvas(name, all_from_canvas));
    match as_canvas(start) {
        Some(_) => as_canvas(name),
        None => parse_moodle(name),
    }
}

/// Takes the whole name for the student's, apart from a file's usual extensions.
pub fn parse_plain_name(text: &str, is_file: bool) -> ParsedName {
    let extensions = ["ipynb", "json", "rs", "txt", "zip", "html", "pdf"];
    let mut name = text;
    while is_file
        && let Some((stem, extension)) = name.rsplit_once('.')
        && !stem.is_empty()
        && (extensions.contains(&extension.to_lowercase().as_str())
            || Language::of_file(name).is_some())
    {
        name = stem;
    }
    ParsedName {
        student: Student::named(name),
        original: text.into(),
        ..ParsedName::default()
    }
}

/// Whether a number may be a year or a date, such as `2026` or `20261001`.
pub fn could_be_date(number: &str) -> bool {
    number.parse().is_ok_and(|year| YEARS.contains(&year)) || Date::find(number).is_some()
}

/// Reads `Full Name_123_assignsubmission_file`. In a download with no folders, `_` and the file's
/// own name follow. A group has its name and id there, and Moodle's default group has no id.
fn parse_moodle(text: &str) -> Option<ParsedName> {
    let (owner, rest) = text.split_once(MOODLE_SEPARATOR)?;
    let student = match owner.rsplit_once('_').filter(|(_, id)| is_digits(id)) {
        Some((name, id)) => Student {
            moodle_id: Some(id.into()),
            ..Student::new(StudentKey::moodle_id(id), name)
        },
        None => Student::named(owner),
    };
    Some(ParsedName {
        student,
        original: rest.split_once('_').map_or("", |(_, file)| file).into(),
        ..ParsedName::default()
    })
}

/// Reads Canvas's `[LATE_]anon_Xk3pQ_fileid_original`. The five characters may all be digits.
fn parse_anonymous(text: &str) -> Option<ParsedName> {
    let after_late = text.strip_prefix("LATE_");
    let rest = after_late.unwrap_or(text).strip_prefix("anon_")?;
    let (id, rest) = rest.split_once('_')?;
    if id.len() != 5 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return None;
    }
    let (upload, original) = upload_and_original(rest)?;
    let mut student = Student::anonymous(id);
    if upload > 0 {
        student.uploads.insert(upload);
        student.last_upload_name = original.into();
    }
    Some(ParsedName {
        student,
        late: after_late.is_some(),
        upload,
        original: original.into(),
    })
}

/// Reads Canvas's `name_[LATE_]userid_fileid_original`.
fn parse_canvas(text: &str, all_from_canvas: bool) -> Option<ParsedName> {
    let readings = canvas_readings(text)?;
    let likely_ones = |allow_small_upload| -> Vec<&Reading> {
        let is_likely = |reading: &&Reading| reading.is_likely(text, allow_small_upload);
        readings.iter().filter(is_likely).collect()
    };
    let mut likely = likely_ones(false);
    if likely.is_empty() {
        likely = likely_ones(all_from_canvas);
    }
    // Only the roster can decide between two readings. Until it does, a number of one or two digits
    // is shown as a part of the name.
    let with_long_id = likely.iter().find(|reading| reading.id.len() > 2);
    let best_likely = with_long_id.or(likely.first()).copied();
    let best = best_likely.or(readings.first())?;

    let shown_name = if best.name.is_empty() {
        best.id
    } else {
        best.name
    };
    let key = StudentKey::canvas_id_and_name(best.id, best.name);
    let mut student = Student::new(key, shown_name);
    for reading in &readings {
        student.add_canvas_user(CanvasUser {
            name: reading.name.into(),
            id: reading.id.into(),
            is_proven: likely.len() == 1 && std::ptr::eq(reading, best),
        });
    }
    if !likely.is_empty() {
        student.canvas_id = Some(best.id.into());
    }
    if best.upload > 0 {
        student.uploads.insert(best.upload);
        student.last_upload_name = best.original.into();
    }
    Some(ParsedName {
        student,
        late: best.late,
        upload: best.upload,
        original: best.original.into(),
    })
}

/// A student's name can end in a number, and a file's own name can start with one. So a name such
/// as `team_2_101_9001_a.rs` has two readings: user 2 with file 101, and user 101 with file 9001.
fn canvas_readings(text: &str) -> Option<Vec<Reading<'_>>> {
    let mut underscores = text.match_indices('_').map(|(index, _)| index);
    let first = underscores.find(|&index| Reading::at(text, index).is_some())?;
    // `LATE` always comes just before the user id, which leaves only one reading.
    let second = underscores.next();
    let second = second.filter(|_| !text[..first].ends_with("_LATE"));
    // The numbers of a date are no ids, so both ids must come before any date.
    let date_start = match Date::find(&text[first..]) {
        Some(date) if date.is_certain => first + date.span.start,
        _ => text.len(),
    };
    let readings = [first]
        .into_iter()
        .chain(second)
        .filter_map(|index| Reading::at(text, index))
        .filter(|reading| text.len() - reading.original.len() <= date_start)
        .collect();
    Some(readings)
}

/// One way to split a name into the parts that Canvas writes.
struct Reading<'a> {
    name: &'a str,
    late: bool,
    id: &'a str,
    upload: u64,
    original: &'a str,
}

impl Reading<'_> {
    /// The reading in which the user id follows the underscore at this index.
    fn at(text: &str, underscore: usize) -> Option<Reading<'_>> {
        let name = &text[..underscore];
        let (id, rest) = text[underscore + 1..].split_once('_')?;
        let (upload, original) = upload_and_original(rest).filter(|_| is_digits(id))?;
        let before_late = name.strip_suffix("_LATE").or(name.strip_suffix("_late"));
        Some(Reading {
            name: before_late.unwrap_or(name),
            late: before_late.is_some(),
            id,
            upload,
            original,
        })
    }

    /// Whether Canvas is more likely than a person to have written this.
    fn is_likely(&self, text: &str, allow_small_upload: bool) -> bool {
        // Canvas writes names in lower case with no spaces, and starts no number with a zero.
        let is_canvas_name = !self
            .name
            .contains(|c: char| c.is_ascii_uppercase() || c == ' ');
        let both_ids = format!("_{}_{}_", self.id, self.upload);
        let is_padded = self.id.starts_with('0') || (self.upload > 0 && !text.contains(&both_ids));
        if !is_canvas_name || is_padded {
            return false;
        }
        // A person would not write `LATE`, or Canvas's name for a typed entry, in just that place.
        if self.late || self.upload == 0 {
            return true;
        }
        // These are dates such as `1001_2026`, `2026_1001` and `20261001_17`.
        let is_date = u32::try_from(self.upload).is_ok_and(|year| YEARS.contains(&year))
            || (could_be_date(self.id) && self.upload <= LAST_DAY_AND_MONTH);
        !is_date && (allow_small_upload || self.upload >= MIN_CERTAIN_UPLOAD)
    }
}

/// Splits `fileid_original`. A typed entry is called `text.html` or `link.html`, and has no file id.
fn upload_and_original(rest: &str) -> Option<(u64, &str)> {
    match rest.split_once('_') {
        Some((file_id, original)) if is_digits(file_id) => Some((file_id.parse().ok()?, original)),
        _ if ["text.html", "link.html"].contains(&rest) => Some((0, rest)),
        _ => None,
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
