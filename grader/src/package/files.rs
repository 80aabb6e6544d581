//! The kit's files in memory, as a fresh clone has them.

use super::links::without_links_to;
use super::listing::{DATE, date_file_of_checkout, listing};
use crate::starters;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// What only a facilitator or a maintainer needs, answers among it.
const NOT_FOR_STUDENTS: [&str; 8] = [
    ".cargo/",
    ".ci/",
    ".github/",
    "TEACHING.md",
    "classroom/",
    "holdouts/",
    "solutions/",
    "xtask/",
];

/// Contents by path.
#[derive(Clone, Default)]
pub struct Package(pub BTreeMap<String, Vec<u8>>);

impl Package {
    /// The kit at `root`, whatever a learner has done there since.
    pub fn read(root: &Path) -> Result<Package> {
        let paths = listing(root)
            .with_context(|| format!("cannot list the kit's files in {}", root.display()))?;
        let mut package = Package::default();
        for path in paths {
            let contents =
                std::fs::read(root.join(&path)).with_context(|| format!("cannot read {path}"))?;
            package.0.insert(path, contents);
        }
        if let Some(date) = date_file_of_checkout(root) {
            package.0.insert(DATE.into(), date);
        }
        Ok(package.made_whole())
    }

    /// With the untouched version of each file that people edit, and a workspace that names only
    /// the crates that are there.
    pub fn made_whole(mut self) -> Package {
        let lessons = self.course().map_or(Vec::new(), |course| course.lessons);
        for lesson in &lessons {
            for path in lesson.editable_files() {
                let read = |path: &str| self.0.get(path).cloned();
                // A student's bundle has no worked notebook, and no source to make one from.
                if let Ok(contents) = starters::untouched(&read, lesson, &path) {
                    self.0.insert(lesson.stored_copy(&path), contents.clone());
                    self.0.insert(path, contents);
                }
            }
        }
        if let Some(manifest) = self.0.get("Cargo.toml") {
            let is_absent = |line: &str| {
                let member = line
                    .strip_prefix("    \"")
                    .and_then(|rest| rest.trim_end().strip_suffix("\","));
                member.is_some_and(|folder| !self.0.contains_key(&format!("{folder}/Cargo.toml")))
            };
            let text = String::from_utf8_lossy(manifest);
            let kept: String = text
                .split_inclusive('\n')
                .filter(|line| !is_absent(line))
                .collect();
            self.0.insert("Cargo.toml".into(), kept.into());
        }
        self
    }

    pub fn for_students(self) -> Package {
        // The starters must be stored before their sources in `solutions/` are left out.
        self.made_whole()
            .without(|path, _| {
                NOT_FOR_STUDENTS.iter().any(|start| path.starts_with(start))
                    || path.contains("/tests/")
            })
            .made_whole()
    }

    /// Leaves out some files, and the links that the pages have to them.
    pub(super) fn without(mut self, is_left_out: impl Fn(&str, &[u8]) -> bool) -> Package {
        let left_out: BTreeSet<String> = self
            .0
            .extract_if(.., |path, contents| is_left_out(path, contents))
            .map(|(path, _)| path)
            .collect();
        for (path, contents) in &mut self.0 {
            if let (true, Ok(page)) = (path.ends_with(".md"), str::from_utf8(contents)) {
                *contents = without_links_to(&left_out, path, page).into();
            }
        }
        self
    }

    /// Empty if there is no such file.
    pub(super) fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(self.0.get(path).map_or(&[], Vec::as_slice)).into()
    }

    /// The path of each editable file, with the path of its untouched copy.
    pub(super) fn stored_copies(&self) -> BTreeMap<String, String> {
        let mut copies = BTreeMap::new();
        for lesson in self.course().map_or(Vec::new(), |course| course.lessons) {
            for path in lesson.editable_files() {
                copies.insert(path.clone(), lesson.stored_copy(&path));
            }
        }
        copies.retain(|_, copy| self.0.contains_key(copy));
        copies
    }
}
