//! `course.toml`: the one list of lessons, exercises, stages and hints.

use crate::text::{nearest, require_version};
use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Course {
    version: u64,
    #[serde(rename = "lesson")]
    pub lessons: Vec<Lesson>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub id: String,
    pub title: String,
    pub topic: String,
    /// The prose, from which the page and any notebooks are generated.
    pub source: String,
    pub page: String,
    /// The file that the learner edits.
    pub work: String,
    /// The same file with the reference answers in it.
    pub worked: String,
    /// Further files beside `worked`, which the learner gets beside `work` to read and change.
    #[serde(default)]
    pub files: Vec<String>,
    /// Whether a wrong answer is shown with the call that it got wrong.
    #[serde(default)]
    pub show_cases: bool,
    /// The folder for a notebook's attempts.
    pub attempts: Option<String>,
    /// The exercises that this lesson passes on in its handoff.
    #[serde(default)]
    pub hands_off: Vec<String>,
    /// The lesson whose handoff this one can start from.
    pub builds_on: Option<String>,
    #[serde(rename = "exercise")]
    pub exercises: Vec<Exercise>,
    #[serde(rename = "stage", default)]
    pub stages: Vec<Stage>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exercise {
    pub name: String,
    pub signature: String,
    pub solution: String,
    /// From a nudge to the outline.
    pub hints: Vec<String>,
    pub refusal: Option<Refusal>,
    pub plain_words: Option<PlainWords>,
    /// Checks that put the function to work inside something real.
    #[serde(default)]
    pub scenarios: Vec<String>,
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
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Refusal {
    /// A JSON pointer, such as `/Err`.
    pub at: String,
    /// Words that the learner's refusal must share with the reference's.
    #[serde(default)]
    pub keeps: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub name: String,
    pub minutes: u32,
    /// What the learner writes down in this stage.
    #[serde(default)]
    pub notes: Vec<Prompt>,
    /// The calls, such as `lab.feed`, without which the stage was skipped.
    #[serde(default)]
    pub runs: Vec<String>,
    /// The exercises that had to pass when those calls ran.
    #[serde(default)]
    pub with: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prompt {
    pub name: String,
    pub asks: String,
}

impl Course {
    pub fn read(path: &Path) -> Result<Course> {
        let read = || anyhow::Ok(toml::from_str::<Course>(&std::fs::read_to_string(path)?)?);
        let course = read().with_context(|| format!("cannot read {}", path.display()))?;
        require_version("course.toml", course.version, 1)?;
        // Case files and hints go by an exercise's name alone.
        let mut names = HashSet::new();
        if let Some(twin) = course
            .lessons
            .iter()
            .flat_map(|lesson| &lesson.exercises)
            .find(|e| !names.insert(&e.name))
        {
            bail!(
                "course.toml has two exercises called `{}`. Rename one",
                twin.name
            );
        }
        Ok(course)
    }

    /// Finds a lesson by its id, in any case.
    pub fn lesson(&self, id: &str) -> Result<&Lesson> {
        let lessons = || self.lessons.iter();
        if let Some(lesson) = lessons().find(|lesson| lesson.id.eq_ignore_ascii_case(id)) {
            return Ok(lesson);
        }
        let typed = id.to_lowercase();
        let by_id = nearest(&typed, lessons().map(|lesson| lesson.id.as_str()));
        let by_other_name = lessons().find(|lesson| {
            let squeezed = typed.replace([' ', '-', '_'], "");
            lesson.title.to_lowercase().replace(' ', "") == squeezed
                || lesson.exercise(&typed).is_ok()
        });
        let guess = by_other_name.map(|lesson| lesson.id.as_str()).or(by_id);
        let ids: Vec<&str> = lessons().map(|lesson| lesson.id.as_str()).collect();
        bail!(
            "there is no lesson `{id}`.{} The lessons are {}",
            guess.map_or(String::new(), |id| format!(" Did you mean `{id}`?")),
            ids.join(", ")
        )
    }
}

impl Lesson {
    pub fn is_notebook(&self) -> bool {
        self.work.ends_with(".ipynb")
    }

    /// Each of a file lesson's sources, with the path of the learner's copy.
    pub fn sources_and_copies(&self) -> Vec<(String, String)> {
        let beside = |path: &str, name| {
            Path::new(path)
                .with_file_name(name)
                .to_string_lossy()
                .into()
        };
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
