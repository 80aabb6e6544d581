//! Finds an exercise's holdouts, in the kit or in a teacher's private folder, and refuses a misnamed
//! file there, which would otherwise be ignored. It also shows a teacher the holdouts that their own
//! answer fails.

use crate::cases::{UNKNOWN_RULE, example, mismatch};
use crate::course::{Course, Lesson};
use crate::kit::Kit;
use crate::records::attempt::listing;
use crate::worker::Worker;
use crate::{Grader, LessonReport, Options, Status, Submission};
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

const CASES: &str = "cases.toml";
const SEEDED: &str = "seeded.rs";
const DRIVER: &str = "driver.rs";
const DOMAIN: &str = "domain.rs";
const MISTAKES: &str = "mistakes.toml";
/// These folders hold known answers, or what other tools leave behind, and are not searched.
const OTHER_FOLDERS: [&str; 4] = ["right", "wrong", "target", "__MACOSX"];
const MAX_DEPTH: usize = 5;

/// The hidden files of one exercise.
pub struct Holdouts {
    pub cases: Option<PathBuf>,
    pub seeded: Option<PathBuf>,
    pub domain: Option<PathBuf>,
    pub driver: Option<PathBuf>,
}

impl Holdouts {
    pub(crate) fn in_folder(root: &Path, lesson: &Lesson, exercise: &str) -> Holdouts {
        let existing = |path: PathBuf| Some(path).filter(|path| path.exists());
        // A private folder is outside the kit and is never migrated, so it may lack the lesson's level.
        let find = |file: &str| {
            let folders = [root.join(exercise), root.join(&lesson.id).join(exercise)];
            folders.iter().find_map(|own| existing(own.join(file)))
        };
        let shared_driver = existing(root.join(&lesson.id).join(DRIVER));
        Holdouts {
            cases: find(CASES),
            seeded: find(SEEDED),
            domain: existing(root.join(&lesson.id).join(DOMAIN)),
            driver: find(DRIVER).or(shared_driver.filter(|_| lesson.staged)),
        }
    }

    fn is_empty(&self) -> bool {
        self.cases.is_none() && self.driver.is_none()
    }
}

impl Kit {
    /// Finds one exercise's holdouts. An exercise that the private folder lacks keeps the kit's own holdouts.
    pub fn holdouts(&self, lesson: &Lesson, exercise: &str) -> Result<Holdouts> {
        let public = Holdouts::in_folder(&self.root.join("holdouts"), lesson, exercise);
        let Some(folder) = &self.private_holdouts else {
            self.facilitator_file("holdouts")?;
            return Ok(public);
        };
        let folder = std::path::absolute(folder)?;
        ensure!(
            folder.is_dir(),
            "there is no folder {}. Give --holdouts-dir the folder of your own holdouts",
            folder.display()
        );
        self.require_no_stray_holdout(&folder)?;
        ensure!(
            self.with_public_holdouts(lesson).len() < lesson.exercises.len(),
            "{} has no holdouts for {}. Lay it out as holdouts/ is, with {}/{exercise}/{CASES}",
            folder.display(),
            lesson.title,
            lesson.id
        );
        let private = Holdouts::in_folder(&folder, lesson, exercise);
        let domain = private.domain.clone().or(public.domain.clone());
        if !private.is_empty() {
            return Ok(Holdouts { domain, ..private });
        }
        self.facilitator_file("holdouts")?;
        Ok(Holdouts { domain, ..public })
    }

    /// Lists the lesson's exercises for which the private folder has nothing. The list is empty if
    /// there is no private folder.
    pub fn with_public_holdouts<'a>(&self, lesson: &'a Lesson) -> Vec<&'a str> {
        let Some(folder) = &self.private_holdouts else {
            return Vec::new();
        };
        let names = lesson.exercises.iter().map(|own| own.name.as_str());
        names
            .filter(|name| Holdouts::in_folder(folder, lesson, name).is_empty())
            .collect()
    }

    /// Refuses a file under `root` that looks like a holdout and would not be used. With a misspelt
    /// name, an exam would be graded on the public cases.
    pub fn require_no_stray_holdout(&self, root: &Path) -> Result<()> {
        let known_paths = known_paths(&self.course);
        let public = self.root.join("holdouts");
        // A course from `check init` may have no holdouts of its own. It is then given the folder of
        // a clone of the kit, which also has files for lessons that this course leaves out.
        let is_from_a_clone = !public.exists() && root.join("Cargo.toml").exists();
        for file in files_below(root, MAX_DEPTH) {
            let path = file.strip_prefix(root)?;
            let is_known = known_paths.iter().any(|known| path == Path::new(known));
            if is_known && file.ends_with(SEEDED) {
                ensure!(
                    file.with_file_name(CASES).exists(),
                    "{} would not be used, because there is no {CASES} beside it. Add one",
                    file.display()
                );
            }
            // A copy of the kit's folder has its tests too, and a lesson may be left out for now.
            let is_of_this_course = path.iter().next().is_some_and(|top| {
                let is_lesson = |lesson: &Lesson| *top == *lesson.id;
                self.course.lessons.iter().any(is_lesson)
            });
            let belongs_to_the_kit =
                !is_of_this_course && (is_from_a_clone || public.join(path).exists());
            if is_known || belongs_to_the_kit || !looks_like_a_holdout(&file, root) {
                continue;
            }
            let typed = path.to_string_lossy().to_lowercase();
            let distance = |known: &&String| strsim::damerau_levenshtein(&typed, known);
            bail!(
                "{} would not be used, because no lesson or exercise has a file of that name. \
                 Did you mean {}? Rename it, or move it out of the folder",
                file.display(),
                known_paths
                    .iter()
                    .min_by_key(distance)
                    .map_or("", String::as_str)
            );
        }
        Ok(())
    }
}

