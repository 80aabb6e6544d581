//! Gathers what a submission shows of how the work was done: the code, the notes, the hints that
//! were opened, the calls that were made, and how long each stage took.
//!
//! A marker reads this while scoring. All of it was written on the learner's machine, so it is only
//! a claim, and no check's result depends on it. A notebook that comes without its hand-in has less
//! of it, so `None` always means unknown, and never that the learner did nothing.

mod documents;
mod hand_in;
mod minutes;
mod saved_notebook;

pub use documents::names as document_names;
pub use hand_in::HandIn;
pub use saved_notebook::is_worked_example;

use crate::intake::{Bundle, Choice};
use crate::interpreters::Runtime;
use crate::script::comment_sign;
use crate::status::Flag;
use grader::compile::needed_items;
use grader::course::Lesson;
use grader::editor::is_editor_file;
use grader::language::{Language, Start};
use grader::records::handoff::Provenance;
use grader::records::progress::Help;
use grader::source::{Folder, Item, Kind};
use grader::{Kit, LessonReport, Submission};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// `classroom demo` puts this line in every file that it makes.
pub const SYNTHETIC_MARK: &str = "// SYNTHETIC: made by `classroom demo`. No person wrote this.";
const MAX_TEXT_CHARS: usize = 100_000;
/// The most calls, logs, trials or saved outputs that are kept. A full run of Unit B has about 25
/// calls and as many logs.
const MAX_LISTED: usize = 100;

