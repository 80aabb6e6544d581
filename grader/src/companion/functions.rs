//! The learner's functions that a notebook's client runs: those in the kernel, and those of a
//! handoff.

use super::kernel_code::learners_items;
use crate::compile::{self, Program};
use crate::course::Lesson;
use crate::examples::Passage;
use crate::records::handoff::{self, Handoff, Provenance};
use crate::text::json_list;
use crate::worker::Worker;
use crate::{Exam, Grader, LessonReport, Options, Status, Submission};
use anyhow::{Context, Result, bail};
use mcp_lab::ipc::companion::{Author, Called};
use mcp_lab::rules::NoAnswer;
use serde_json::Value;
use std::path::{Path, PathBuf};

const KERNEL: &str = "the kernel's code";

pub struct Functions<'a> {
    grader: &'a Grader,
    exam: Exam<'a>,
    kernel_source: PathBuf,
    pub notebook: PathBuf,
    kernel_text: Vec<u8>,
    live: Option<GradedCode>,
    /// This is `None` unless the lesson builds on an earlier one.
    pub started_from: Option<Provenance>,
    selected: Option<GradedCode>,
}

/// Some code, its compiled program, and the results of its visible checks.
pub struct GradedCode {
    pub submission: Submission,
    pub report: LessonReport,
    program: Program,
}

impl GradedCode {
    fn new(grader: &Grader, exam: &Exam, submission: Submission) -> Result<GradedCode> {
        let program = grader.compile(exam, &submission)?;
        Ok(GradedCode {
            report: exam.judge(&program, &submission.name)?,
            program,
            submission,
        })
    }

    pub fn handoff_source(&self, lesson: &Lesson) -> Option<String> {
        handoff::source(lesson, &self.submission, &self.report)
    }
}

impl<'a> Functions<'a> {
    pub fn new(
        grader: &'a Grader,
        lesson: &'a Lesson,
        kernel_source: &Path,
        notebook: PathBuf,
    ) -> Result<Self> {
        Ok(Functions {
            grader,
            exam: grader.exam(lesson, &Options::default())?,
            kernel_source: kernel_source.into(),
            notebook,
            kernel_text: Vec::new(),
            live: None,
            started_from: lesson
                .builds_on
                .as_ref()
                .map(|_| Provenance::SuppliedReference),
            selected: None,
        })
    }

    fn saved(&self) -> Result<Submission> {
        let name = self
            .notebook
            .file_name()
            .unwrap_or_default()
            .to_string_lossy();
        Submission::read(&self.notebook, &name)
    }

    pub fn saved_examples(&self) -> Vec<Passage> {
        self.saved().map_or(Vec::new(), |saved| saved.examples)
    }

    /// The checks, and the kernel's functions as [`Functions::live`] last compiled them.
    pub fn exam_and_program(&self) -> Result<(&Exam<'a>, &Program)> {
        let live = self.live.as_ref().context("the kernel has no code yet")?;
        Ok((&self.exam, &live.program))
    }

    pub fn kernel_items(&self) -> Result<Submission> {
        Ok(learners_items(KERNEL, &self.read_kernel()?))
    }

