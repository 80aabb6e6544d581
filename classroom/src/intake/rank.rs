//! How much of a file is the student's own. Of the most their own, the latest counts.

use super::File;
use crate::evidence::is_worked_example;
use grader::course::Lesson;
use grader::editor::answers;
use grader::records::notes::written_in;
use grader::{Kit, Submission};
use std::collections::BTreeSet;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Authorship {
    /// It has none of the lesson's functions.
    Unknown,
    /// Answers that came with the kit, which a student may have zipped whole.
    Supplied,
    /// The starter, in any edition, however often it was run and saved.
    Untouched,
    NotesOnly,
    /// Under `backups/`, say.
    SetAside,
    Own,
}

pub struct Starter<'a> {
    kit: &'a Kit,
    lesson: &'a Lesson,
    bytes: Vec<u8>,
    code: BTreeSet<String>,
}

impl<'a> Starter<'a> {
    pub fn read(kit: &'a Kit, lesson: &'a Lesson) -> Starter<'a> {
        let bytes = kit.starter(lesson, &lesson.work).unwrap_or_default();
        Starter {
            code: answers(&Submission::from_bytes(&lesson.work, &bytes), lesson),
            kit,
            lesson,
            bytes,
        }
    }

    pub fn authorship(&self, file: &File, submission: &Submission) -> Authorship {
        let is_under = |folders: [&str; 2]| file.path.split('/').any(|own| folders.contains(&own));
        if answers(submission, self.lesson).is_subset(&self.code) {
            match written_in(&file.bytes).ok() == written_in(&self.bytes).ok() {
                true => Authorship::Untouched,
                false => Authorship::NotesOnly,
            }
        } else if is_under(["starters", "holdouts"]) || self.is_in_kit(file) {
            Authorship::Supplied
        } else if is_under(["solutions", "backups"]) {
            Authorship::SetAside
        } else {
            Authorship::Own
        }
    }

    fn is_in_kit(&self, file: &File) -> bool {
        if let Ok(notebook) = grader::source::notebook::parse(&file.bytes) {
            return is_worked_example(&notebook);
        }
        let tails = (file.path.match_indices('/')).map(|(slash, _)| &file.path[slash + 1..]);
        let mut tails = tails.chain([file.path.as_str()]);
        let mut own = [self.lesson.work.clone()]
            .into_iter()
            .chain(self.lesson.editor_file());
        !own.any(|own| file.path.ends_with(&own))
            && tails.any(|tail| !tail.starts_with('/') && self.kit.root.join(tail).is_file())
    }
}