/// This is stored as JSON, so fields are only ever added.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    pub synthetic: bool,
    pub worked_example: bool,
    pub code: String,
    /// What runs the code. This is `None` for Rust.
    pub runtime: Option<Runtime>,
    /// Each function with its helpers. Empty for a `.rs` file that is read whole.
    pub code_by_exercise: BTreeMap<String, String>,
    pub notes: BTreeMap<String, Note>,
    /// The lesson's Markdown files, by name. The text is empty if the learner did not edit it.
    pub documents: BTreeMap<String, String>,
    /// The hints that were opened, by exercise.
    pub help: Option<BTreeMap<String, Help>>,
    /// Whose code from the previous lesson this one began with.
    pub started_from: Option<Provenance>,
    /// Whether the first note was written before any call was made.
    pub predicted_first: Option<bool>,
    /// Whether a call succeeded with functions that passed their checks.
    pub connected: Option<bool>,
    pub calls: Vec<Call>,
    pub logs: Vec<ServerLog>,
    /// Inputs that the learner tried, and what came back.
    pub trials: Vec<(String, String)>,
    /// What a bare notebook's saved outputs say of the server's log, and of the handoff.
    pub saved_logs: Vec<String>,
    pub saved_handoff: Option<String>,
    /// The minutes spent on each stage. A stage that has no entry is unknown.
    pub minutes: BTreeMap<String, f64>,
    #[serde(skip)]
    claims: Vec<Claim>,
    #[serde(skip)]
    record_error: Option<String>,
    #[serde(skip)]
    uses_supplied: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Note {
    pub text: String,
    /// The first wording, if it was different.
    pub first_text: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Call {
    pub mode: String,
    pub call: String,
    pub outcome: String,
    pub functions_pass: bool,
}

#[derive(Serialize, Deserialize)]
pub struct ServerLog {
    pub name: String,
    pub received: Vec<String>,
    pub tools_run: Vec<String>,
}

/// A result on the visible checks, as the learner's own files give it.
struct Claim {
    source: &'static str,
    exercise: String,
    score: (usize, usize),
}

impl Evidence {
    /// Whether the learner's own files say what the work scored.
    pub fn has_claims(&self) -> bool {
        !self.claims.is_empty()
    }

    pub fn gather(choice: &Choice, bundle: &Bundle, kit: &Kit, lesson: &Lesson) -> Evidence {
        let text = grader::source::decode(&choice.file.bytes).unwrap_or_default();
        let mut evidence = Evidence {
            synthetic: text.contains(SYNTHETIC_MARK),
            documents: documents::read(bundle, choice.file, kit, lesson),
            ..Evidence::default()
        };
        let submission = &choice.submission;
        let names = lesson.exercises.iter().map(|e| e.name.as_str());
        let names: Vec<&str> = names.collect();
        let names_supplied =
            |item: &&Item| item.code.contains("::supplied") || item.code.contains("supplied::");
        evidence.uses_supplied = needed_items(submission, &names).iter().any(names_supplied);
        if let Some(folder) = &submission.folder {
            evidence.code = truncate(&code_of_program(folder));
            evidence.runtime = folder.start.language().and_then(Runtime::of);
        } else if let Some(file) = &submission.file
            && !(lesson.is_notebook() && is_editor_file(&text))
        {
            evidence.code = truncate(&file.code);
        } else {
            evidence.code = code_of(submission, &names);
            let own = names
                .iter()
                .map(|&name| (name.into(), code_of(submission, &[name])));
            evidence.code_by_exercise = own.filter(|(_, code)| !code.is_empty()).collect();
        }
        saved_notebook::read(&choice.file.bytes, lesson, &mut evidence);
        if let Some(hand_in) = &choice.hand_in {
            evidence.record_error = hand_in
                .read(lesson, &mut evidence)
                .err()
                .map(|error| format!("{error:#}"));
        }
        evidence
    }

    /// The flags that this evidence raises. `fresh` is the result of our own grading.
    pub fn flags(&self, fresh: &LessonReport) -> Vec<(Flag, String)> {
        let mut flags = Vec::new();
        let disagreement = |claim: &Claim| {
            let Claim {
                source,
                exercise,
                score,
            } = claim;
            let (passed, total) = visible_score(fresh, exercise);
            let says = format!("{source} says {}/{} for {exercise}", score.0, score.1);
            // Another version of the kit may have another number of checks.
            let both_complete = score.0 == score.1 && passed == total;
            (*score != (passed, total) && !both_complete)
                .then(|| format!("{says}, and its code passes {passed}/{total} visible checks"))
        };
        let disagreements: Vec<String> = self.claims.iter().filter_map(disagreement).collect();
        if !disagreements.is_empty() {
            flags.push((Flag::ClaimDisagrees, disagreements.join("; ")));
        }
        if self.worked_example {
            flags.push((
                Flag::WorkedExample,
                "it is, or began as, the notebook in solutions/".into(),
            ));
        }
        if self.uses_supplied {
            flags.push((
                Flag::UsesSupplied,
                "its code names mcp_lab::supplied".into(),
            ));
        }
        if let Some(error) = &self.record_error {
            flags.push((Flag::RecordUnreadable, error.clone()));
        }
        flags
    }
}

/// How many of an exercise's visible checks passed, and how many there are.
fn visible_score(report: &LessonReport, exercise: &str) -> (usize, usize) {
    let checks = report
        .checks
        .iter()
        .filter(|check| check.exercise == exercise && !check.holdout);
    let passed = checks
        .clone()
        .filter(|check| check.status == grader::Status::Passed);
    (passed.count(), checks.count())
}

/// A program's source files, each under a comment with its name. A script's main file comes first.
fn code_of_program(folder: &Folder) -> String {
    let mut files: Vec<_> = folder.files.iter().collect();
    let mut comment = "//";
    if let Start::Script { language, main } = &folder.start {
        files.retain(|(path, _)| Language::of_file(path).is_some());
        files.sort_by_key(|(path, _)| path != main);
        comment = comment_sign(*language);
    }
    let shown = files.into_iter().map(|(path, bytes)| {
        let code = grader::text::decode(bytes);
        // A Python file may name another encoding in its first line.
        let code = code.unwrap_or_else(|_| String::from_utf8_lossy(bytes).into());
        format!(
            "{comment} ---------- {} ----------\n{code}\n",
            path.display()
        )
    });
    shown.collect()
}

/// The code of these functions and their helpers. Imports are left out, since most came with the
/// notebook.
fn code_of(submission: &Submission, names: &[&str]) -> String {
    let items = needed_items(submission, names)
        .into_iter()
        .filter(|item| item.kind != Kind::Import);
    truncate(
        &items
            .map(|item| item.code.as_str())
            .collect::<Vec<_>>()
            .join("\n\n"),
    )
}

fn truncate(text: &str) -> String {
    match text.char_indices().nth(MAX_TEXT_CHARS) {
        Some((end, _)) => format!(
            "{}\n[cut here: {} more bytes are in the submission]",
            &text[..end],
            text.len() - end
        ),
        None => text.into(),
    }
}