    fn read_kernel(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.kernel_source).with_context(|| format!("cannot read {KERNEL}"))
    }

    /// Grades a submission as `check --from` would. After a fault of the grader, the report has no
    /// checks, and a note gives the reason.
    pub fn grade(&self, submission: &Submission) -> LessonReport {
        let lesson = self.exam.lesson;
        self.grader
            .grade(&self.exam, submission)
            .unwrap_or_else(|fault| LessonReport {
                lesson: lesson.id.clone(),
                title: lesson.title.clone(),
                file: submission.name.clone(),
                passed: 0,
                total: 0,
                checks: Vec::new(),
                errors: Vec::new(),
                notes: vec![format!("the checks could not be run: {fault:#}")],
                examples: Default::default(),
                whole_file_error: None,
            })
    }

    /// The kernel's functions as they are now, compiled again only if they have changed.
    pub fn live(&mut self) -> Result<&GradedCode> {
        let text = self.read_kernel()?;
        if text != self.kernel_text {
            let mut submission = learners_items(KERNEL, &text);
            let saved = self
                .saved()
                .unwrap_or_else(|_| Submission::unreadable("the notebook", String::new()));
            submission.locate_in(&saved);
            let names: Vec<&str> = self
                .exam
                .parts
                .iter()
                .map(|part| part.name.as_str())
                .collect();
            let outline = |submission| {
                let needed = compile::needed_items(submission, &names).into_iter();
                needed
                    .map(|item| (&item.code, &item.label, item.first_line))
                    .collect::<Vec<_>>()
            };
            if self
                .live
                .as_ref()
                .is_none_or(|built| outline(&built.submission) != outline(&submission))
            {
                self.live = Some(GradedCode::new(self.grader, &self.exam, submission)?);
            }
            self.kernel_text = text;
        }
        self.live.as_ref().context("the kernel has no code yet")
    }

    fn earlier_lesson(&self) -> Result<&'a Lesson> {
        let id = self
            .exam
            .lesson
            .builds_on
            .as_ref()
            .context("this lesson builds on no earlier lesson, so it needs no handoff")?;
        self.grader.kit.course.lesson(id)
    }

    pub fn start_from(&mut self, path: Option<String>) -> Result<Provenance> {
        let earlier = self.earlier_lesson()?;
        self.selected = None;
        let provenance = match path {
            None => Provenance::SuppliedReference,
            Some(path) => {
                self.select(earlier, &path)
                    .unwrap_or_else(|error| Provenance::InvalidSelection {
                        path,
                        reason: format!("{error:#}"),
                    })
            }
        };
        self.started_from = Some(provenance.clone());
        Ok(provenance)
    }

    fn select(&mut self, earlier: &Lesson, path: &str) -> Result<Provenance> {
        let from_kit = self.grader.kit.work_folder.join(path);
        let from_notebook = self.notebook.with_file_name(path);
        let file = if from_kit.exists() {
            from_kit
        } else {
            from_notebook
        };
        let file = if file.is_dir() {
            handoff::newest_in(&file)
                .context("that folder has no handoff.json. `lab.finish()` writes one")?
        } else {
            file
        };
        let handoff = Handoff::read(&file, &earlier.id)?;
        let path = file
            .strip_prefix(&self.grader.kit.work_folder)
            .unwrap_or(&file);
        let exam = self.grader.exam(
            earlier,
            &Options {
                only: earlier.hands_off.clone(),
                ..Options::default()
            },
        )?;
        let built = GradedCode::new(
            self.grader,
            &exam,
            learners_items("the handoff", handoff.source.as_bytes()),
        )?;
        if let Some(error) = built.report.errors.first() {
            bail!("its code has an error: {}", error.message);
        }
        let LessonReport { passed, total, .. } = self.selected.insert(built).report;
        let Handoff {
            origin,
            checksum,
            help,
            ..
        } = handoff;
        Ok(Provenance::LearnerSelected {
            path: crate::text::with_slashes(path),
            origin,
            checksum,
            help,
            passed,
            total,
        })
    }

    /// The earlier lesson's folder, if its newest handoff has other code than the selected one.
    pub fn newer_handoff(&self) -> Option<&str> {
        let Some(Provenance::LearnerSelected { checksum, .. }) = &self.started_from else {
            return None;
        };
        let earlier = self.earlier_lesson().ok()?;
        let folder = earlier.attempts.as_deref()?;
        let newest = handoff::newest_in(&self.grader.kit.work_folder.join(folder))?;
        (Handoff::read(&newest, &earlier.id).ok()?.checksum != *checksum).then_some(folder)
    }

    /// Returns whose version of a function runs. It also returns the code, unless that is the kit's
    /// own.
    pub fn find(&mut self, function: &str) -> Result<(Author, Option<&GradedCode>)> {
        if self.exam.lesson.exercise(function).is_ok() {
            let live = self.live()?;
            return Ok((Author::Learner(live.report.score(function)), Some(live)));
        }
        let handed_off = self
            .earlier_lesson()
            .is_ok_and(|l| l.hands_off.iter().any(|f| f == function));
        Ok(match self.started_from.as_ref().filter(|_| handed_off) {
            None => (Author::Supplied, None),
            Some(Provenance::SuppliedReference) => (Author::Reference, None),
            Some(Provenance::LearnerSelected { .. }) => {
                let selected = self
                    .selected
                    .as_ref()
                    .context("the handoff is not loaded")?;
                (
                    Author::Handoff(selected.report.score(function)),
                    Some(selected),
                )
            }
            Some(Provenance::InvalidSelection { path, reason }) => bail!(
                "the handoff `{path}` can't be used, and nothing runs in its place: {reason}. \
                 Go back to the `lab.start_from` cell, and run it"
            ),
        })
    }

    pub fn call(&mut self, function: &str, arguments: &[Value]) -> Result<Called> {
        let mut called = Called {
            returned: Ok(None),
            printed: String::new(),
        };
        let Some(built) = self.find(function)?.1 else {
            return Ok(called);
        };
        if let Some(error) = built.program.error_in(function) {
            let detail = format!("`{function}` can't run: {}", error.message);
            called.returned = Err(NoAnswer {
                unwritten: false,
                detail,
            });
        } else {
            let mut worker = Worker::new(&built.program);
            called.returned = worker
                .call(function, &json_list(arguments))?
                .map(Some)
                .map_err(|stop| NoAnswer {
                    unwritten: stop.status() == Status::NotWritten,
                    detail: format!("`{function}`: {}", stop.describe(true)),
                });
            called.printed = worker.printed.start;
        }
        Ok(called)
    }
}
