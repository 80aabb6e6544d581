//! The end of a notebook: the submission record, the handoff, and the ZIP.

use super::Companion;
use super::handing_off::Candidate;
use super::saved::{Packed, modified};
use crate::compile::needed_items;
use crate::editor::Work;
use crate::records::attempt::Attempt;
use crate::records::handoff::{self, Origin};
use crate::records::submission::Record;
use crate::records::{hand_in, notes};
use crate::source::Item;
use crate::text::checksum;
use crate::{LessonReport, Submission};
use anyhow::Result;
use mcp_lab::ipc::companion::{Finished, HandedIn};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::Path;

impl Companion<'_> {
    /// Writes the submission record and any handoff, for the code that the kernel has.
    pub(super) fn finish(&mut self) -> Result<Finished> {
        self.find_renamed_notebook();
        let live = self.functions.live()?;
        let report = live.report.clone();
        let source = live.handoff_source(self.lesson);
        let record = self.record(&self.attempt, &report, &self.notes_saved_since_run());
        let mut warnings = Vec::new();
        let mut handoff = None;
        if let Some(source) = source {
            let candidate = self.candidate(source, &report);
            let path = self.save_handoff(&self.attempt, &record, &candidate, &mut warnings)?;
            handoff = Some(self.relative(&path));
        }
        let json = serde_json::to_vec_pretty(&record)?;
        let path = self.attempt.save("submission", "json", &json)?;
        Ok(Finished {
            facts: facts(&record),
            unfinished: record.unfinished,
            warnings,
            handoff,
            record: self.relative(&path),
        })
    }

    /// Packs the saved notebook, with a record that was made from exactly the same bytes. A learner
    /// must always get a ZIP, so every problem is a warning, unless no file can be written at all.
    pub(super) fn hand_in(&mut self) -> Result<HandedIn> {
        self.find_renamed_notebook();
        let packed = self.notebook_to_pack();
        let report = self.functions.grade(&packed.submission);
        let notes = notes::written_in(&packed.bytes).unwrap_or_default();
        let attempt = self.most_complete_attempt(&report, &notes);
        let record = self.record(&attempt, &report, &notes);
        let mut warnings: Vec<_> = packed.substitution_warning.clone().into_iter().collect();
        warnings.extend(self.unsaved_change_warnings(&packed, &report, &notes));
        warnings.extend(self.other_file_warning());
        warnings.extend(report.examples.typo_warning());

        let candidate = self.best_candidate(&packed.submission, &report);
        let json = serde_json::to_vec_pretty(&record)?;
        let mut keep = || {
            // The time of this event tells `classroom` which of two ZIPs is the later.
            let event = json!({"kind": "handed-in", "checksum": checksum(&packed.bytes)});
            attempt.record(event)?;
            if let Some(candidate) = &candidate {
                // The handoff is saved twice. A later unit reads it from the newest attempt, and
                // the ZIP takes it from the most complete one.
                self.save_handoff(&self.attempt, &record, candidate, &mut warnings)?;
                if attempt.name != self.attempt.name {
                    self.save_handoff(&attempt, &record, candidate, &mut Vec::new())?;
                }
            }
            attempt.save("submission", "json", &json)
        };
        let kept = keep().inspect_err(|error| {
            warnings.push(format!("The evidence may be incomplete: {error:#}."));
        });

        let contents = hand_in::Contents {
            lesson: &self.lesson.id,
            notebook: (&packed.name, &packed.bytes),
            damaged_notebook: packed.damaged.as_deref(),
            record: (&kept.unwrap_or("submission.json".into()), &json),
        };
        let notebook = &self.functions.notebook;
        let zip = hand_in::pack(&contents, &attempt, &mut warnings)?;
        let beside = notebook.parent().unwrap_or(&self.kit.work_folder);
        let stored = hand_in::store(self.lesson, &zip, &record, &attempt, beside, &mut warnings)?;
        let age = modified(notebook).and_then(|time| time.elapsed().ok());
        let names = self.lesson.exercises.iter().map(|exercise| &exercise.name);
        let scores = names.filter(|_| !report.checks.is_empty()).map(|name| {
            let error = report
                .errors
                .iter()
                .find(|error| error.exercises.contains(name));
            (
                name.clone(),
                report.score(name),
                error.map(|error| error.message.clone()),
            )
        });
        let saved = (self.relative(notebook), age.unwrap_or_default().as_secs());
        Ok(HandedIn {
            notebook: packed.substitution_warning.is_none().then_some(saved),
            scores: scores.collect(),
            notes: report.notes.clone(),
            earlier_run: (attempt.name != self.attempt.name).then_some(attempt.name),
            warnings,
            unfinished: record.unfinished,
            zip: self.relative(&stored.zip),
            link: path_from(beside, &stored.zip),
            better: stored
                .better
                .map(|zip| (self.relative(&zip), path_from(beside, &zip))),
            moved_to: stored.moved_to.map(|folder| self.relative(&folder)),
        })
    }

    fn record(
        &self,
        attempt: &Attempt,
        report: &LessonReport,
        notes: &BTreeMap<String, String>,
    ) -> Record {
        let started_from = if attempt.name == self.attempt.name {
            self.functions.started_from.clone()
        } else {
            attempt.started_from()
        };
        Record::of(self.kit, self.lesson, attempt, report, started_from, notes)
    }

    /// The attempt whose evidence goes in the ZIP. It may be an earlier one, because an interrupt
    /// or a restart begins a new attempt.
    fn most_complete_attempt(
        &self,
        report: &LessonReport,
        notes: &BTreeMap<String, String>,
    ) -> Attempt {
        let own = self.record(&self.attempt, report, notes);
        let left_to_do = |attempt: &Attempt| self.record(attempt, report, notes).unfinished.len();
        Attempt::most_complete(self.attempt.lesson_folder(), left_to_do)
            .filter(|run| own.origin == Origin::Learner && left_to_do(run) < own.unfinished.len())
            .unwrap_or_else(|| self.attempt.clone())
    }

    /// The code to hand off. That is the saved code, unless the kernel's passes more checks, as it
    /// may before the learner saves.
    fn best_candidate(&mut self, saved: &Submission, report: &LessonReport) -> Option<Candidate> {
        // If the report has notes, some definitions were not counted, and a handoff must not take
        // those.
        let saved = handoff::source(self.lesson, saved, report)
            .filter(|_| report.notes.is_empty())
            .map(|source| self.candidate(source, report));
        let is_perfect = saved.as_ref().is_some_and(|saved| saved.failures == 0);
        if is_perfect || self.lesson.hands_off.is_empty() {
            return saved;
        }
        let live = self.functions.live().ok();
        let live =
            live.and_then(|live| Some((live.handoff_source(self.lesson)?, live.report.clone())));
        let live = live.map(|(source, report)| self.candidate(source, &report));
        saved
            .into_iter()
            .chain(live)
            .min_by_key(|candidate| candidate.failures)
    }

    /// A warning, if this is the notebook and `check` counts the work in the editor file, or the
    /// reverse.
    fn other_file_warning(&self) -> Option<String> {
        let work = Work::of(self.kit, self.lesson);
        let own = &self.functions.notebook;
        let is_other = Path::new(&work.path).extension() != own.extension();
        (is_other && work.is_edited(self.kit, self.lesson)).then(|| {
            format!(
                "This ZIP has `{}`, but `check` counts your work in `{}`. To hand that in, run `cargo run --bin check hand-in {}`.",
                self.relative(own), work.path, self.lesson.id
            )
        })
    }

    /// Warnings about where the saved notebook differs from what ran. Either of the two may be the
    /// newer.
    fn unsaved_change_warnings(
        &self,
        packed: &Packed,
        report: &LessonReport,
        notes: &BTreeMap<String, String>,
    ) -> Vec<String> {
        let Ok(ran) = self.functions.kernel_items() else {
            return vec!["What the kernel ran can't be read, so it was not compared.".into()];
        };
        let names: Vec<_> = self
            .lesson
            .exercises
            .iter()
            .map(|e| e.name.as_str())
            .collect();
        let (mut changed, missing) = differences(&ran, &packed.submission, &names);
        for (name, text) in self.notes_as_run() {
            if notes.get(&name).is_some_and(|saved| *saved != text) {
                changed.push(format!("the note `{name}`"));
            }
        }
        for (name, ran) in &self.examples_ran {
            if !packed
                .submission
                .examples
                .iter()
                .any(|saved| saved.text == ran.text)
            {
                changed.push(format!("the examples for `{name}`"));
            }
        }
        let mut warnings = Vec::new();
        if !changed.is_empty() {
            warnings.push(format!(
                "The saved notebook differs from what last ran: {}. The ZIP has the saved version. \
                 To be sure of it, run each such cell, save, and hand in again.",
                changed.join(", ")
            ));
        }
        // The kernel keeps all the code that it ever ran. So code that the notebook lacks matters
        // only if the saved notebook has an error.
        if !missing.is_empty() && !report.errors.is_empty() {
            warnings.push(format!(
                "The kernel has code that the saved notebook lacks: {}. If you deleted a cell, \
                 put it back. Then save, and hand in again.",
                missing.join(", ")
            ));
        }
        warnings
    }
}

