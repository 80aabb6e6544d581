//! `lesson.toml`: one lesson's exercises, hints and stages. `docs/authoring.md` has every key.
//!
//! Once a lesson is read, each of its paths starts at the kit's folder.

use super::paths::{file_name, program_folder};
use crate::language::Language;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    #[serde(default)]
    pub(super) version: u64,
    /// The name of the lesson's folder.
    #[serde(skip)]
    pub id: String,
    pub title: String,
    pub topic: String,
    /// The prose, from which the page and any notebooks are generated.
    #[serde(default)]
    pub source: String,
    #[serde(default)]
    pub page: String,
    /// The file that the learner edits.
    pub work: String,
    /// The same file with the reference answers in it.
    #[serde(default)]
    pub worked: String,
    /// Further files in the folder of `worked`, which the learner gets to read and change.
    #[serde(default)]
    pub files: Vec<String>,
    /// For each other language that has a starter, the names of its files, with the main one first.
    #[serde(default)]
    pub languages: BTreeMap<Language, Vec<String>>,
    /// Whether a wrong answer is shown with the call that it got wrong.
    #[serde(default = "yes")]
    pub show_cases: bool,
    /// Whether each exercise builds on the last, so that only the first unmet one is shown.
    #[serde(default)]
    pub staged: bool,
    /// Whether its driver gives the learner's program ports on 127.0.0.1.
    #[serde(default)]
    pub network: bool,
    /// The kit's crates that its drivers use, besides those that every driver has.
    #[serde(default)]
    pub libraries: Vec<String>,
    /// These two are the defaults for every exercise that names none of its own.
    pub(super) package: Option<String>,
    pub(super) driver: Option<String>,
    /// The folder for a notebook's attempts.
    pub attempts: Option<String>,
    /// Whether a notebook is unfinished until a call to a server has succeeded.
    #[serde(default)]
    pub connects: bool,
    /// The kit's programs that its cells start, which set-up builds ahead of time.
    #[serde(default)]
    pub starts: Vec<String>,
    /// The exercises that this lesson passes on in its handoff.
    #[serde(default)]
    pub hands_off: Vec<String>,
    /// The lesson whose handoff this one can start from.
    pub builds_on: Option<String>,
    #[serde(rename = "exercise")]
    pub exercises: Vec<Exercise>,
    #[serde(rename = "stage", default)]
    pub stages: Vec<Stage>,
    /// What `--stretch` grades: the same lesson, with only the exercises that are marked so.
    #[serde(skip)]
    pub stretch: Option<Box<Lesson>>,
    #[serde(skip)]
    pub is_stretch: bool,
    /// The file that it was read from, for a message about a mistake there.
    #[serde(skip)]
    pub file: String,
}

fn yes() -> bool {
    true
}

/// A function, which has a `signature`, or a program, which has a `package`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    pub name: String,
    pub signature: Option<String>,
    /// The folder of the cargo package that builds the learner's files.
    pub package: Option<String>,
    #[serde(default)]
    pub solution: String,
    /// Each says more than the last, from a nudge to an outline of the answer.
    pub hints: Vec<String>,
    pub refusal: Option<Refusal>,
    pub plain_words: Option<PlainWords>,
    /// A program in the lesson's folder that adds checks by using the learner's code.
    pub driver: Option<String>,
    #[serde(default)]
    pub stretch: bool,
}

/// How to tell a failing case to a learner who can't read it as Rust yet.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PlainWords {
    /// `{0}` is the first argument, and `{#0}` its length.
    pub call: String,
    /// In these two, `{}` is what the `Ok` or the `Err` holds.
    pub ok: String,
    pub err: String,
}

/// The part of a returned value whose wording is the learner's own.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    /// A JSON pointer, such as `/Err`.
    pub at: String,
    /// Words that the learner's refusal must share with the reference's.
    #[serde(default)]
    pub keeps: Vec<String>,
}

/// One section of a notebook lesson.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub name: String,
    pub minutes: u32,
    /// What the learner writes down in this stage.
    #[serde(default)]
    pub notes: Vec<Prompt>,
    /// The calls, such as `lab.feed`, that the learner must run for the stage to count as done.
    #[serde(default)]
    pub runs: Vec<String>,
    /// The exercises that had to pass when those calls ran.
    #[serde(default)]
    pub with: Vec<String>,
}

/// A question that the learner answers with `lab.note`.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prompt {
    pub name: String,
    pub asks: String,
}

