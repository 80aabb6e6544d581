//! The end of a notebook: the submission record, the handoff, and the ZIP.

use super::Companion;
use super::saved::{Packed, modified};
use crate::compile::needed_items;
use crate::editor::Work;
use crate::records::handoff::{self, Handoff};
use crate::records::submission::Record;
use crate::records::{hand_in, notes};
use crate::source::Item;
use crate::text::checksum;
use crate::{LessonReport, Submission};
use anyhow::Result;
use mcp_lab::ipc::companion::{Finished, HandedIn};
use serde_json::json;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

impl Companion<'_> {
    /// The record of the code that the kernel has.
    pub(super) fn finish(&mut self) -> Result<Finished> {
        self.follow_notebook();
        let live = self.functions.live()?;
        let (report, source) = (live.report.clone(), live.handoff_source(self.lesson));
        let record = self.record(&report, &self.notes_saved_since_run());
        let handoff = source.map(|source| self.save_handoff(&record, source));
        let handoff = handoff.transpose()?.map(|path| self.relative(&path));
        let json = serde_json::to_vec_pretty(&record)?;
        let path = self.attempt.save("submission", "json", &json)?;
        Ok(Finished {
            facts: facts(&record),
            unfinished: record.unfinished,
            handoff,
            record: self.relative(&path),
        })
    }

    /// Packs the saved notebook, with the record of those very bytes. Whatever is amiss is a
    /// warning: only a disk that takes no file is an error.
    pub(super) fn hand_in(&mut self) -> Result<HandedIn> {
        self.follow_notebook();
        let packed = self.notebook_to_pack();
        let report = self.functions.grade(&packed.submission);
        let notes = notes::written_in(&packed.bytes).unwrap_or_default();
        let record = self.record(&report, &notes);
        let mut warnings = Vec::from_iter(packed.stands_in.clone());
        warnings.extend(self.not_as_run(&packed, &report, &notes));
        warnings.extend(self.other_edition());

        // A report's notes tell of definitions that don't count, which a handoff must not take.
        let saved = handoff::source(self.lesson, &packed.submission, &report);
        let source = (saved.filter(|_| report.notes.is_empty()))
            .or_else(|| self.functions.live().ok()?.handoff_source(self.lesson));
        let json = serde_json::to_vec_pretty(&record)?;
        let keep = || {
            // Its time tells `classroom` which of two ZIPs is the later.
            let event = json!({"kind": "handed-in", "checksum": checksum(&packed.bytes)});
            self.attempt.record(event)?;
            let handoff = source.map(|source| self.save_handoff(&record, source));
            handoff.transpose()?;
            self.attempt.save("submission", "json", &json)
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
        let zip = hand_in::pack(&contents, &self.attempt, &mut warnings)?;
        let beside = notebook.parent().unwrap_or(&self.kit.work_folder);
        let (zip, moved_to) =
            hand_in::store(&self.lesson.id, &zip, &self.attempt, beside, &mut warnings)?;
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
            notebook: packed.stands_in.is_none().then_some(saved),
            scores: scores.collect(),
            notes: report.notes.clone(),
            warnings,
            unfinished: record.unfinished,
            zip: self.relative(&zip),
            link: path_from(beside, &zip),
            moved_to: moved_to.map(|folder| self.relative(&folder)),
        })
    }

    fn record(&self, report: &LessonReport, notes: &BTreeMap<String, String>) -> Record {
        let started_from = self.functions.started_from.clone();
        Record::of(
            self.kit,
            self.lesson,
            &self.attempt,
            report,
            started_from,
            notes,
        )
    }

    fn save_handoff(&self, record: &Record, source: String) -> Result<PathBuf> {
        let mut help = record.help.clone();
        help.retain(|name, _| self.lesson.hands_off.contains(name));
        let handoff = Handoff {
            format: handoff::FORMAT.into(),
            version: 1,
            lesson: self.lesson.id.clone(),
            origin: record.origin,
            attempt: self.attempt.name.clone(),
            started: self.attempt.started.clone(),
            help,
            checksum: checksum(&source),
            source,
        };
        let json = serde_json::to_vec_pretty(&handoff)?;
        self.attempt.save("handoff", "json", &json)
    }

    /// If the work that `check` counts is in the lesson's other kind of file.
    fn other_edition(&self) -> Option<String> {
        let (work, own) = (Work::of(self.kit, self.lesson), &self.functions.notebook);
        let is_other = Path::new(&work.path).extension() != own.extension();
        (is_other && work.is_edited(self.kit, self.lesson)).then(|| {
            format!(
                "This ZIP has `{}`, but `check` counts your work in `{}`. To hand that in, run `cargo run --bin check hand-in {}`.",
                self.relative(own), work.path, self.lesson.id
            )
        })
    }

    /// Where the saved notebook differs from what ran. Either may be the newer.
    fn not_as_run(
        &self,
        packed: &Packed,
        report: &LessonReport,
        notes: &BTreeMap<String, String>,
    ) -> Vec<String> {
        let Ok(ran) = self.functions.kernel_items() else {
            return vec!["What the kernel ran can't be read, so it was not compared.".into()];
        };
        let names = Vec::from_iter(self.lesson.exercises.iter().map(|e| e.name.as_str()));
        let (mut changed, missing) = differences(&ran, &packed.submission, &names);
        for (name, text) in self.notes_as_run() {
            if notes.get(&name).is_some_and(|saved| *saved != text) {
                changed.push(format!("the note `{name}`"));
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
        // The kernel keeps all that it ever ran, most of which nobody misses.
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

/// What is on record, in the record's own words.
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
    let opened = Some(Vec::from_iter(opened).join(", ")).filter(|list| !list.is_empty());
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

/// Of the items that ran and that `names` need, those saved in another form, and those not saved.
fn differences(ran: &Submission, saved: &Submission, names: &[&str]) -> (Vec<String>, Vec<String>) {
    let counted = needed_items(saved, names);
    let (mut changed, mut missing) = (Vec::new(), Vec::new());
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

/// The way from `folder` to `file`, as a link in a notebook needs it.
fn path_from(folder: &Path, file: &Path) -> Option<String> {
    let (folder, file) = (folder.canonicalize().ok()?, file.canonicalize().ok()?);
    let (steps_up, rest) = (folder.ancestors().enumerate())
        .find_map(|(steps, above)| Some((steps, file.strip_prefix(above).ok()?)))?;
    Some("../".repeat(steps_up) + rest.to_str()?)
}
