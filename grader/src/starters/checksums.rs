//! `lessons/ID/checksums.txt`: the checksum that each editable file had when it was generated.

use super::with_unix_line_endings;
use crate::course::{Lesson, ReadFile};
use crate::text::checksum;

const HEADER: &str = "mcp-lab generated files, version 1\n";

/// The header, and then a line `CHECKSUM PATH` for each file.
pub struct Checksums {
    pub text: String,
}

impl Checksums {
    pub fn path(lesson: &Lesson) -> String {
        format!("lessons/{}/checksums.txt", lesson.id)
    }

    /// If the list is missing, no file counts as untouched, and so none is overwritten.
    pub fn read(read: ReadFile, lesson: &Lesson) -> Checksums {
        let bytes = read(&Checksums::path(lesson)).unwrap_or_default();
        Checksums {
            text: with_unix_line_endings(&bytes),
        }
    }

    /// Lists each path with the checksum of its text.
    pub fn of<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> Checksums {
        let mut text = String::from(HEADER);
        for (path, contents) in files {
            text += &line_for(path, contents.as_bytes());
            text.push('\n');
        }
        Checksums { text }
    }

    /// Whether the file at `path` was generated with these contents.
    pub fn has(&self, path: &str, contents: &[u8]) -> bool {
        let wanted = line_for(path, contents);
        self.text.lines().any(|line| line == wanted)
    }
}

fn line_for(path: &str, contents: &[u8]) -> String {
    format!("{} {path}", text_checksum(contents))
}

/// A checksum that stays the same when git or an editor changes the line endings.
pub fn text_checksum(contents: &[u8]) -> String {
    checksum(with_unix_line_endings(contents))
}
