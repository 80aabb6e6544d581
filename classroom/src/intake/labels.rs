//! Reads a student out of the name that Canvas, Moodle or a person gave a file.
//!
//! People put numbers in names too, so a number is an id only where nothing else fits.

use super::student::{CanvasUser, Student, same_students};
use crate::dates::{Date, YEARS};
use std::collections::BTreeSet;

/// Canvas counts all the files of a site. A smaller number may be a version, a week or a month.
const LEAST_SURE_UPLOAD: u64 = 100;
/// Fewer can have numbers of their own that differ by chance.
const LEAST_SURE_CLASS: usize = 3;
const LAST_DAY_AND_MONTH: u64 = 3112;

#[derive(Default)]
pub struct Label {
    pub student: Student,
    pub late: bool,
    pub upload: u64,
    /// The name that the student gave the file.
    pub original: String,
}

/// How many students an LMS has named in these file names.
pub fn owners_among<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    // Two are enough here, since a mistake only asks for the ZIP again.
    let all_alike = canvas_class_size(names.clone()) >= 2;
    let labels: Vec<_> = names
        .filter_map(|name| lms_label(name, all_alike))
        .collect();
    let students = labels.iter().map(|label| &label.student);
    same_students(
        &students
            .filter(|one| !one.is_in_doubt())
            .collect::<Vec<_>>(),
    )
    .len()
}

pub fn are_all_from_canvas<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    canvas_class_size(names) >= LEAST_SURE_CLASS
}

/// 0 unless each student has an id of their own. Months, weeks and versions are shared.
fn canvas_class_size<'a>(names: impl Iterator<Item = &'a str>) -> usize {
    let owner = |name| lms_label(name, true).map(|label| label.student);
    let owner = |name| owner(name).and_then(|student| Some((student.name, student.canvas_id?)));
    let owners = names
        .map(owner)
        .collect::<Option<BTreeSet<_>>>()
        .unwrap_or_default();
    let (names, ids): (BTreeSet<_>, BTreeSet<_>) = owners.iter().cloned().unzip();
    if ids.len() == owners.len() {
        names.len()
    } else {
        0
    }
}

/// `among_its_like` says that Canvas seems to have named every file beside this one.
pub fn lms_label(name: &str, among_its_like: bool) -> Option<Label> {
    // Either may hold a file that was named for the other. The outer name comes first.
    let start = name.split("_assignsubmission_").next()?;
    let canvas = |name| anonymous_label(name).or_else(|| canvas_label(name, among_its_like));
    match canvas(start) {
        Some(_) => canvas(name),
        None => moodle_label(name),
    }
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// `Full Name_123_assignsubmission_file`, then `_` and the file's name if there are no folders.
/// A group has its name and id there, and the default group has no id.
fn moodle_label(text: &str) -> Option<Label> {
    let (owner, rest) = text.split_once("_assignsubmission_")?;
    let student = match owner.rsplit_once('_').filter(|(_, id)| is_number(id)) {
        Some((name, id)) => Student {
            moodle_id: Some(id.into()),
            ..Student::new(format!("moodle:{id}"), name)
        },
        None => Student::named(owner),
    };
    Some(Label {
        student,
        original: rest.split_once('_').map_or("", |(_, file)| file).into(),
        ..Label::default()
    })
}

/// `[LATE_]anon_Xk3pQ_fileid_original`. The five characters may all be digits.
fn anonymous_label(text: &str) -> Option<Label> {
    let on_time = text.strip_prefix("LATE_");
    let (id, rest) = (on_time.unwrap_or(text).strip_prefix("anon_")?).split_once('_')?;
    let (upload, original) = upload_and_original(rest)?;
    let mut student = Student::anonymous(id);
    student.uploads.extend((upload > 0).then_some(upload));
    (id.len() == 5 && id.bytes().all(|byte| byte.is_ascii_alphanumeric())).then(|| Label {
        student,
        late: on_time.is_some(),
        upload,
        original: original.into(),
    })
}

/// `fileid_original`, or `text.html` or `link.html` for a typed entry.
fn upload_and_original(rest: &str) -> Option<(u64, &str)> {
    match rest.split_once('_') {
        Some((file, original)) if is_number(file) => Some((file.parse().ok()?, original)),
        _ => ["text.html", "link.html"]
            .contains(&rest)
            .then_some((0, rest)),
    }
}

/// One way to read `name_[LATE_]userid_fileid_original`.
struct Reading<'a> {
    name: &'a str,
    late: bool,
    id: &'a str,
    upload: u64,
    original: &'a str,
}

