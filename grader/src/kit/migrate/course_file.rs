//! Turns each `[[lesson]]` table of an old `course.toml` into a `lesson.toml`.

use super::toml_text::to_toml;
use crate::course::{
    COURSE_FILE, Course, ReadFile, course_file, file_name, folder_of, lesson_file,
};
use crate::text::{checksum, decode, require_version};
use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use toml::{Table, Value};

/// Checksums of the titles, topics and hints that the first release came with. Words that are not
/// among them are a teacher's, and are kept. The others give way to the kit's newer words.
const FIRST_RELEASE_WORDS: &str = "\
    b77acd8a a3970cc9 d5846638 b75d5504 5d437021 165cc45b 15f048e2 af4b5051 cb3b38ee 71a88daa \
    b1dc9e53 5d8a8a51 11449f86 1f8becf8 16baaa02 6e3d8ca1 c4e1d480 ff550148 934edc2d 4b8a2118 \
    699e7908 76fa46a5 7e56c40f 827cabd0 f2b6f1d8 881c3313 de94062f 8c507a54 ccf39a04 53a8bd4a \
    f4fe6c0d 9a170579 e5402592 41bb2b39 30b2358f 78a4651e 247e0c38 74f045e9 aa4c57ef 3ea29fe7 \
    7e85b1a8";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct OldCourseFile {
    version: u64,
    /// A file of version 2 could have tables after its list.
    #[serde(default)]
    lessons: Vec<String>,
    lesson: Vec<Table>,
}

/// What must change for `course.toml` to be a plain list. It is empty if the file already is one.
#[derive(Default)]
pub struct Conversion {
    /// Each path with its new text, in the order of writing.
    pub files: Vec<(String, String)>,
    /// The old and the new path of each starter.
    pub moves: Vec<(String, String)>,
    /// What the teacher is told.
    pub notes: Vec<String>,
}

impl Conversion {
    pub fn of(read: ReadFile) -> Result<Conversion> {
        let mut conversion = Conversion::default();
        // `Course::read` is what explains a file that is missing or is not TOML.
        let text = decode(&read(COURSE_FILE).unwrap_or_default()).unwrap_or_default();
        let table: Table = text.parse().unwrap_or_default();
        if !table.contains_key("lesson") {
            return Ok(conversion);
        }
        let old: OldCourseFile = toml::from_str(&text).context("cannot read course.toml")?;
        require_version(COURSE_FILE, old.version, 2)?;
        let backup = format!("{COURSE_FILE}.old-{:.8}", checksum(&text));
        conversion.notes.push(format!(
            "Each lesson that course.toml described is now described in lessons/ID/lesson.toml. \
             Your earlier course.toml is kept as {backup}"
        ));
        conversion.files.push((backup, text));
        let mut ids = old.lessons;
        for (entry, number) in old.lesson.into_iter().zip(1..) {
            let id = conversion.add_lesson(read, entry);
            ids.push(id.with_context(|| format!("in [[lesson]] number {number} of course.toml"))?);
        }
        let list = course_file(ids.iter().map(String::as_str));
        conversion.files.push((COURSE_FILE.into(), list));
        Ok(conversion)
    }

    /// Reads the course as if the new files had been written.
    pub fn course(&self, read: ReadFile) -> Result<Course> {
        let course = Course::read(&|path| {
            let new = self.files.iter().find(|(written, _)| written == path);
            new.map(|(_, text)| text.clone().into())
                .or_else(|| read(path))
        });
        if self.files.is_empty() {
            return course;
        }
        course.context(
            "course.toml describes its lessons in the old way, and one cannot be converted. \
             Correct its [[lesson]] table there. This is what would be wrong afterwards",
        )
    }

    /// Returns the lesson's id.
    fn add_lesson(&mut self, read: ReadFile, mut entry: Table) -> Result<String> {
        let id = text_at(&entry, "id")?.to_string();
        ensure!(
            !id.is_empty() && !id.starts_with('.') && !id.contains(['/', '\\']),
            "the id `{id}` cannot be the name of a folder. Choose another"
        );
        entry.remove("id");
        let path = lesson_file(&id);
        let lesson = match read(&path) {
            None => self.teachers_lesson(&id, entry)?,
            Some(bytes) => {
                let kits = decode(&bytes).and_then(|text| Ok(text.parse::<Table>()?));
                let kits = kits.with_context(|| format!("cannot read {path}"))?;
                let lesson = self.with_teachers_changes(&id, kits.clone(), entry)?;
                // A file that is written again would count as edited, and get no more updates.
                if lesson == kits {
                    return Ok(id);
                }
                lesson
            }
        };
        self.files.push((path, to_toml(&lesson)));
        Ok(id)
    }

