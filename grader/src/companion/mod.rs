//! The companion: the grader's side of a running notebook.
//!
//! `mcp_lab::notebook` starts `check companion`, and sends it the requests in
//! `mcp_lab::ipc::companion`. Because this is a separate process, the kernel has little to compile,
//! the grade table comes from the same engine as every other verdict, and a learner's endless loop
//! runs where it can be stopped.
//!
//! `kernel_code` finds the learner's items in the kernel's source file, and `functions` compiles
//! and runs them. `saved` finds the saved notebook. `finish` and `handing_off` write the records at
//! the end of a lesson.

mod examples;
mod finish;
mod functions;
mod handing_off;
mod kernel_code;
mod old_cells;
mod saved;

pub use old_cells::refuse_old_cells;

use crate::course::Lesson;
use crate::examples::Passage;
use crate::records::attempt::Attempt;
use crate::records::handoff::{Origin, Provenance};
use crate::records::{notes, progress};
use crate::text::nearest;
use crate::{CheckResult, Grader, Kit, Status, counterexample};
use anyhow::{Context, Result, ensure};
use functions::Functions;
use mcp_lab::ipc;
use mcp_lab::ipc::companion::{Check, Grade, Hint, Opened, Request, Start};
use mcp_lab::values::ToJson;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{BufRead, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

struct Companion<'a> {
    grader: &'a Grader,
    kit: &'a Kit,
    lesson: &'a Lesson,
    attempt: Attempt,
    functions: Functions<'a>,
    /// When each note's cell last ran.
    notes_ran: BTreeMap<String, SystemTime>,
    /// The examples that last ran for each exercise.
    examples_ran: BTreeMap<String, Passage>,
}

/// Answers a notebook's requests until `input` ends. `kernel_source` is the file in which the
/// kernel keeps every item that it has accepted.
pub fn serve(
    lesson: &str,
    kernel_source: &Path,
    input: impl BufRead,
    mut output: impl Write,
) -> Result<()> {
    let grader = Grader::new(Kit::find()?)?;
    let kit = &grader.kit;
    let lesson = grader.kit.course.lesson(lesson)?;
    refuse_old_cells(&kit.root, &lesson.id)?;
    let functions = Functions::new(&grader, lesson, kernel_source, notebook_file(kit, lesson))?;
    let mut companion = Companion {
        grader: &grader,
        kit,
        lesson,
        functions,
        attempt: Attempt::begin(kit, lesson)?,
        notes_ran: BTreeMap::new(),
        examples_ran: BTreeMap::new(),
    };
    companion.require_earlier_selection();
    for line in input.lines() {
        let request = ipc::decode(line?.as_bytes()).context(
            "the kernel was started with another version of the kit. Restart the kernel",
        )?;
        let reply = companion
            .answer(request)
            .map_err(|error| format!("{error:#}"));
        output.write_all(ipc::encode(&reply).as_bytes())?;
        output.flush()?;
    }
    Ok(())
}

/// The file that the learner is working in. Jupyter tells a kernel which notebook it was started
/// for, and `check run` names an editor file.
fn notebook_file(kit: &Kit, lesson: &Lesson) -> PathBuf {
    let named = std::env::var_os(ipc::editor::FILE).or(std::env::var_os("JPY_SESSION_NAME"));
    named
        .map(PathBuf::from)
        .filter(|file| file.is_absolute() && file.is_file())
        .unwrap_or(kit.work_folder.join(&lesson.work))
}

