//! A package with only some of the lessons, for a course that is released week by week.

use super::files::Package;
use super::workspace::{members_of, with_members};
use crate::course::{Course, Lesson, file_name, folder_of};
use anyhow::{Context, Result, ensure};

impl Package {
    pub fn course(&self) -> Result<Course> {
        Course::read(&|path| self.0.get(path).cloned())
    }

    /// Without the files of any other lesson.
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
        package.list(kept.iter().map(|lesson| lesson.id.as_str()))?;
        Ok(package.made_whole())
    }

    /// The files of the lessons that `other` has and this package lacks. They join this package's
    /// course and workspace. The lessons of `installed` keep their order, and new ones follow.
    pub(super) fn adopt_lessons(&mut self, other: &Package, installed: &Course) -> Result<Package> {
        let own = self.course()?;
        let theirs = other.course()?;
        let lacked: Vec<&Lesson> = theirs
            .lessons
            .iter()
            .filter(|lesson| own.lesson(&lesson.id).is_err())
            .filter(|lesson| other.0.contains_key(&manifest_of(&lesson.id)))
            .collect();
        let mut adopted = other.clone();
        adopted.0.retain(|path, bytes| {
            !self.0.contains_key(path) && lacked.iter().any(|one| is_part_of(one, path, bytes))
        });
        if lacked.is_empty() {
            return Ok(adopted);
        }
        let mut members = members_of(&other.text("Cargo.toml"));
        members.retain(|member| adopted.0.contains_key(&format!("{member}/Cargo.toml")));
        let workspace = with_members(&self.text("Cargo.toml"), &members);
        self.0.insert("Cargo.toml".into(), workspace.into());
        self.0.extend(adopted.0.clone());

        let mut ids: Vec<&str> = Vec::new();
        for lesson in installed.lessons.iter().chain(&own.lessons).chain(lacked) {
            if !ids.contains(&lesson.id.as_str()) && self.0.contains_key(&manifest_of(&lesson.id)) {
                ids.push(&lesson.id);
            }
        }
        self.list(ids.into_iter())?;
        Ok(adopted)
    }

    /// Makes these the course's lessons.
    fn list<'a>(&mut self, ids: impl Iterator<Item = &'a str>) -> Result<()> {
        let mut text = String::from("version = 2\nlessons = [\n");
        for id in ids {
            self.0.get(&manifest_of(id)).with_context(|| {
                format!(
                    "lesson `{id}` is spelt out in course.toml. Give it a folder under lessons/"
                )
            })?;
            text += &format!("  {id:?},\n");
        }
        self.0.insert("course.toml".into(), (text + "]\n").into());
        Ok(())
    }
}

fn manifest_of(id: &str) -> String {
    format!("lessons/{id}/lesson.toml")
}

fn is_part_of(lesson: &Lesson, path: &str, bytes: &[u8]) -> bool {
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
