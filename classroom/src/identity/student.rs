//! What the names of their files tell us about the student who sent a submission.

use super::key::StudentKey;
use crate::dates::Date;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The sender of a submission, which may be a group. It is stored as JSON, so fields are only ever
/// added.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Student {
    /// The key that they were first known by. Their row's id is made from it.
    pub key: StudentKey,
    /// Every key that they have been known by. A file with any of these is theirs.
    pub keys: BTreeSet<StudentKey>,
    pub name: String,
    pub former_names: BTreeSet<String>,
    /// When two scored rows prove to be one student's, this describes the scores that don't count.
    pub other_scores: Vec<String>,
    /// The id that sheets and pages show. A roster is matched by `canvas_users` instead.
    pub canvas_id: Option<String>,
    /// Each Canvas user that the name of one of their files may stand for.
    pub canvas_users: BTreeSet<CanvasUser>,
    /// Canvas's ids of their files. A later upload has a higher id.
    pub uploads: BTreeSet<u64>,
    /// The name that they gave the file with the highest of those ids.
    pub last_upload_name: String,
    /// Whether Canvas has had an upload of theirs that it did not call late.
    pub was_on_time_in_canvas: bool,
    /// A participant's number or a group's id. Only the grading worksheet can say which.
    pub moodle_id: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct CanvasUser {
    pub name: String,
    pub id: String,
    /// True if only Canvas would have written the file's name, and it can be read in only one way.
    pub is_proven: bool,
}

/// A student's row in a class, without its results. It is enough for a list of the class.
pub struct Listing {
    /// The row's id.
    pub id: String,
    pub student: Student,
    /// The digest of the files that were last graded. It is empty until then.
    pub work: String,
    /// The row's number, from 1, in the order in which the rows were made.
    pub seat: u32,
}

impl Student {
    pub(super) fn new(key: StudentKey, name: &str) -> Student {
        Student {
            keys: BTreeSet::from([key.clone()]),
            key,
            name: name.into(),
            ..Student::default()
        }
    }

    /// A student of whom only the name is known.
    pub(super) fn named(name: &str) -> Student {
        Student::new(StudentKey::name(name), name)
    }

    pub(super) fn anonymous(id: &str) -> Student {
        Student::new(StudentKey::anonymous(id), &format!("anon_{id}"))
    }

    pub fn add_canvas_user(&mut self, user: CanvasUser) {
        let key = StudentKey::canvas_id_and_name(&user.id, &user.name);
        self.keys.insert(key);
        // A number that is not proven to be an id must not join two people with different names.
        if user.is_proven {
            self.keys.insert(StudentKey::canvas_id(&user.id));
        }
        self.canvas_users.insert(user);
    }

    /// Takes a date out of the name, so that `ada_2026_10_01` becomes `ada`. Returns `None` if the
    /// name has no date, or has nothing else.
    pub fn without_date(&self) -> Option<Student> {
        let span = Date::find(&self.name).filter(|date| date.is_certain)?.span;
        let is_separator = |c: char| " _-.".contains(c);
        let before = self.name[..span.start].trim_end_matches(is_separator);
        let name = format!("{before}{}", &self.name[span.end..]).replace("()", "");
        let mut student = Student::named(name.trim_matches(is_separator));
        student.keys.insert(self.key.clone());
        let has_name_left = student.name.chars().any(char::is_alphanumeric);
        has_name_left.then_some(student)
    }

    pub fn lms_id(&self) -> Option<&str> {
        self.canvas_id.as_deref().or(self.moodle_id.as_deref())
    }

    /// Canvas's id of their latest file, or 0 if they have none.
    pub fn last_upload(&self) -> u64 {
        self.uploads.last().copied().unwrap_or(0)
    }

    /// Whether their files' names have numbers where Canvas puts ids, which a person may have typed.
    pub(super) fn has_doubtful_id(&self) -> bool {
        !self.canvas_users.is_empty() && self.canvas_id.is_none()
    }

    pub(super) fn proven_canvas_user(&self) -> Option<&CanvasUser> {
        self.canvas_users.iter().find(|user| user.is_proven)
    }

    pub fn is_named_by_canvas(&self) -> bool {
        self.last_upload() > 0 && !self.has_doubtful_id()
    }

    /// Whether Canvas has hidden their name in every download so far.
    pub fn is_anonymous(&self) -> bool {
        self.keys.iter().any(StudentKey::is_anonymous) && self.proven_canvas_user().is_none()
    }

    /// Adds what another file says of the same student. The latest name is kept, except that an
    /// anonymous name never replaces a real one.
    pub fn merge(&mut self, other: &Student) {
        let takes_other_name = match (self.is_anonymous(), other.is_anonymous()) {
            (true, false) => true,
            (false, true) => false,
            _ if other.last_upload() != self.last_upload() && other.last_upload() > 0 => {
                other.last_upload() > self.last_upload()
            }
            _ => !self.former_names.contains(&other.name),
        };
        self.former_names.extend(other.former_names.clone());
        self.former_names.insert(self.name.clone());
        self.former_names.insert(other.name.clone());
        if takes_other_name {
            self.name.clone_from(&other.name);
            self.canvas_id.clone_from(&other.canvas_id);
        }
        self.former_names.remove(&self.name);
        self.other_scores.extend(other.other_scores.clone());
        self.keys.extend(other.keys.clone());
        self.canvas_users.extend(other.canvas_users.clone());
        if other.last_upload() >= self.last_upload() && !other.last_upload_name.is_empty() {
            self.last_upload_name.clone_from(&other.last_upload_name);
        }
        self.uploads.extend(&other.uploads);
        self.was_on_time_in_canvas |= other.was_on_time_in_canvas;
    }
}
