//! The kit's files in memory, as a fresh clone has them.

use super::listing::listing;
use crate::course::Course;
use anyhow::{Context, Result};
use std::collections::BTreeMap;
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
        let files = paths
            .into_iter()
            .map(|path| Ok((path.clone(), std::fs::read(root.join(path))?)));
        Ok(Package(files.collect::<Result<_>>()?).made_whole())
    }

    /// With the untouched version of each file that people edit, and a workspace that names only
    /// the crates that are there.
    pub fn made_whole(mut self) -> Package {
        for (path, twin) in self.untouched_twins() {
            self.0.insert(path, self.0[&twin].clone());
        }
        if let Some(manifest) = self.0.get("Cargo.toml") {
            let is_absent = |line: &str| {
                let member = line
                    .strip_prefix("    \"")
                    .and_then(|rest| rest.trim_end().strip_suffix("\","));
                member.is_some_and(|folder| !self.0.contains_key(&format!("{folder}/Cargo.toml")))
            };
            let text = String::from_utf8_lossy(manifest);
            let kept =
                String::from_iter(text.split_inclusive('\n').filter(|line| !is_absent(line)));
            self.0.insert("Cargo.toml".into(), kept.into());
        }
        self
    }

    pub fn for_students(mut self) -> Package {
        let is_left_out = |path: &str| NOT_FOR_STUDENTS.iter().any(|start| path.starts_with(start));
        self.0
            .retain(|path, _| !is_left_out(path) && !path.contains("/tests/"));
        self.made_whole()
    }

    pub(super) fn untouched_twins(&self) -> BTreeMap<String, String> {
        let course = self.course();
        let twins = course.iter().flat_map(Course::untouched_twins);
        twins
            .filter(|(_, twin)| self.0.contains_key(twin))
            .collect()
    }
}
