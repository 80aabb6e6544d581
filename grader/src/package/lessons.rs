//! A package with only some of the lessons, for a course that is released week by week.

use super::files::Package;
use crate::course::{Course, Lesson, file_name, folder_of};
use anyhow::{Context, Result, ensure};

impl Package {
    pub fn course(&self) -> Result<Course> {
        Course::read(&|path| self.0.get(path).cloned())
    }

    /// Without the files of any other lesson.
    pub fn with_only(mut self, ids: &[String]) -> Result<Package> {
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
        let belongs = |lessons: &[&Lesson], file: (&String, &Vec<u8>)| {
            lessons
                .iter()
                .any(|lesson| is_part_of(lesson, file.0, file.1))
        };
        (self.0).retain(|path, bytes| {
            !belongs(&others, (path, bytes)) || belongs(&kept, (path, bytes))
        });
        self.list(kept.iter().map(|lesson| lesson.id.as_str()))?;
        Ok(self.made_whole())
    }

    /// With each lesson of `earlier` that it lacks, so that no update takes a lesson away.
    pub(super) fn with_lessons_of(mut self, earlier: &Package) -> Result<Package> {
        let (Ok(own), Ok(theirs)) = (self.course(), earlier.course()) else {
            return Ok(self);
        };
        let has_folder = |lesson: &Lesson| earlier.0.contains_key(&manifest_of(&lesson.id));
        let lacked = theirs
            .lessons
            .iter()
            .filter(|lesson| own.lesson(&lesson.id).is_err());
        let lacked = Vec::from_iter(lacked.filter(|lesson| has_folder(lesson)));
        if lacked.is_empty() {
            return Ok(self);
        }
        let mut members = String::from("members = [\n");
        for (path, bytes) in &earlier.0 {
            if !self.0.contains_key(path) && lacked.iter().any(|one| is_part_of(one, path, bytes)) {
                self.0.insert(path.clone(), bytes.clone());
                let member = format!("    \"{}\",\n", folder_of(path));
                if file_name(path) == "Cargo.toml" && earlier.text("Cargo.toml").contains(&member) {
                    members += &member;
                }
            }
        }
        let workspace = self
            .text("Cargo.toml")
            .replacen("members = [\n", &members, 1);
        self.0.insert("Cargo.toml".into(), workspace.into());
        let earlier_ones = theirs.lessons.iter().filter(|lesson| has_folder(lesson));
        let later = own
            .lessons
            .iter()
            .filter(|lesson| theirs.lesson(&lesson.id).is_err());
        self.list(earlier_ones.chain(later).map(|lesson| lesson.id.as_str()))?;
        Ok(self)
    }

    fn text(&self, path: &str) -> String {
        String::from_utf8_lossy(self.0.get(path).map_or(&[], Vec::as_slice)).into()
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

/// A lesson's `cells/` are part of `mcp_lab`, which every lesson needs whole.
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
    is_under(&own) && !is_under(&format!("{own}/cells"))
        || path == lesson.page
        || path.starts_with("notebooks/") && file_name(path) == file_name(&lesson.work)
        || lesson.own_files().iter().any(|own| own == path)
        || builds_it
}
