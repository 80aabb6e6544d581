//! Works out what a result is measured against: the version of the checks, and what the starter
//! passes of them. A check that the starter passes earns no points.

use super::Scripts;
use super::submission::grade_bundle;
use crate::intake::Bundle;
use crate::outcome::Passed;
use anyhow::{Context, Result};
use grader::kit::write_atomically;
use grader::records::attempt::listing;
use grader::text::checksum;
use grader::{Exam, Grader, Status};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

pub struct Baseline {
    /// A digest of the checks' contents and of `starter`. It is the same on any machine.
    pub version: String,
    pub starter: BTreeMap<String, Passed>,
}

impl Baseline {
    pub fn of(grader: &Grader, exam: &Exam) -> Result<Baseline> {
        let version = checks_digest(grader, exam)?;
        let files = Bundle::of_starter(&grader.kit, exam.lesson);
        let key = checksum(format!(
            "{version} {} {}",
            files.fingerprint(),
            grader.toolchain.stamp
        ));
        let cached = grader.kit.build_folder("starters")?.join(key);
        if let Ok(starter) = serde_json::from_slice(&fs::read(&cached).unwrap_or_default()) {
            return Ok(Baseline::new(&version, starter));
        }
        let outcome = grade_bundle(grader, exam, &Scripts::default(), &files)?;
        let report = outcome.report;
        let report =
            report.with_context(|| format!("cannot grade the starter: {}", outcome.reason))?;
        let mut starter = BTreeMap::<_, Passed>::new();
        for check in report.checks {
            let passed = check.status == Status::Passed;
            let own = starter.entry(check.exercise).or_default();
            own.all += usize::from(passed);
            own.visible += usize::from(passed && !check.holdout);
        }
        write_atomically(&cached, &serde_json::to_vec(&starter)?)?;
        Ok(Baseline::new(&version, starter))
    }

    /// The starter's results are a part of the version, since they change what a result is worth.
    fn new(checks: &str, starter: BTreeMap<String, Passed>) -> Baseline {
        let version = checksum(serde_json::json!([checks, starter]).to_string());
        Baseline { version, starter }
    }
}

fn checks_digest(grader: &Grader, exam: &Exam) -> Result<String> {
    let kit = &grader.kit;
    let lesson = exam.lesson;
    let mut facts = Vec::new();
    for (part, exercise) in exam.parts.iter().zip(&lesson.exercises) {
        let cases = serde_json::json!([part.name, part.visible.cases, part.holdouts.cases]);
        facts.push(checksum(cases.to_string()));
        let visible = exercise.driver.as_ref().map(|file| kit.root.join(file));
        let hidden = kit.holdouts(lesson, &exercise.name)?.driver;
        for driver in visible.into_iter().chain(hidden) {
            facts.push(exam.seed.to_string());
            facts.extend(driver_digests(driver.with_file_name("")));
        }
    }
    Ok(checksum(facts.join(" ")))
}

/// A digest of each file that a driver in `folder` could be made of.
fn driver_digests(folder: PathBuf) -> Vec<String> {
    let is_not_driver = |path: &PathBuf| {
        ["starters", "cells", "right", "wrong"]
            .iter()
            .any(|name| path.ends_with(name))
    };
    let digests = |path: PathBuf| match path.extension() {
        _ if path.is_dir() => driver_digests(path),
        Some(ending) if ending == "rs" => fs::read(path).map(checksum).into_iter().collect(),
        _ => Vec::new(),
    };
    let paths = listing(&folder)
        .into_iter()
        .filter(|path| !is_not_driver(path));
    paths.flat_map(digests).collect()
}