/// The main fields of the record, each with a label, for the table that `lab.finish()` shows.
fn facts(record: &Record) -> Vec<(String, String)> {
    let opened = record
        .help
        .iter()
        .filter_map(|(name, help)| match help.highest_hint {
            _ if help.revealed => Some(format!("{name}: the answer")),
            _ if help.counterexample => Some(format!("{name}: a counterexample")),
            0 => None,
            level => Some(format!("{name}: hint {level}")),
        });
    let opened = Some(opened.collect::<Vec<_>>().join(", ")).filter(|list| !list.is_empty());
    let facts = [
        ("review", json!(record.status)),
        ("origin", json!(record.origin)),
        (
            "started from",
            json!(record.started_from)["provenance"].clone(),
        ),
        ("help opened", json!(opened.unwrap_or("none".into()))),
    ];
    let known = facts
        .iter()
        .filter_map(|(label, fact)| Some((label.to_string(), fact.as_str()?.into())));
    known.collect()
}

/// Compares the items that ran, and that the functions in `names` need, with the saved notebook. It
/// returns those that were saved in another form, and those that were not saved at all.
fn differences(ran: &Submission, saved: &Submission, names: &[&str]) -> (Vec<String>, Vec<String>) {
    let counted = needed_items(saved, names);
    let mut changed = Vec::new();
    let mut missing = Vec::new();
    for item in needed_items(ran, names) {
        let has_its_key = |other: &Item| other.key == item.key;
        let shown = format!("`{}`", item.key.trim());
        if !saved.items.iter().any(has_its_key) {
            missing.push(shown);
        } else if counted.iter().any(|other| has_its_key(other))
            && !counted.iter().any(|other| other.ran_as(item))
        {
            changed.push(shown);
        }
    }
    (changed, missing)
}

/// The relative path from `folder` to `file`, for a link in a notebook.
fn path_from(folder: &Path, file: &Path) -> Option<String> {
    let folder = folder.canonicalize().ok()?;
    let file = file.canonicalize().ok()?;
    let (steps_up, rest) = folder
        .ancestors()
        .enumerate()
        .find_map(|(steps, above)| Some((steps, file.strip_prefix(above).ok()?)))?;
    Some("../".repeat(steps_up) + &crate::text::with_slashes(rest))
}
