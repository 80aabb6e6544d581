//! Finds an exercise's hidden files, and the files that were meant to be found and would not be.

use crate::course::{Course, Lesson};
use crate::kit::Kit;
use crate::records::attempt::listing;
use anyhow::{Result, bail, ensure};
use std::path::{Path, PathBuf};

const CASES: &str = "cases.toml";
const SEEDER: &str = "seeded.rs";
const DRIVER: &str = "driver.rs";
const DOMAIN: &str = "domain.rs";
const MISTAKES: &str = "mistakes.toml";
/// These hold known answers, or what tools leave behind.
const OTHER_FOLDERS: [&str; 4] = ["right", "wrong", "target", "__MACOSX"];
const MAX_DEPTH: usize = 5;

/// The hidden files of one exercise.
pub struct Holdouts {
    pub cases: Option<PathBuf>,
    pub seeder: Option<PathBuf>,
    pub domain: Option<PathBuf>,
    pub driver: Option<PathBuf>,
}

impl Holdouts {
    fn in_folder(root: &Path, lesson: &Lesson, exercise: &str) -> Holdouts {
        let existing = |path: PathBuf| Some(path).filter(|path| path.exists());
        // A private folder is outside the kit and is never migrated, so it may lack the lesson's level.
        let find = |file: &str| {
            let folders = [root.join(exercise), root.join(&lesson.id).join(exercise)];
            folders.iter().find_map(|own| existing(own.join(file)))
        };
        let shared_driver = existing(root.join(&lesson.id).join(DRIVER));
        Holdouts {
            cases: find(CASES),
            seeder: find(SEEDER),
            domain: existing(root.join(&lesson.id).join(DOMAIN)),
            driver: find(DRIVER).or(shared_driver.filter(|_| lesson.staged)),
        }
    }

    fn is_empty(&self) -> bool {
        self.cases.is_none() && self.driver.is_none()
    }
}

impl Kit {
    /// An exercise that the private folder lacks keeps the kit's own holdouts.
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

    /// The lesson's exercises for which the private folder has nothing. None, if there is no such folder.
    pub fn with_public_holdouts<'a>(&self, lesson: &'a Lesson) -> Vec<&'a str> {
        let Some(folder) = &self.private_holdouts else {
            return Vec::new();
        };
        let names = lesson.exercises.iter().map(|own| own.name.as_str());
        names
            .filter(|name| Holdouts::in_folder(folder, lesson, name).is_empty())
            .collect()
    }

    /// A misspelt name would leave an exam on the public cases, or a lesson without its seeded ones.
    pub fn require_no_stray_holdout(&self, root: &Path) -> Result<()> {
        let places = places(&self.course);
        let public = self.root.join("holdouts");
        // A course that has no holdouts is given a clone's, and has nothing to compare them with.
        let is_a_clones = !public.exists() && root.join("Cargo.toml").exists();
        for file in files_below(root, MAX_DEPTH) {
            let path = file.strip_prefix(root)?;
            let is_in_place = places.iter().any(|place| path == Path::new(place));
            if is_in_place && file.ends_with(SEEDER) {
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
            let is_the_kits = !is_of_this_course && (is_a_clones || public.join(path).exists());
            if is_in_place || is_the_kits || !looks_like_a_holdout(&file, root) {
                continue;
            }
            let typed = path.to_string_lossy().to_lowercase();
            let slips = |place: &&String| strsim::damerau_levenshtein(&typed, place);
            bail!(
                "{} would not be used, because no lesson or exercise has a file of that name. \
                 Did you mean {}? Rename it, or move it out of the folder",
                file.display(),
                places.iter().min_by_key(slips).map_or("", String::as_str)
            );
        }
        Ok(())
    }
}

/// Every path in a folder of holdouts that means something.
fn places(course: &Course) -> Vec<String> {
    let mut places = Vec::new();
    for lesson in course.with_stretches() {
        let id = &lesson.id;
        places.extend([DOMAIN, MISTAKES].map(|file| format!("{id}/{file}")));
        if lesson.staged {
            places.push(format!("{id}/{DRIVER}"));
        }
        for exercise in &lesson.exercises {
            let name = &exercise.name;
            let files = match exercise.signature {
                Some(_) => [CASES, SEEDER, DRIVER].as_slice(),
                None => &[DRIVER],
            };
            for file in files {
                places.extend([format!("{id}/{name}/{file}"), format!("{name}/{file}")]);
            }
        }
    }
    places
}

/// Notes, backups and a driver's modules may lie among the holdouts.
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
    [CASES, SEEDER, DRIVER, DOMAIN, MISTAKES]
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