impl Companion<'_> {
    fn answer(&mut self, request: Request) -> Result<Value> {
        let Companion { kit, lesson, .. } = *self;
        Ok(match request {
            Request::Open => Opened {
                title: lesson.title.clone(),
                folder: self.attempt.folder.to_string_lossy().into(),
                shown_as: self.relative(&self.attempt.folder),
            }
            .to_json(),
            Request::Grade(exercise) => self.grade(&exercise)?.to_json(),
            Request::Hint { exercise, level } => {
                let exercise = lesson.exercise(&exercise)?;
                let text = (level > 0).then(|| progress::open_hint(kit, lesson, exercise, level));
                let text = text.transpose()?.map(String::from);
                let levels = exercise.hints.len();
                Hint { text, levels }.to_json()
            }
            Request::Reveal(exercise) => {
                progress::reveal(kit, lesson, lesson.exercise(&exercise)?)?.to_json()
            }
            Request::Counterexample(exercise) => {
                let submission = &self.functions.live()?.submission;
                counterexample::find(self.grader, lesson, &exercise, submission)?.to_json()
            }
            Request::Examples(text) => self.examples(&text)?.to_json(),
            Request::Note { name, text } => self.note(&name, text.trim())?.to_json(),
            Request::Record(event) => {
                ensure!(event.is_object(), "an event is a JSON object");
                self.attempt.record(event)?.to_json()
            }
            Request::Ran(call) => self.ran(&call)?.to_json(),
            Request::StartFrom(path) => self.start_from(path)?.to_json(),
            Request::Authors(functions) => {
                let authors = functions
                    .iter()
                    .map(|name| Ok(self.functions.find(name)?.0));
                authors.collect::<Result<Vec<_>>>()?.to_json()
            }
            Request::Call {
                function,
                arguments,
            } => self.functions.call(&function, &arguments)?.to_json(),
            Request::Finish => self.finish()?.to_json(),
            Request::HandIn => self.hand_in()?.to_json(),
        })
    }

    fn start_from(&mut self, path: Option<String>) -> Result<Start> {
        let provenance = self.functions.start_from(path)?;
        self.attempt
            .record(json!({"kind": "started-from", "handoff": provenance}))?;
        Ok(match provenance {
            Provenance::SuppliedReference => Start::Reference,
            Provenance::InvalidSelection { path, reason } => Start::Invalid { path, reason },
            Provenance::LearnerSelected {
                path,
                origin,
                passed,
                total,
                ..
            } => Start::Selected {
                path,
                score: (passed, total),
                is_worked_example: origin == Origin::WorkedExample,
                newer_in: self.functions.newer_handoff().map(String::from),
            },
        })
    }

    /// If the learner selected a handoff in an earlier attempt, they must run that cell again.
    /// After a restart the cell still shows their handoff, so the reference must not run in its
    /// place unnoticed.
    fn require_earlier_selection(&mut self) {
        let earlier = self.attempt.earlier();
        let last_choice = earlier
            .iter()
            .flat_map(|(_, events)| events)
            .rfind(|event| event["kind"] == "started-from");
        if let Some(path) = last_choice.and_then(|event| event["handoff"]["path"].as_str()) {
            let reason = "it has not been selected since the lab was opened again".into();
            self.functions.started_from = Some(Provenance::InvalidSelection {
                path: path.into(),
                reason,
            });
        }
    }

    /// Records a call that one of the lesson's stages asks for.
    fn ran(&mut self, call: &str) -> Result<()> {
        let mut stages = self.lesson.stages.iter();
        let Some(stage) = stages.find(|stage| stage.runs.iter().any(|run| run == call)) else {
            return Ok(());
        };
        let mut functions_pass = true;
        for name in &stage.with {
            let (passed, total) = self.functions.live()?.report.score(name);
            functions_pass &= passed == total;
        }
        let event = json!({"kind": "ran", "call": call, "functions_pass": functions_pass});
        self.attempt.record(event)
    }

    fn grade(&mut self, exercise: &str) -> Result<Grade> {
        self.lesson.exercise(exercise)?;
        self.ran(&format!("lab.grade({exercise:?})"))?;
        let report = &self.functions.live()?.report;
        let checks: Vec<_> = report
            .checks
            .iter()
            .filter(|check| check.exercise == exercise)
            .collect();
        let error = report
            .errors
            .iter()
            .find(|error| error.exercises.iter().any(|e| e == exercise));
        let (passed, total) = report.score(exercise);
        let broken: Vec<_> = checks
            .iter()
            .filter_map(|check| check.rule.as_ref())
            .collect();
        self.attempt.record(json!({
            "kind": "graded", "exercise": exercise, "passed": passed, "total": total, "broken_rules": broken,
        }))?;
        let mut grade = Grade {
            score: (passed, total),
            error: error.map(|error| (error.message.clone(), error.compiler.clone())),
            checks: checks.into_iter().map(table_row).collect(),
        };
        grade.checks.extend(self.example_rows(exercise)?);
        Ok(grade)
    }

    /// Records a note. If its text is empty, this returns the question that it should answer.
    fn note(&mut self, name: &str, text: &str) -> Result<Option<String>> {
        let names = || self.lesson.prompts().map(|prompt| prompt.name.as_str());
        let prompt = self
            .lesson
            .prompts()
            .find(|prompt| prompt.name == name)
            .with_context(|| {
                let choices = nearest(name, names()).map_or(names().collect(), |near| vec![near]);
                format!(
                    "there is no note called `{name}`. Use `{}`",
                    choices.join("`, `")
                )
            })?;
        self.notes_ran.insert(name.into(), SystemTime::now());
        if !text.is_empty() || self.notes_as_run().contains_key(name) {
            self.attempt
                .record(json!({"kind": "note", "name": name, "text": text}))?;
        }
        Ok(text.is_empty().then(|| prompt.asks.clone()))
    }

    fn notes_as_run(&self) -> BTreeMap<String, String> {
        notes::in_events(&self.attempt.events().unwrap_or_default())
    }

    /// Makes a path relative to the learner's folder. A notebook saves what it shows, and it should
    /// not name the learner's home folder.
    fn relative(&self, path: &Path) -> String {
        crate::text::with_slashes(path.strip_prefix(&self.kit.work_folder).unwrap_or(path))
    }
}

fn table_row(check: &CheckResult) -> Check {
    let unwritten = check.status == Status::NotWritten;
    let line = check
        .place
        .iter()
        .map(|place| ("line:    ", place.code.as_str()));
    let example = check.example.iter().flat_map(|example| example.lines());
    let details = line
        .chain(example)
        .chain([("printed: ", check.printed.trim_end())]);
    let details = details.filter(|(_, text)| !unwritten && !text.is_empty());
    let own_name = check.name.strip_prefix(&format!("{}: ", check.exercise));
    Check {
        name: own_name.unwrap_or(&check.name).into(),
        passed: check.status == Status::Passed,
        unwritten,
        message: check.message.clone(),
        details: details
            .map(|(label, text)| format!("{label} {text}"))
            .collect(),
    }
}
