//! The kit's files in memory, as a fresh clone has them.

use super::links::without_links_to;
use super::listing::{DATE, date_file_of_checkout, listing};
use super::workspace::edit_members;
use crate::starters;
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The paths that a student's bundle leaves out.
const NOT_FOR_STUDENTS: [&str; 9] = [
    ".cargo/",
    ".ci/",
    ".github/",
    "TEACHING.md",
    "classroom/",
    "docs/teaching/",
    "holdouts/",
    "solutions/",
    "xtask/",
];

/// The contents of each file, by its path from the top of the kit.
#[derive(Clone, Default)]
pub struct Package(pub BTreeMap<String, Vec<u8>>);

impl Package {
    /// Reads the kit at `root`. A learner's edits there are not part of the result.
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
        Ok(package.normalized())
    }

    /// Makes the package what a new user should get. Each editable file is untouched and has a
    /// stored copy, and the workspace names only the crates that are there.
    pub fn normalized(mut self) -> Package {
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
        let has_crate = |member: &String| self.0.contains_key(&format!("{member}/Cargo.toml"));
        let workspace = edit_members(&self.text("Cargo.toml"), |members| {
            members.retain(|member| has_crate(member) || member.contains('*'));
        });
        if let Some(manifest) = self.0.get_mut("Cargo.toml") {
            *manifest = workspace.into();
        }
        self
    }

    /// Leaves out the answers, and all else that only a facilitator or a maintainer needs.
    pub fn for_students(self) -> Package {
        // The starters must be stored before their sources in `solutions/` are left out.
        self.normalized()
            .without(|path, _| {
                NOT_FOR_STUDENTS.iter().any(|start| path.starts_with(start))
                    || path.contains("/tests/")
            })
            .normalized()
    }

    /// Leaves out some files, and the links that the pages have to them.
    pub(super) fn without(mut self, is_left_out: impl Fn(&str, &[u8]) -> bool) -> Package {
        let left_out: BTreeSet<String> = self
            .0
            .extract_if(.., |path, contents| is_left_out(path, contents))
            .map(|(path, _)| path)
            .collect();
        for (path, contents) in &mut self.0 {
            if path.ends_with(".md")
                && let Ok(page) = str::from_utf8(contents)
            {
                *contents = without_links_to(&left_out, path, page).into();
            }
        }
        self
    }

    /// The text of a file, which is empty if there is no such file.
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
