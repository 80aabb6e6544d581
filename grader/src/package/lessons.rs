//! A package with only some of the lessons, for a course that is released week by week.

use super::files::Package;
use super::workspace::{edit_members, members_of};
use crate::course::{COURSE_FILE, Course, Lesson, course_file, file_name, folder_of};
use anyhow::{Result, ensure};

impl Package {
    pub fn course(&self) -> Result<Course> {
        Course::read(&|path| self.0.get(path).cloned())
    }

    /// Leaves out the files of every lesson that `ids` does not name.
    pub fn with_only(self, ids: &[String]) -> Result<Package> {
        let course = self.course()?;
        let named = ids.iter().map(|id| Ok(course.lesson(id)?.id.as_str()));
        let named = named.collect::<Result<Vec<_>>>()?;
        let (kept, others): (Vec<_>, Vec<_>) =
            (course.lessons.iter()).partition(|lesson| named.contains(&lesson.id.as_str()));
        for lesson in &kept {
            let earlier = lesson.builds_on.as_deref().unwrap_or(&lesson.id);
            ensure!(
                named.contains(&earlier),
                "{} builds on lesson `{earlier}`. Name that one too",
                lesson.title
            );
        }
        let belongs = |lessons: &[&Lesson], path: &str, bytes: &[u8]| {
            lessons.iter().any(|lesson| is_part_of(lesson, path, bytes))
        };
        let mut package = self
            .without(|path, bytes| belongs(&others, path, bytes) && !belongs(&kept, path, bytes));
        package.set_lessons(kept.iter().map(|lesson| lesson.id.as_str()));
        Ok(package.normalized())
    }

    /// Takes in the lessons that `other` has and this package lacks, and returns their files. The
    /// lessons of `installed` keep their order in the course, and new ones follow them.
    pub(super) fn adopt_lessons(&mut self, other: &Package, installed: &Course) -> Result<Package> {
        let ours = self.course()?;
        let mut missing = other.course()?.lessons;
        missing.retain(|lesson| ours.lesson(&lesson.id).is_err());
        if missing.is_empty() {
            return Ok(Package::default());
        }
        let mut adopted = other.clone();
        adopted.0.retain(|path, bytes| {
            !self.0.contains_key(path) && missing.iter().any(|one| is_part_of(one, path, bytes))
        });
        let mut crates = members_of(&other.text("Cargo.toml"));
        crates.retain(|member| adopted.0.contains_key(&format!("{member}/Cargo.toml")));
        let workspace = edit_members(&self.text("Cargo.toml"), |members| members.extend(crates));
        if let Some(manifest) = self.0.get_mut("Cargo.toml") {
            *manifest = workspace.into();
        }
        self.0.extend(adopted.0.clone());

        let mut ids: Vec<&str> = Vec::new();
        for lesson in installed
            .lessons
            .iter()
            .chain(&ours.lessons)
            .chain(&missing)
        {
            if !ids.contains(&lesson.id.as_str()) {
                ids.push(&lesson.id);
            }
        }
        self.set_lessons(ids.into_iter());
        Ok(adopted)
    }

    pub(super) fn set_lessons<'a>(&mut self, ids: impl Iterator<Item = &'a str>) {
        self.0.insert(COURSE_FILE.into(), course_file(ids).into());
    }
}

pub(super) fn is_part_of(lesson: &Lesson, path: &str, bytes: &[u8]) -> bool {
    let is_under = |folder: &str| {
        path.strip_prefix(folder)
            .is_some_and(|rest| rest.starts_with('/'))
    };
    let own = format!("lessons/{}", lesson.id);
    // A crate that is built from the learner's files can't be built without them.
    let builds_it = path.starts_with("crates/")
        && file_name(path) == "Cargo.toml"
        && !lesson.is_notebook()
        && String::from_utf8_lossy(bytes).contains(&format!("/{}/", folder_of(&lesson.work)));
    is_under(&own)
        || path == lesson.page
        || path.starts_with("notebooks/") && file_name(path) == file_name(&lesson.work)
        || lesson.own_files().iter().any(|own| own == path)
        || builds_it
}
