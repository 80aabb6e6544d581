//! Which of a notebook and its editor file counts.

use crate::compile::needed_items;
use crate::course::Lesson;
use crate::source::{Kind, decode, notebook};
use crate::{Kit, Submission};
use std::collections::BTreeSet;
use std::fs;
use std::time::SystemTime;

/// The learner's file that is graded and handed in.
pub struct Work {
    pub path: String,
    /// The other file, if that was edited too, and why it doesn't count.
    pub passed_over: Option<(String, String)>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Edits {
    /// Notes or experiments, so a stray keystroke never hides the other file's answers.
    Other,
    Answers,
}

struct Edited {
    path: String,
    edits: Edits,
    saved: Option<SystemTime>,
    unreadable: Option<String>,
}

impl Work {
    /// The file that has answers, or else the one that was edited. Of two such, the last saved.
    pub fn of(kit: &Kit, lesson: &Lesson) -> Work {
        let alone = |path| Work {
            path,
            passed_over: None,
        };
        let edited = |path| Edited::read(kit, lesson, path);
        let Some(rust) = lesson.editor_file().and_then(edited) else {
            return alone(lesson.work.clone());
        };
        let Some(notebook) = edited(lesson.work.clone()) else {
            return alone(rust.path);
        };
        let (counts, other) = match (rust.edits, rust.saved) > (notebook.edits, notebook.saved) {
            true => (rust, notebook),
            false => (notebook, rust),
        };
        let why = match other.unreadable {
            Some(cause) => format!("the other can't be read: {cause}"),
            None if counts.edits > other.edits => "only it has answers in it".into(),
            None => "it was saved last. Save the other to go back to that one".into(),
        };
        Work {
            path: counts.path,
            passed_over: Some((other.path, why)),
        }
    }

    pub fn is_edited(&self, kit: &Kit, lesson: &Lesson) -> bool {
        Edited::read(kit, lesson, self.path.clone()).is_some()
    }

    pub fn note(&self) -> Option<String> {
        let (path, (other, why)) = (&self.path, self.passed_over.as_ref()?);
        Some(format!(
            "you have edited both {path} and {other}. Only {path} counts, because {why}"
        ))
    }
}

impl Edited {
    /// `None` for a file that is missing, or that was only run, formatted or saved.
    fn read(kit: &Kit, lesson: &Lesson, path: String) -> Option<Edited> {
        let file = kit.work_folder.join(&path);
        // Reading anything but a file could wait for ever.
        let about = file.metadata().ok().filter(fs::Metadata::is_file)?;
        let own = fs::read(file).ok()?;
        let starter = fs::read(kit.root.join(lesson.starter(&path))).unwrap_or_default();
        if own == starter || code_in(&own) == code_in(&starter) {
            return None;
        }
        let [own, starter] = [own, starter].map(|bytes| Submission::from_bytes(&path, &bytes));
        Some(Edited {
            edits: match answers(&own, lesson).is_subset(&answers(&starter, lesson)) {
                true => Edits::Other,
                false => Edits::Answers,
            },
            saved: about.modified().ok(),
            unreadable: own.unreadable,
            path,
        })
    }
}

/// Of a notebook or a `.rs` file.
fn code_in(bytes: &[u8]) -> Option<String> {
    let code = match notebook::parse(bytes) {
        Ok(saved) => String::from_iter(saved.code_cells().into_iter().map(|cell| cell.code)),
        Err(_) => decode(bytes).ok()?,
    };
    Some(without_layout(&code))
}

/// An editor that formats on saving adds commas too.
fn without_layout(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || c == ',', "")
}

/// The lesson's functions and their helpers, without layout or comments.
pub fn answers(submission: &Submission, lesson: &Lesson) -> BTreeSet<String> {
    let names: Vec<&str> = lesson.exercises.iter().map(|e| e.name.as_str()).collect();
    let broken = names.iter().filter_map(|name| submission.function(name));
    let items = needed_items(submission, &names).into_iter().chain(broken);
    let bare = |code: &str| {
        let lines = code.lines().filter_map(|line| line.split("//").next());
        lines.map(without_layout).collect()
    };
    items
        .filter(|item| item.kind != Kind::Import)
        .map(|item| bare(&item.code))
        .collect()
}
