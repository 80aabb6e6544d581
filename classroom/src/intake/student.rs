//! Who a submission is from, and when two submissions are from one student.

use crate::dates::Date;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

const ANONYMOUS: &str = "anon:";

/// Stored as JSON, so fields are only ever added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    /// The one that they were first known by.
    pub key: String,
    /// Whoever shares one of these is the same student, so that scores follow them.
    pub keys: BTreeSet<String>,
    pub name: String,
    pub former_names: BTreeSet<String>,
    /// Scores from a row of theirs that was joined with another that had scores too.
    pub other_scores: Vec<String>,
    /// For showing. A mark goes by `canvas_users`.
    pub canvas_id: Option<String>,
    /// Each user that a name of one of their files may stand for.
    pub canvas_users: BTreeSet<CanvasUser>,
    /// Canvas's ids of their files.
    pub uploads: BTreeSet<u64>,
    /// Whether Canvas has had an upload of theirs that it did not call late.
    pub was_on_time_in_canvas: bool,
    /// A participant's number or a group's id. Only the grading worksheet can say which.
    pub moodle_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CanvasUser {
    pub name: String,
    pub id: String,
    /// Only Canvas would have named the file so, and it reads only one way.
    pub is_proven: bool,
}

impl Student {
    pub fn new(key: String, name: &str) -> Student {
        Student {
            keys: BTreeSet::from([key.clone()]),
            key,
            name: name.into(),
            ..Student::default()
        }
    }

    pub fn named(name: &str) -> Student {
        Student::new(format!("name:{name}"), name)
    }

    pub fn anonymous(id: &str) -> Student {
        Student::new(format!("{ANONYMOUS}{id}"), &format!("anon_{id}"))
    }

    /// Only a proven id makes one student of two names.
    pub fn add_canvas_user(&mut self, user: CanvasUser) {
        self.keys
            .insert(format!("canvas:{}:{}", user.id, user.name));
        self.keys
            .extend(user.is_proven.then(|| format!("canvas:{}", user.id)));
        self.canvas_users.insert(user);
    }

    /// `ada_2026_10_01` is `ada`.
    pub fn undated(&self) -> Option<Student> {
        let span = Date::find(&self.name).filter(|date| date.is_certain)?.span;
        let is_gap = |c: char| " _-.".contains(c);
        let before = self.name[..span.start].trim_end_matches(is_gap);
        let name = format!("{before}{}", &self.name[span.end..]).replace("()", "");
        let mut student = Student::named(name.trim_matches(is_gap));
        student.keys.insert(self.key.clone());
        (student.name.chars().any(char::is_alphanumeric)).then_some(student)
    }

    pub fn lms_id(&self) -> Option<&str> {
        self.canvas_id.as_deref().or(self.moodle_id.as_deref())
    }

    pub fn last_upload(&self) -> u64 {
        self.uploads.last().copied().unwrap_or(0)
    }

    /// Their files' names have numbers where Canvas has ids, but a person may have put them there.
    pub fn is_in_doubt(&self) -> bool {
        !self.canvas_users.is_empty() && self.canvas_id.is_none()
    }

    pub fn is_named_by_canvas(&self) -> bool {
        self.last_upload() > 0 && !self.is_in_doubt()
    }

    pub fn is_anonymous(&self) -> bool {
        let is_proven = |user: &CanvasUser| user.is_proven;
        self.keys.iter().any(|key| key.starts_with(ANONYMOUS))
            && !self.canvas_users.iter().any(is_proven)
    }

    /// Takes in what another file says of the same student. The latest name is kept.
    pub fn absorb(&mut self, other: &Student) {
        let is_later = match (self.is_anonymous(), other.is_anonymous()) {
            (true, false) => true,
            (false, true) => false,
            _ if other.last_upload() != self.last_upload() && other.last_upload() > 0 => {
                other.last_upload() > self.last_upload()
            }
            _ => !self.former_names.contains(&other.name),
        };
        self.former_names.extend(other.former_names.clone());
        self.former_names
            .extend([self.name.clone(), other.name.clone()]);
        if is_later {
            self.name.clone_from(&other.name);
            self.canvas_id.clone_from(&other.canvas_id);
        }
        self.former_names.remove(&self.name);
        self.other_scores.extend(other.other_scores.clone());
        self.keys.extend(other.keys.clone());
        self.canvas_users.extend(other.canvas_users.clone());
        self.uploads.extend(&other.uploads);
        self.was_on_time_in_canvas |= other.was_on_time_in_canvas;
    }
}

/// The places in `all`, in a list for each student.
pub fn same_students(all: &[&Student]) -> Vec<Vec<usize>> {
    // Each place leads to an earlier one of the same student, or to itself.
    let mut earlier: Vec<usize> = (0..all.len()).collect();
    let mut by_key = BTreeMap::new();
    for (place, student) in all.iter().enumerate() {
        for key in &student.keys {
            join(&mut earlier, place, *by_key.entry(key).or_insert(place));
        }
    }
    // Once grades are posted, Canvas gives the same files their owners' names. A group's members
    // share a file, which then tells none of them apart.
    let mut owners: BTreeMap<u64, BTreeSet<usize>> = BTreeMap::new();
    let mut named = BTreeSet::new();
    for (place, student) in all.iter().enumerate() {
        let owner = first(&earlier, place);
        named.extend((!student.is_anonymous()).then_some(owner));
        for upload in &student.uploads {
            owners.entry(*upload).or_default().insert(owner);
        }
    }
    for owners in owners.into_values() {
        if let [one, other] = owners.into_iter().collect::<Vec<_>>()[..]
            && named.contains(&one) != named.contains(&other)
        {
            join(&mut earlier, one, other);
        }
    }
    let mut students: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for place in 0..all.len() {
        let places = students.entry(first(&earlier, place)).or_default();
        places.push(place);
    }
    students.into_values().collect()
}

fn first(earlier: &[usize], mut place: usize) -> usize {
    while earlier[place] != place {
        place = earlier[place];
    }
    place
}

fn join(earlier: &mut [usize], one: usize, other: usize) {
    let one = first(earlier, one);
    let other = first(earlier, other);
    earlier[one.max(other)] = one.min(other);
}