impl Reading<'_> {
    /// With the id after the underscore at `gap`.
    fn at(text: &str, gap: usize) -> Option<Reading<'_>> {
        let name = &text[..gap];
        let (id, rest) = text[gap + 1..].split_once('_')?;
        let (upload, original) = upload_and_original(rest).filter(|_| is_number(id))?;
        let on_time = name.strip_suffix("_LATE").or(name.strip_suffix("_late"));
        Some(Reading {
            name: on_time.unwrap_or(name),
            late: on_time.is_some(),
            id,
            upload,
            original,
        })
    }

    /// Canvas writes names in lower case with no spaces, and pads no number.
    fn is_likely(&self, text: &str, among_its_like: bool) -> bool {
        let ids = format!("_{}_{}_", self.id, self.upload);
        // `2026_1001`, `1001_2026` and `20261001_17`.
        let is_dated = u32::try_from(self.upload).is_ok_and(|year| YEARS.contains(&year))
            || could_be_date(self.id) && self.upload <= LAST_DAY_AND_MONTH;
        let is_small = (1..LEAST_SURE_UPLOAD).contains(&self.upload);
        (self.upload == 0 || text.contains(&ids))
            && !self.id.starts_with('0')
            && !self
                .name
                .contains(|c: char| c.is_ascii_uppercase() || c == ' ')
            && (self.late || self.upload == 0 || !is_dated && (among_its_like || !is_small))
    }
}

/// `2026`, or `20261001`.
pub fn could_be_date(number: &str) -> bool {
    number.parse().is_ok_and(|year| YEARS.contains(&year)) || Date::find(number).is_some()
}

fn canvas_label(text: &str, among_its_like: bool) -> Option<Label> {
    let mut gaps = text.match_indices('_').map(|(gap, _)| gap);
    let gap = gaps.find(|&gap| Reading::at(text, gap).is_some())?;
    // A name can end in one number, and a file's own can start with one: `team_2_101_9001_a.rs`.
    let second_gap = gaps.next().filter(|_| !text[..gap].ends_with("_LATE"));
    let date = Date::find(&text[gap..]).filter(|date| date.is_certain);
    let undated = gap + date.map_or(text.len() - gap, |date| date.span.start);
    let readings: Vec<Reading> = ([gap].into_iter().chain(second_gap))
        .filter_map(|gap| Reading::at(text, gap))
        .filter(|reading| text.len() - reading.original.len() <= undated)
        .collect();
    let likely = |among_its_like| {
        let likely = readings.iter();
        likely
            .filter(|reading| reading.is_likely(text, among_its_like))
            .collect::<Vec<_>>()
    };
    let likely = Some(likely(false))
        .filter(|sure| !sure.is_empty())
        .unwrap_or_else(|| likely(among_its_like));
    // Only the gradebook can settle a doubt. Until then, a short number is part of the name.
    let best = likely.iter().find(|reading| reading.id.len() > 2);
    let best = best.or(likely.first()).copied().or(readings.first())?;
    let name = Some(best.name).filter(|name| !name.is_empty());
    let name = name.unwrap_or(best.id);
    let mut student = Student::new(format!("canvas:{}:{}", best.id, best.name), name);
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
    (student.uploads).extend((best.upload > 0).then_some(best.upload));
    Some(Label {
        student,
        late: best.late,
        upload: best.upload,
        original: best.original.into(),
    })
}

pub fn plain_label(text: &str, is_file: bool) -> Label {
    let known = ["ipynb", "json", "rs", "txt", "zip", "html", "pdf"];
    let mut name = text;
    while is_file
        && let Some((stem, extension)) = name.rsplit_once('.')
        && !stem.is_empty()
        && known.contains(&extension.to_lowercase().as_str())
    {
        name = stem;
    }
    Label {
        student: Student::named(name),
        original: text.into(),
        ..Label::default()
    }
}
