//! The files that people edit in place, as they were before anyone edited them.
//!
//! Those files are a lesson's starters, which the learner writes in, and its worked notebook, which
//! a facilitator runs. All are generated from the lesson's source in `solutions/`. A git checkout
//! holds each one once, where it is opened, and [`untouched`] generates it again when it is needed.
//! A bundle may have no `solutions/`, so it stores a second copy of each.

mod checksums;
mod editor_file;
mod lesson_source;

pub use checksums::{Checksums, text_checksum};
pub use editor_file::EditorFile;
pub use lesson_source::{Block, Edition, LessonSource, as_lines, as_saved, joined};

use crate::course::{Lesson, ReadFile, file_name, program_folder};
use crate::kit::Kit;
use anyhow::{Context, Result};

/// The untouched contents of one of the lesson's [`editable_files`](Lesson::editable_files).
pub fn untouched(read: ReadFile, lesson: &Lesson, path: &str) -> Result<Vec<u8>> {
    if let Some(stored) = read(&lesson.stored_copy(path)) {
        return Ok(stored);
    }
    // Every verdict waits for this function, and a checksum is much faster than generating.
    if let Some(present) = read(path)
        && Checksums::read(read, lesson).has(path, &present)
    {
        return Ok(present);
    }
    let generated = generate(read, lesson, path).with_context(|| {
        format!("this copy of the kit has no untouched version of {path}, and cannot make one")
    })?;
    Ok(generated.into())
}

/// Makes one of the lesson's editable files from the source as it is now.
pub fn generate(read: ReadFile, lesson: &Lesson, path: &str) -> Result<String> {
    if lesson
        .files_in_other_languages()
        .iter()
        .any(|own| own == path)
    {
        let source = format!("{}/{}", program_folder(&lesson.worked), file_name(path));
        return Ok(lesson_source::solution_file(read, &source)?.starter);
    }
    if !lesson.is_notebook() {
        let mut pairs = lesson.sources_and_copies().into_iter();
        let (source, _) = pairs
            .find(|(_, copy)| copy == path)
            .with_context(|| format!("{path} is not a file of {}", lesson.title))?;
        return Ok(lesson_source::solution_file(read, &source)?.starter);
    }
    let source = LessonSource::read(read, lesson)?;
    Ok(if path == lesson.work {
        source.notebook(Edition::Student)
    } else if path == lesson.worked {
        source.notebook(Edition::Worked)
    } else {
        source.editor_file(Edition::Student).text()
    })
}

/// Compares two texts, whichever line endings git or an editor has given them.
pub fn is_same_text(one: &[u8], other: &[u8]) -> bool {
    with_unix_line_endings(one) == with_unix_line_endings(other)
}

fn with_unix_line_endings(text: &[u8]) -> String {
    String::from_utf8_lossy(text).replace("\r\n", "\n")
}

impl Kit {
    /// The starter of one of the learner's files, which is named by its path or by its name alone.
    pub fn starter(&self, lesson: &Lesson, file: &str) -> Result<Vec<u8>> {
        // A stretch task has the same files as its lesson, but another reference answer.
        let lesson = self.course.lesson(&lesson.id).unwrap_or(lesson);
        let in_rust = lesson.own_files().into_iter();
        let mut paths = in_rust.chain(lesson.files_in_other_languages());
        let path = paths
            .find(|path| file_name(path) == file_name(file))
            .with_context(|| format!("{file} is not a file of {}", lesson.title))?;
        untouched(&self.reader(), lesson, &path)
    }

    /// Whether `contents` is still the starter of this file of the learner's.
    pub fn is_starter(&self, lesson: &Lesson, file: &str, contents: &[u8]) -> bool {
        let starter = self.starter(lesson, file);
        starter.is_ok_and(|starter| is_same_text(&starter, contents))
    }

    /// The untouched text of any lesson's editable file, such as `notebooks/unit-a.ipynb`.
    pub fn untouched(&self, path: &str) -> Result<String> {
        let mut lessons = self.course.lessons.iter();
        let lesson = lessons
            .find(|lesson| lesson.editable_files().iter().any(|own| own == path))
            .with_context(|| format!("{path} is not a file of any lesson"))?;
        Ok(String::from_utf8(untouched(&self.reader(), lesson, path)?)?)
    }
}
