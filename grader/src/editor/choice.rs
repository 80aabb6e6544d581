//! Decides whether a lesson's notebook or its editor file is the one that is graded.

use super::last_change;
use crate::compile::needed_items;
use crate::course::{Lesson, file_name};
use crate::language::{PROGRAM_FILE, Start};
use crate::package::EARLIER_STARTERS;
use crate::records::attempt::listing;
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
    /// Whether the learner has written answers in both files.
    pub both_have_answers: bool,
}

/// One of the two files, which differs from its starter.
struct Edited {
    path: String,
    /// The items that no starter has. Notes and experiments are not among them, so a stray
    /// keystroke never hides the other file's answers.
    own_answers: BTreeSet<String>,
    exercises_answered: usize,
    saved: SystemTime,
    unreadable: Option<String>,
}

impl Work {
    /// Chooses the file that has answers in it, or else the one that was edited. If that is true of
    /// both, it chooses the one that the learner worked on last.
    pub fn of(kit: &Kit, lesson: &Lesson) -> Work {
        let alone = |path| Work {
            path,
            passed_over: None,
            both_have_answers: false,
        };
        if lesson.has_manifest() {
            return alone(match Start::of(kit, lesson) {
                Ok(start) => start.path_in(lesson),
                Err(_) => format!("{}/{PROGRAM_FILE}", lesson.folder()),
            });
        }
        let edited = |path| Edited::read(kit, lesson, path);
        let Some(rust) = lesson.editor_file().and_then(edited) else {
            return alone(lesson.work.clone());
        };
        let Some(notebook) = edited(lesson.work.clone()) else {
            return alone(rust.path);
        };
        let both_have_answers = rust.has_answers() && notebook.has_answers();
        let notebook_is_later = notebook.was_worked_on_after(&rust, kit);
        let notebook_counts = if rust.has_answers() == notebook.has_answers() {
            notebook_is_later
        } else {
            notebook.has_answers()
        };
        let (counts, other) = if notebook_counts {
            (notebook, rust)
        } else {
            (rust, notebook)
        };
        let why = if let Some(cause) = &other.unreadable {
            format!("the other can't be read: {cause}")
        } else if counts.has_answers() != other.has_answers() {
            "only it has answers in it".into()
        } else if both_have_answers && !notebook_counts {
            "you worked on it last. To go back to the notebook, change an answer there and save it"
                .into()
        } else {
            "it was saved last. Save the other to go back to that one".into()
        };
        Work {
            path: counts.path,
            passed_over: Some((other.path, why)),
            both_have_answers,
        }
    }

    pub fn is_edited(&self, kit: &Kit, lesson: &Lesson) -> bool {
        Edited::read(kit, lesson, self.path.clone()).is_some()
    }

    /// What the learner is told if they have edited both files.
    pub fn note(&self) -> Option<String> {
        let (other, why) = self.passed_over.as_ref()?;
        let path = &self.path;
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
        let starters = starters(kit, lesson, &path);
        if starters.contains(&own) {
            return None;
        }
        let code = code_in(&own);
        if starters.iter().any(|starter| code_in(starter) == code) {
            return None;
        }
        let supplied: BTreeSet<String> = starters
            .iter()
            .flat_map(|starter| answers(&Submission::from_bytes(&path, starter), lesson))
            .collect();
        let own = Submission::from_bytes(&path, &own);
        let exercises = lesson.exercises.iter();
        Some(Edited {
            own_answers: &answers(&own, lesson) - &supplied,
            exercises_answered: exercises
                .filter(|exercise| !items_for(&own, &[&exercise.name]).is_subset(&supplied))
                .count(),
            saved: about.modified().unwrap_or(SystemTime::UNIX_EPOCH),
            unreadable: own.unreadable,
            path,
        })
    }

    fn has_answers(&self) -> bool {
        !self.own_answers.is_empty()
    }

    /// JupyterLab saves an open notebook by itself, so a later save alone doesn't show later work.
    fn was_worked_on_after(&self, rust: &Edited, kit: &Kit) -> bool {
        if !self.has_answers() {
            return self.saved >= rust.saved;
        }
        // If the notebook has not been seen before and answers less, its work is taken to be older.
        let first_guess = if self.exercises_answered < rust.exercises_answered {
            SystemTime::UNIX_EPOCH
        } else {
            self.saved
        };
        let changed = last_change::of(kit, &self.path, &self.own_answers, self.saved, first_guess);
        changed >= rust.saved
    }
}

/// The file's starter, and the earlier versions of it that updates have replaced.
fn starters(kit: &Kit, lesson: &Lesson, path: &str) -> Vec<Vec<u8>> {
    let ending = format!("-{}", file_name(path));
    let mut files = listing(&kit.work_folder.join(EARLIER_STARTERS));
    files.retain(|file| file.to_string_lossy().ends_with(&ending));
    let earlier = files.into_iter().filter_map(|file| fs::read(file).ok());
    earlier.chain(kit.starter(lesson, path)).collect()
}

/// The code of a notebook or a `.rs` file, without its layout.
fn code_in(bytes: &[u8]) -> Option<String> {
    let code = match notebook::parse(bytes) {
        Ok(saved) => saved
            .code_cells()
            .into_iter()
            .map(|cell| cell.code)
            .collect(),
        Err(_) => decode(bytes).ok()?,
    };
    Some(without_layout(&code))
}

/// Removes spaces, and also commas, because an editor that formats a file adds them.
fn without_layout(code: &str) -> String {
    code.replace(|c: char| c.is_whitespace() || c == ',', "")
}

/// The lesson's functions and their helpers, without layout or comments.
pub fn answers(submission: &Submission, lesson: &Lesson) -> BTreeSet<String> {
    let names: Vec<&str> = lesson.exercises.iter().map(|e| e.name.as_str()).collect();
    items_for(submission, &names)
}

fn items_for(submission: &Submission, names: &[&str]) -> BTreeSet<String> {
    let broken = names.iter().filter_map(|name| submission.function(name));
    let items = needed_items(submission, names).into_iter().chain(broken);
    let bare = |code: &str| {
        let lines = code.lines().filter_map(|line| line.split("//").next());
        lines.map(without_layout).collect()
    };
    items
        .filter(|item| item.kind != Kind::Import)
        .map(|item| bare(&item.code))
        .collect()
}