impl Grader {
    /// Describes the hidden case behind each wrong or crashed holdout in `report`. It reveals those
    /// cases, so call it only for a teacher's own answer, and never for a learner's.
    pub fn reveal_failed_holdouts(
        &self,
        lesson: &Lesson,
        answer: &Submission,
        report: &LessonReport,
        seed: u64,
    ) -> Result<Vec<String>> {
        let mut found = Vec::new();
        for failed in &report.checks {
            let is_wrong = matches!(failed.status, Status::Wrong | Status::Crashed);
            if !failed.holdout || !is_wrong || lesson.package().is_some() {
                continue;
            }
            let options = Options {
                holdouts: true,
                seed,
                only: vec![failed.exercise.clone()],
                ..Options::default()
            };
            let exam = self.exam(lesson, &options)?;
            let part = &exam.parts[0];
            let checks = part.holdouts.cases.iter();
            let mut rules =
                checks.flat_map(|check| check.rules.iter().map(move |own| (check, own)));
            let broken = rules.find(|(_, rule)| failed.rule.as_ref() == Some(&rule.id));
            let (Some(target), Some((check, rule))) = (&part.target, broken) else {
                continue;
            };
            let program = self.compile(&exam, answer)?;
            let mut worker = Worker::new(&program);
            for (index, case) in rule.cases.iter().enumerate() {
                let outcome = worker.call(&part.name, case.args_as_json())?;
                let returned = outcome.as_ref().ok();
                if returned.is_none_or(|value| mismatch(&case.returns(), value).is_some()) {
                    let place = match rule.id.as_str() {
                        UNKNOWN_RULE => "a near miss".into(),
                        _ => check.place(rule, index),
                    };
                    let shown = example(target, None, case, returned);
                    let returned = shown.returned.as_deref().unwrap_or("nothing (it crashed)");
                    found.push(format!(
                        "{place} expects {} to return {}, and it returned {returned}",
                        shown.call, shown.expected
                    ));
                    break;
                }
            }
        }
        Ok(found)
    }
}

/// Lists every path that the grader reads in a folder of holdouts.
fn known_paths(course: &Course) -> Vec<String> {
    let mut known_paths = Vec::new();
    for lesson in course.with_stretches() {
        let id = &lesson.id;
        known_paths.extend([DOMAIN, MISTAKES].map(|file| format!("{id}/{file}")));
        if lesson.staged {
            known_paths.push(format!("{id}/{DRIVER}"));
        }
        for exercise in &lesson.exercises {
            let name = &exercise.name;
            let files = match exercise.signature {
                Some(_) => [CASES, SEEDED, DRIVER].as_slice(),
                None => &[DRIVER],
            };
            for file in files {
                known_paths.extend([format!("{id}/{name}/{file}"), format!("{name}/{file}")]);
            }
        }
    }
    known_paths
}

/// Returns false for notes, backups and a driver's modules, which may lie among the holdouts.
fn looks_like_a_holdout(file: &Path, root: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    let name = name.to_string_lossy().to_lowercase();
    let is_meant_as = |known: &&str| {
        let is_backup = name != **known && file.with_file_name(known).exists();
        (name.starts_with(*known) || strsim::damerau_levenshtein(&name, known) <= 2) && !is_backup
    };
    let has_driver = file
        .ancestors()
        .take_while(|folder| folder.starts_with(root))
        .any(|folder| folder.join(DRIVER).exists());
    [CASES, SEEDED, DRIVER, DOMAIN, MISTAKES]
        .iter()
        .any(is_meant_as)
        || (name.ends_with(".toml") || name.ends_with(".rs")) && !has_driver
}

fn files_below(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in listing(folder) {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        if name.starts_with('.') || OTHER_FOLDERS.contains(&&*name) {
            continue;
        }
        if !path.is_dir() {
            files.push(path);
        } else if depth > 1 {
            files.extend(files_below(&path, depth - 1));
        }
    }
    files
}