impl Lesson {
    /// What a command takes to name this lesson, and what a class's results are stored under.
    pub fn key(&self) -> String {
        let suffix = if self.is_stretch { "-stretch" } else { "" };
        format!("{}{suffix}", self.id)
    }

    /// The lesson's stretch task if that is wanted, and otherwise the lesson itself.
    pub fn or_stretch(&self, is_wanted: bool) -> Result<&Lesson> {
        if !is_wanted || self.is_stretch {
            return Ok(self);
        }
        let stretch = self.stretch.as_deref();
        stretch.with_context(|| format!("{} has no stretch task", self.title))
    }

    /// The package of a lesson whose exercises are a program.
    pub fn package(&self) -> Option<&str> {
        self.exercises.first()?.package.as_deref()
    }

    /// Whether the learner's folder is a cargo package of their own.
    pub fn has_manifest(&self) -> bool {
        self.files.iter().any(|file| file == "Cargo.toml")
    }

    /// The folder of all the learner's files.
    pub fn folder(&self) -> &str {
        program_folder(&self.work)
    }

    /// The root of the learner's program, from that folder.
    pub fn main_file(&self) -> &'static str {
        if self.has_manifest() {
            "src/main.rs"
        } else {
            "main.rs"
        }
    }

    /// Where a bundle stores the untouched copy of an editable file. A git checkout has only those
    /// of [`Lesson::languages`], which are not in the learner's folder until they are chosen.
    pub fn stored_copy(&self, path: &str) -> String {
        if self.is_notebook() && path == self.worked {
            format!("solutions/untouched/{}", file_name(path))
        } else {
            format!("lessons/{}/starters/{}", self.id, file_name(path))
        }
    }

    /// The generated files that people edit in place: the learner's, and any worked notebook.
    pub fn editable_files(&self) -> Vec<String> {
        let mut files = self.own_files();
        if self.is_notebook() {
            files.push(self.worked.clone());
        }
        files
    }

    pub fn is_notebook(&self) -> bool {
        self.work.ends_with(".ipynb")
    }

    /// For a notebook, the same lesson as a `.rs` file, which needs no kernel.
    pub fn editor_file(&self) -> Option<String> {
        let stem = file_name(&self.work).strip_suffix(".ipynb")?;
        Some(format!("practical-work/{stem}.rs"))
    }

    /// Every file that the learner gets to edit.
    pub fn own_files(&self) -> Vec<String> {
        let copies = self.sources_and_copies().into_iter().map(|(_, copy)| copy);
        copies.chain(self.editor_file()).collect()
    }

    /// The learner's files in one language, with the main one first.
    pub fn files_in(&self, language: Language) -> Vec<String> {
        if language == Language::Rust {
            return self.own_files();
        }
        let Some(names) = self.languages.get(&language) else {
            return Vec::new();
        };
        self.in_folder(names.iter().chain(self.shared_files()))
    }

    /// The learner's files that only the languages besides Rust have.
    pub fn files_in_other_languages(&self) -> Vec<String> {
        self.in_folder(self.languages.values().flatten())
    }

    /// The names in `files` that every language gets, such as data or questions to answer.
    pub fn shared_files(&self) -> impl Iterator<Item = &String> {
        let names = self.files.iter();
        names.filter(|name| *name != "Cargo.toml" && !name.ends_with(".rs"))
    }

    fn in_folder<'a>(&self, names: impl Iterator<Item = &'a String>) -> Vec<String> {
        names
            .map(|name| format!("{}/{name}", self.folder()))
            .collect()
    }

    /// The path of each worked file in `solutions/`, with the path of the learner's copy of it.
    pub fn sources_and_copies(&self) -> Vec<(String, String)> {
        let beside = |path, name| format!("{}/{name}", program_folder(path));
        let further = self
            .files
            .iter()
            .map(|name| (beside(&self.worked, name), beside(&self.work, name)));
        [(self.worked.clone(), self.work.clone())]
            .into_iter()
            .chain(further)
            .collect()
    }

    pub fn exercise(&self, name: &str) -> Result<&Exercise> {
        let found = self.exercises.iter().find(|exercise| exercise.name == name);
        found.with_context(|| {
            let names: Vec<&str> = self.exercises.iter().map(|e| e.name.as_str()).collect();
            format!(
                "{} has no exercise `{name}`. It has {}",
                self.title,
                names.join(", ")
            )
        })
    }

    pub fn prompts(&self) -> impl Iterator<Item = &Prompt> {
        self.stages.iter().flat_map(|stage| &stage.notes)
    }
}
