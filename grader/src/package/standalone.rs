//! The two editions of the course that `mcp-lab init` makes: the program lessons alone, and all.

use super::files::Package;
use super::manifest::Manifest;
use crate::course::Lesson;
use crate::standalone::{COMMAND, with_own_command};
use anyhow::Result;
use std::path::Path;

/// The pages of the manual that a learner with no Rust can use.
const MANUAL: [&str; 2] = ["docs/check.md", "docs/protocol.md"];

impl Package {
    /// Leaves out the Rust lessons, and all of the kit's source, which only they need.
    pub fn program_lessons_only(self) -> Result<Package> {
        let mut lessons = self.course()?.lessons;
        lessons.retain(|lesson| lesson.package().is_some());
        // A teacher may have packed a course that has no program lesson.
        if lessons.is_empty() {
            return Ok(self);
        }
        let mut package = self.without(|path, bytes| {
            let is_shared = MANUAL.contains(&path) || [".gitignore", super::DATE].contains(&path);
            let mut owners = lessons.iter();
            !is_shared && !owners.any(|lesson| super::lessons::is_part_of(lesson, path, bytes))
        });
        package.set_lessons(lessons.iter().map(|lesson| lesson.id.as_str()));
        Ok(package)
    }

    /// Makes the course ready to be put in `folder`, with a README and pages that say `mcp-lab`.
    pub fn for_standalone(mut self, folder: &Path) -> Result<Package> {
        let mut lessons = self.course()?.lessons;
        // A lesson with a choice of languages gets its starter once the learner has chosen. A course
        // that came from a bundle has the Rust one already, and keeps it.
        let installed = Manifest::read(folder).unwrap_or_default();
        for lesson in lessons.iter().filter(|own| !own.languages.is_empty()) {
            let unchosen = |path: &String| lesson.own_files().contains(path);
            self.0
                .retain(|path, _| !unchosen(path) || installed.0.contains_key(path));
        }
        let pages = lessons.iter().map(|lesson| lesson.page.as_str());
        for path in pages.chain(MANUAL) {
            let text = with_own_command(&self.text(path))
                .replace("`check`", &format!("`{COMMAND}`"))
                .replace("\ncheck protocol ", &format!("\n{COMMAND} protocol "));
            if let Some(page) = self.0.get_mut(path) {
                *page = text.into();
            }
        }
        lessons.sort_by_key(|lesson| lesson.package().is_none());
        let readme = include_str!("standalone_readme.template")
            .replace(
                "LESSON_ROWS\n",
                &lessons.iter().map(row).collect::<String>(),
            )
            .replace("FIRST_LESSON", &lessons[0].id)
            .replace("FIRST_PAGE", &lessons[0].page)
            .replace("FIRST_FOLDER", lessons[0].folder())
            .replace("RUST_VERSION", env!("CARGO_PKG_RUST_VERSION"));
        self.0.insert("README.md".into(), readme.into());
        Ok(self)
    }
}

fn row(lesson: &Lesson) -> String {
    format!(
        "| [{}]({}) | {} | `{COMMAND} {}` |\n",
        lesson.title, lesson.page, lesson.topic, lesson.id
    )
}
