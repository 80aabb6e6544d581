//! The course, as the teacher's files describe it.
//!
//! `course.toml` lists the lessons in order. Each lesson is described by `lessons/ID/lesson.toml`,
//! whose keys are the fields of [`Lesson`]. `read` parses those files and fills in the paths that
//! they leave out, and `validate` finds the slips that parsing alone would let through.

mod lesson;
mod paths;
mod read;
mod validate;

pub use lesson::{Exercise, Lesson, PlainWords, Prompt, Refusal, Stage};
pub use paths::{COURSE_FILE, file_name, folder_of, lesson_file, program_folder, resolve};

use crate::text::nearest;
use anyhow::{Result, bail, ensure};
use validate::repeated;

/// Gives the bytes at a path in the kit, or `None` if there is no such file. The kit may be on
/// the disk or in memory.
pub type ReadFile<'a> = &'a (dyn Fn(&str) -> Option<Vec<u8>> + Sync);

pub struct Course {
    pub lessons: Vec<Lesson>,
    /// The ids of further lessons, which `mcp-lab` has set aside because it cannot compile Rust here.
    pub need_rust: Vec<String>,
    /// Why it cannot, and what to do about that.
    pub why_no_rust: String,
}

/// The text of a `course.toml` that lists these lessons.
pub fn course_file<'a>(ids: impl Iterator<Item = &'a str>) -> String {
    let lines: String = ids.map(|id| format!("  {id:?},\n")).collect();
    format!("version = 2\nlessons = [\n{lines}]\n")
}

impl Course {
    pub fn read(read: ReadFile) -> Result<Course> {
        let course = Course {
            lessons: read::lessons(read)?,
            need_rust: Vec::new(),
            why_no_rust: String::new(),
        };
        // Hints and generated cases are found by an exercise's name alone, so it must be unique.
        let exercises = course.with_stretches().flat_map(|lesson| &lesson.exercises);
        if let Some(name) = repeated(exercises.map(|exercise| &exercise.name)) {
            bail!(
                "the course has two exercises called `{name}`, in {}. Rename one",
                course.files_of(|lesson| lesson.exercise(name).is_ok())
            );
        }
        if let Some(work) = repeated(course.lessons.iter().map(|lesson| &lesson.work)) {
            bail!(
                "{} have the same `work`, \"{work}\". Give each lesson a file of its own",
                course.files_of(|lesson| lesson.work == *work && !lesson.is_stretch)
            );
        }
        Ok(course)
    }

    /// Keeps only the program lessons, which can be done in any language.
    pub(crate) fn set_rust_lessons_aside(&mut self, why: &str) -> Result<()> {
        let in_rust = self.lessons.extract_if(.., |own| own.package().is_none());
        self.need_rust.extend(in_rust.map(|lesson| lesson.id));
        self.why_no_rust = why.into();
        ensure!(
            !self.lessons.is_empty(),
            "every lesson here is in Rust, and {why}"
        );
        Ok(())
    }

    /// Names the lessons that were set aside. It is empty if there are none.
    pub fn rust_note(&self) -> String {
        let Some(first) = self.need_rust.first() else {
            return String::new();
        };
        let ids = self.need_rust.join(", ");
        format!("More lessons need Rust: {ids}. `check {first}` says how to begin them.\n")
    }

    fn files_of(&self, is_wanted: impl Fn(&Lesson) -> bool) -> String {
        let lessons = self.with_stretches().filter(|lesson| is_wanted(lesson));
        let files: Vec<&str> = lessons.map(|lesson| lesson.file.as_str()).collect();
        files.join(" and ")
    }

    /// The lessons, and then their stretch tasks.
    pub fn with_stretches(&self) -> impl Iterator<Item = &Lesson> {
        let stretches = self
            .lessons
            .iter()
            .filter_map(|lesson| lesson.stretch.as_deref());
        self.lessons.iter().chain(stretches)
    }

    /// Finds a lesson by its id, in any case.
    pub fn lesson(&self, id: &str) -> Result<&Lesson> {
        let lessons = || self.lessons.iter();
        if let Some(lesson) = self
            .with_stretches()
            .find(|lesson| lesson.key().eq_ignore_ascii_case(id))
        {
            return Ok(lesson);
        }
        let typed = id.to_lowercase();
        if self
            .need_rust
            .iter()
            .any(|own| own.eq_ignore_ascii_case(id))
        {
            bail!("lesson `{id}` is in Rust, and {}", self.why_no_rust);
        }
        let by_id = nearest(&typed, lessons().map(|lesson| lesson.id.as_str()));
        let by_other_name = lessons().find(|lesson| {
            let squeezed = typed.replace([' ', '-', '_'], "");
            lesson.title.to_lowercase().replace(' ', "") == squeezed
                || lesson.exercise(&typed).is_ok()
        });
        let guess = by_other_name.map(|lesson| lesson.id.as_str()).or(by_id);
        let ids: Vec<&str> = lessons().map(|lesson| lesson.id.as_str()).collect();
        bail!(
            "there is no lesson `{id}`.{} The lessons are {}",
            guess.map_or(String::new(), |id| format!(" Did you mean `{id}`?")),
            ids.join(", ")
        )
    }
}
