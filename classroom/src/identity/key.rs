//! The keys that students and people are stored under.
//!
//! Every `class.sqlite` holds these strings, and a row's id is a digest of one. If their form
//! changed, a student would lose their scores at the next download, so a test pins each form.

use grader::text::checksum;
use serde::{Deserialize, Serialize};

const ANONYMOUS: &str = "anon:";
const ROW_ID_LENGTH: usize = 16;

/// One way to recognise a student in a download. Files that share a key are one student's.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct StudentKey(String);

impl StudentKey {
    /// The name of a file or a folder that no LMS named.
    pub(super) fn name(name: &str) -> StudentKey {
        StudentKey(format!("name:{name}"))
    }

    /// The five characters that stand for a student while Canvas hides their name.
    pub(super) fn anonymous(id: &str) -> StudentKey {
        StudentKey(format!("{ANONYMOUS}{id}"))
    }

    /// A Canvas id that is proven. It still matches after the student has changed their name.
    pub(super) fn canvas_id(id: &str) -> StudentKey {
        StudentKey(format!("canvas:{id}"))
    }

    /// A number that may be a Canvas id. It matches only where the name is the same too.
    pub(super) fn canvas_id_and_name(id: &str, name: &str) -> StudentKey {
        StudentKey(format!("canvas:{id}:{name}"))
    }

    /// A Moodle participant's number, or a Moodle group's id.
    pub(super) fn moodle_id(id: &str) -> StudentKey {
        StudentKey(format!("moodle:{id}"))
    }

    pub(super) fn is_anonymous(&self) -> bool {
        self.0.starts_with(ANONYMOUS)
    }

    /// The id of a new row for this student. It is a digest, so a page's address names nobody.
    pub fn row_id(&self) -> String {
        checksum(&self.0)[..ROW_ID_LENGTH].into()
    }
}

/// Identifies a person on the roster, by an id or a name that only they have.
///
/// Most of what markers do is stored under the id of a submission's row. An overridden mark or an
/// excuse is stored under this key, so that it holds even for someone who has handed nothing in.
#[derive(Clone, PartialEq)]
pub struct PersonKey(pub(super) String);

impl PersonKey {
    /// Every stored subject that is a person starts with this, which lets a query select them.
    pub const SUBJECT_PREFIX: &str = "person:";

    /// An assessment has no submissions, so an override for a whole group is stored under this.
    pub fn of_group(name: &str) -> PersonKey {
        PersonKey(format!("group {name}"))
    }

    /// Returns `None` if the change is about a submission, or about the whole class.
    pub fn from_subject(subject: &str) -> Option<PersonKey> {
        let id_or_name = subject.strip_prefix(PersonKey::SUBJECT_PREFIX)?;
        Some(PersonKey(id_or_name.into()))
    }

    /// The subject that changes about this person are stored under.
    pub fn to_subject(&self) -> String {
        format!("{}{}", PersonKey::SUBJECT_PREFIX, self.0)
    }

    pub fn id_or_name(&self) -> &str {
        &self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::identity::{Student, parse_lms_name, parse_plain_name};
    use serde_json::json;

    fn student_of(file: &str) -> Student {
        let parsed = parse_lms_name(file, false).unwrap_or_else(|| parse_plain_name(file, true));
        parsed.student
    }

    #[test]
    fn keys_keep_their_stored_form() {
        for (file, first_key, keys) in [
            (
                "testada_101_9001_guard.rs",
                "canvas:101:testada",
                json!(["canvas:101", "canvas:101:testada"]),
            ),
            ("di_3_2_final.rs", "canvas:3:di", json!(["canvas:3:di"])),
            ("anon_Xk3pQ_9003_g.rs", "anon:Xk3pQ", json!(["anon:Xk3pQ"])),
            (
                "Team Red_12_assignsubmission_file",
                "moodle:12",
                json!(["moodle:12"]),
            ),
            ("Zoë: a.rs", "name:Zoë: a", json!(["name:Zoë: a"])),
        ] {
            let student = student_of(file);
            let stored = json!(student);
            assert_eq!(stored["key"], first_key, "{file}");
            assert_eq!(stored["keys"], keys, "{file}");
            assert_eq!(serde_json::from_value::<Student>(stored).unwrap(), student);
        }
    }

    /// The id is the one that the first release gave this student, in `tests/stored/class.sql`.
    #[test]
    fn a_row_keeps_its_stored_id() {
        let student = student_of("testada_101_9001_guard.rs");
        assert_eq!(student.key.row_id(), "043acfedd788d872");
    }

    #[test]
    fn a_person_keeps_their_stored_subject() {
        assert_eq!(PersonKey("a:b".into()).to_subject(), "person:a:b");
        assert_eq!(PersonKey::of_group("Red").to_subject(), "person:group Red");
        let read_back = PersonKey::from_subject("person:a:b").unwrap();
        assert_eq!(read_back.id_or_name(), "a:b");
        assert!(PersonKey::from_subject("0123456789abcdef").is_none());
    }
}
