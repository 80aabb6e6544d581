//! Writes a handoff, in such a way that worse code never hides an earlier handoff that is better.

use super::Companion;
use super::kernel_code::learners_items;
use crate::LessonReport;
use crate::records::attempt::Attempt;
use crate::records::handoff::{self, Handoff, Origin};
use crate::records::submission::Record;
use crate::text::checksum;
use anyhow::Result;
use std::path::PathBuf;

/// The code to hand off, and how many of its checks fail.
pub struct Candidate {
    pub source: String,
    pub failures: usize,
}

impl Companion<'_> {
    pub(super) fn candidate(&self, source: String, report: &LessonReport) -> Candidate {
        let failures = self.failures(report);
        Candidate { source, failures }
    }

    fn failures(&self, report: &LessonReport) -> usize {
        let scores = self.lesson.hands_off.iter().map(|name| report.score(name));
        scores.map(|(passed, total)| total - passed).sum()
    }

    /// Saves the handoff. Code that is worse than the newest handoff's is saved as
    /// `worse-handoff.json`, which `lab.start_from` passes over when it is given a folder.
    pub(super) fn save_handoff(
        &self,
        attempt: &Attempt,
        record: &Record,
        candidate: &Candidate,
        warnings: &mut Vec<String>,
    ) -> Result<PathBuf> {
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
            checksum: checksum(&candidate.source),
            source: candidate.source.clone(),
        };
        let json = serde_json::to_vec_pretty(&handoff)?;
        let better = match record.origin {
            Origin::Learner => self.better_handoff(candidate),
            Origin::WorkedExample => None,
        };
        let Some(better) = better else {
            return attempt.save("handoff", "json", &json);
        };
        let path = attempt.save("worse-handoff", "json", &json)?;
        warnings.push(format!(
            "Your handoff is still `{}`, which passes more checks than this code. \
             To start a later unit from this code all the same, select `{}`.",
            self.relative(&better),
            self.relative(&path)
        ));
        Ok(path)
    }

    /// Returns the newest handoff, if it fails fewer checks than `candidate`. It is graded afresh,
    /// since the checks may have changed since it was written.
    fn better_handoff(&self, candidate: &Candidate) -> Option<PathBuf> {
        let file = handoff::newest_in(self.attempt.lesson_folder())?;
        let source = Handoff::read(&file, &self.lesson.id).ok()?.source;
        if candidate.failures == 0 || source == candidate.source {
            return None;
        }
        let submission = learners_items("the handoff", source.as_bytes());
        let report = self.functions.grade(&submission);
        (self.failures(&report) < candidate.failures).then_some(file)
    }
}
