//! Judges how much of a file is the student's own work. A student may send several files that look
//! like an answer, and one that came with the kit must never count in place of theirs.

use super::File;
use crate::evidence::is_worked_example;
use grader::course::Lesson;
use grader::editor::answers;
use grader::examples::Passage;
use grader::records::notes::written_in;
use grader::{Kit, Submission};
use std::collections::BTreeSet;

/// The variants are in order, from the least to the most likely to be the work that should count.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authorship {
    /// It has none of the lesson's functions.
    Unknown,
    /// It has answers that came with the kit, which a student may have zipped whole.
    Supplied,
    /// It is the starter, in any edition, however often it was run and saved.
    Untouched,
    /// Its notes or examples are edited, and its code is not.
    NotesOnly,
    /// Its code is edited, but it is under `backups/` or `solutions/`.
    Backup,
    Own,
}

/// The lesson's untouched file, which a student's files are compared with.
pub struct Starter<'a> {
    kit: &'a Kit,
    lesson: &'a Lesson,
    bytes: Vec<u8>,
    code: BTreeSet<String>,
    samples: Vec<Passage>,
}

impl<'a> Starter<'a> {
    pub fn read(kit: &'a Kit, lesson: &'a Lesson) -> Starter<'a> {
        let bytes = kit.starter(lesson, &lesson.work).unwrap_or_default();
        let starter = Submission::from_bytes(&lesson.work, &bytes);
        Starter {
            code: answers(&starter, lesson),
            samples: starter.examples,
            kit,
            lesson,
            bytes,
        }
    }

    pub fn authorship(&self, file: &File, submission: &Submission) -> Authorship {
        let is_under = |folders: [&str; 2]| file.path.split('/').any(|own| folders.contains(&own));
        if answers(submission, self.lesson).is_subset(&self.code) {
            let has_same_notes = written_in(&file.bytes).ok() == written_in(&self.bytes).ok();
            let has_same_examples = submission
                .examples
                .iter()
                .all(|own| self.samples.iter().any(|sample| sample.text == own.text));
            if has_same_notes && has_same_examples {
                Authorship::Untouched
            } else {
                Authorship::NotesOnly
            }
        } else if is_under(["starters", "holdouts"]) || self.is_in_kit(file) {
            Authorship::Supplied
        } else if is_under(["solutions", "backups"]) {
            Authorship::Backup
        } else {
            Authorship::Own
        }
    }

    /// Whether this is a worked notebook, or has the path of a file of the kit that learners don't edit.
    fn is_in_kit(&self, file: &File) -> bool {
        if let Ok(notebook) = grader::source::notebook::parse(&file.bytes) {
            return is_worked_example(&notebook);
        }
        let mut learners_files = [self.lesson.work.clone()]
            .into_iter()
            .chain(self.lesson.editor_file());
        !learners_files.any(|path| file.path.ends_with(&path))
            && file
                .path_endings()
                .any(|path| self.kit.root.join(path).is_file())
    }
}
