//! Finds the text of a learner's examples. A notebook and its editor file have them in calls of
//! `lab.examples`, and any other lesson has them in a file beside the learner's code.

use crate::course::{Lesson, folder_of};
use crate::kit::read_file;
use crate::text::{decode, one_line};
use crate::{Kit, Submission};
use anyhow::{Context, Result};
use std::path::Path;

pub const FILE: &str = "examples.txt";
const CALL: &str = "lab.examples(";
const MAX_FILE_BYTES: usize = 1 << 20;

/// A run of lines that holds examples.
#[derive(Clone, PartialEq)]
pub struct Passage {
    /// A file's name, or `cell 7`.
    pub source: String,
    pub first_line: usize,
    /// The error says why there is no text to read.
    pub text: Result<String, String>,
}

impl Passage {
    pub fn new(source: &str, text: &str) -> Passage {
        Passage {
            source: source.into(),
            first_line: 1,
            text: Ok(text.replace("\r\n", "\n").replace('\r', "\n")),
        }
    }

    /// The contents of an `examples.txt`.
    pub fn of_file(bytes: &[u8]) -> Passage {
        let cause = match decode(bytes) {
            _ if bytes.len() > MAX_FILE_BYTES => {
                "the file is over 1 MB. Remove some examples".into()
            }
            Ok(text) if text.starts_with("{\\rtf") => {
                "the file was saved as rich text. Save it as plain text".into()
            }
            Ok(text) => return Passage::new(FILE, &text),
            Err(error) => error.to_string(),
        };
        Passage {
            text: Err(cause),
            ..Passage::new(FILE, "")
        }
    }

    /// Reads a file of examples, whatever it is called.
    pub fn read(path: &Path) -> Result<Passage> {
        let bytes = read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(Passage {
            source: one_line(&name, 100),
            ..Passage::of_file(&bytes)
        })
    }

    /// The text of each call of `lab.examples`. The code need not be valid Rust.
    pub fn in_code(source: &str, code: &str) -> Vec<Passage> {
        let mut passages = Vec::new();
        for (start, _) in code.match_indices(CALL) {
            let before = code[..start].rsplit('\n').next().unwrap_or_default().trim();
            // A comment or a note may mention the call.
            let is_call = before.is_empty() || before.ends_with(['(', ';', '=', '{']);
            if !is_call || before.contains("//") {
                continue;
            }
            let argument = code[start + CALL.len()..].trim_start();
            let advice = "put the examples between `r#\"` and `\"#`, in the call itself";
            passages.push(Passage {
                source: source.into(),
                first_line: 1 + code[..code.len() - argument.len()].matches('\n').count(),
                text: raw_text(argument).map(String::from).ok_or(advice.into()),
            });
        }
        passages
    }

    /// The path of the teacher's file that has the lesson's worked examples.
    pub fn worked_file(lesson: &Lesson) -> String {
        if lesson.is_notebook() {
            lesson.source.clone()
        } else {
            format!("{}/{FILE}", folder_of(&lesson.worked))
        }
    }

    /// The worked examples. The markers around them begin with `//`, and so they are comments.
    pub fn worked(kit: &Kit, lesson: &Lesson) -> Vec<Passage> {
        let file = Passage::worked_file(lesson);
        match read_file(&kit.root.join(&file)) {
            Some(bytes) if lesson.is_notebook() => {
                Passage::in_code(&file, &decode(&bytes).unwrap_or_default())
            }
            Some(bytes) => vec![Passage::of_file(&bytes)],
            None => Vec::new(),
        }
    }

    /// The samples that a learner starts with.
    pub fn supplied(kit: &Kit, lesson: &Lesson) -> Vec<Passage> {
        if lesson.is_notebook() {
            let starter = kit.starter(lesson, &lesson.work).unwrap_or_default();
            return Submission::from_bytes(&lesson.work, &starter).examples;
        }
        let starter = kit.starter(lesson, FILE);
        starter
            .iter()
            .map(|bytes| Passage::of_file(bytes))
            .collect()
    }
}

impl Submission {
    /// Adds the examples that lie beside the file of `code`, if the lesson keeps them there.
    pub fn with_examples_beside(mut self, lesson: &Lesson, code: &Path) -> Submission {
        if !lesson.is_notebook() {
            self.examples
                .extend(Passage::read(&code.with_file_name(FILE)));
        }
        self
    }
}

/// The text of the raw string that `code` starts with. A `"#` ends it only where the call ends too,
/// because an example may have a text such as `"#top"`. If the end is gone, it stops at the next cell.
fn raw_text(code: &str) -> Option<&str> {
    let (hashes, rest) = code.strip_prefix('r')?.split_once('"')?;
    if hashes.is_empty() || hashes.contains(|mark| mark != '#') {
        return None;
    }
    let is_next_call = |line: &str| {
        let starts = ["cell(", "show(", "lab."];
        starts
            .iter()
            .any(|start| line.trim_start().starts_with(start))
    };
    let lines = rest.split_inclusive('\n');
    let length = lines.take_while(|line| !is_next_call(line)).map(str::len);
    let rest = &rest[..length.sum()];
    let closing = format!("\"{hashes}");
    let end = rest.match_indices(&closing).map(|(at, _)| at).find(|at| {
        let after = rest[at + closing.len()..].trim_start();
        after.is_empty() || after.trim_start_matches(',').trim_start().starts_with(')')
    });
    Some(&rest[..end.unwrap_or(rest.len())])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(code: &str) -> Vec<(usize, Option<String>)> {
        let passages = Passage::in_code("cell 1", code).into_iter();
        let trimmed = |text: String| text.trim().to_string();
        passages
            .map(|passage| (passage.first_line, passage.text.ok().map(trimmed)))
            .collect()
    }

    #[test]
    fn the_text_is_found_however_the_call_is_laid_out_or_broken() {
        let text = |line, text: &str| vec![(line, Some(text.to_string()))];
        let anchor = "f(\"#top\") => \"#\"";
        let cell = format!("\nlab.examples(r#\"\n{anchor}\n\"#)");
        assert_eq!(found(&cell), text(2, anchor));
        let formatted = "show(lab.examples(\n    r##\"f()\n\"##,\n));";
        assert_eq!(found(formatted), text(2, "f()"));
        let unclosed = "show(lab.examples(r#\"f()\n\n    cell(9)?;\n    lab.note(\"n\", r#\"\"#)";
        assert_eq!(found(unclosed), text(1, "f()"));
        assert_eq!(found("lab.examples(&mine)"), [(1, None)]);
        assert_eq!(found("// lab.examples(r#\"\"#)\nI ran lab.examples(…)"), []);
    }
}