    /// A lesson that the kit does not have. Its sources and its page stay where they are.
    fn teachers_lesson(&mut self, id: &str, mut lesson: Table) -> Result<Table> {
        if text_at(&lesson, "work")?.ends_with(".ipynb") {
            // In version 1, every notebook was unfinished until it had called a server.
            lesson.entry("connects").or_insert(true.into());
        }
        let work = text_at(&lesson, "work")?;
        let further = lesson.get("files").and_then(Value::as_array);
        let mut names: Vec<&str> = further
            .into_iter()
            .flatten()
            .filter_map(Value::as_str)
            .collect();
        names.push(file_name(work));
        for name in names {
            let old = format!("starters/{}/{name}", folder_of(work));
            let new = format!("lessons/{id}/starters/{}", file_name(name));
            self.moves.push((old, new));
        }
        lesson.insert("version".into(), 1.into());
        for exercise in exercises_of(&mut lesson) {
            self.convert_exercise(id, exercise);
        }
        Ok(lesson)
    }

    /// One of the kit's lessons, with the title, topic, hints and exercises that are the teacher's.
    fn with_teachers_changes(
        &mut self,
        id: &str,
        mut lesson: Table,
        mut entry: Table,
    ) -> Result<Table> {
        for key in ["title", "topic"] {
            let words = text_at(&entry, key)?;
            if !is_from_first_release(&[id, words]) {
                lesson.insert(key.into(), words.into());
            }
        }
        for old in exercises_of(&mut entry) {
            let name = text_at(old, "name")?.to_string();
            let is_same = |own: &&mut Table| own.get("name") == old.get("name");
            let existing = exercises_of(&mut lesson).find(is_same);
            if let Some(own) = existing {
                let hints = old.get("hints").cloned();
                let hints = hints.with_context(|| format!("`{name}` has no `hints`"))?;
                let mut words = vec![name.as_str()];
                words.extend(
                    hints
                        .as_array()
                        .into_iter()
                        .flatten()
                        .filter_map(Value::as_str),
                );
                if !is_from_first_release(&words) {
                    own.insert("hints".into(), hints);
                }
            } else if let Some(Value::Array(exercises)) = lesson.get_mut("exercise") {
                self.convert_exercise(id, old);
                exercises.push(old.clone().into());
            }
        }
        Ok(lesson)
    }

    fn convert_exercise(&mut self, id: &str, exercise: &mut Table) {
        // These paths started at the top of the kit, and now start at the lesson's own folders.
        for (key, top) in [("solution", "solutions"), ("driver", "lessons")] {
            if let Some(Value::String(path)) = exercise.get_mut(key) {
                *path = match path.strip_prefix(&format!("{top}/{id}/")) {
                    Some(inside) => inside.into(),
                    None => format!("../../{path}"),
                };
            }
        }
        // A scenario was a function in the grader's own source, so no data can bring it back.
        let scenarios = exercise.remove("scenarios");
        let name = text_at(exercise, "name").unwrap_or_default();
        for scenario in scenarios.iter().filter_map(Value::as_array).flatten() {
            self.notes.push(format!(
                "warning: the scenario \"{}\" of `{name}` is no longer run, so that exercise has one \
                 check fewer. Its cases still count. To bring the check back, write it as a driver: \
                 see docs/authoring.md",
                scenario.as_str().unwrap_or_default()
            ));
        }
    }
}

fn is_from_first_release(words: &[&str]) -> bool {
    FIRST_RELEASE_WORDS.contains(&checksum(words.join("\n"))[..8])
}

fn text_at<'a>(table: &'a Table, key: &str) -> Result<&'a str> {
    let text = table.get(key).and_then(Value::as_str);
    text.with_context(|| format!("`{key}` is missing, or is not a text in quotes"))
}

fn exercises_of(lesson: &mut Table) -> impl Iterator<Item = &mut Table> {
    let exercises = lesson.get_mut("exercise").and_then(Value::as_array_mut);
    exercises
        .into_iter()
        .flatten()
        .filter_map(Value::as_table_mut)
}
