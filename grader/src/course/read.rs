//! Reads the course's files, and fills in the paths that they leave out.

use super::lesson::{Lesson, file_name, folder_of};
use super::validate::{self, repeated};
use crate::parallel::parallel_map;
use crate::text::{decode, require_version};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

type Files<'a> = &'a (dyn Fn(&str) -> Option<Vec<u8>> + Sync);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CourseFile {
    version: u64,
    #[serde(default)]
    lessons: Vec<String>,
    /// Version 1 spelt out every lesson here, and a teacher may have added or changed one.
    #[serde(default, rename = "lesson")]
    spelt_out: Vec<Lesson>,
}

pub fn lessons(files: Files) -> Result<Vec<Lesson>> {
    let course: CourseFile = parse(files, "course.toml")?;
    require_version("course.toml", course.version, 2)?;
    let spelt_out_ids = course.spelt_out.iter().map(|lesson| &lesson.id);
    if let Some(id) = repeated(course.lessons.iter().chain(spelt_out_ids)) {
        bail!("course.toml lists lesson `{id}` twice. Take one out");
    }
    // Every verdict waits for this.
    let listed = parallel_map(&course.lessons, |id| in_folder(files, id)).into_iter();
    let spelt_out = course
        .spelt_out
        .into_iter()
        .map(|entry| spelt_out(files, entry));
    let lessons = listed
        .chain(spelt_out)
        .map(|lesson| with_stretch_apart(lesson?));
    let lessons = lessons.collect::<Result<Vec<_>>>()?;
    ensure!(!lessons.is_empty(), "course.toml lists no lesson");
    Ok(lessons)
}

fn parse<T: DeserializeOwned>(files: Files, path: &str) -> Result<T> {
    let missing = || {
        format!("{path} is missing. Put it back, or mend or remove its lesson's id in course.toml")
    };
    let text = decode(&files(path).with_context(missing)?);
    text.and_then(|text| Ok(toml::from_str(&text)?))
        .with_context(|| format!("cannot read {path}"))
}

fn in_folder(files: Files, id: &str) -> Result<Lesson> {
    let path = format!("lessons/{id}/lesson.toml");
    let mut lesson: Lesson = parse(files, &path)?;
    ensure!(
        lesson.version > 0,
        "{path} has no version. Put `version = 1` at its top"
    );
    require_version(&path, lesson.version, 1)?;
    validate::require_none(&lesson).with_context(|| format!("in {path}"))?;
    lesson.file = path;
    let name = file_name(&lesson.work).to_string();
    let is_notebook = lesson.is_notebook();
    let (page, worked) = match name.strip_suffix(".ipynb") {
        // A notebook finds the kit through `../mcp_lab`, so the worked one is at the same depth.
        Some(stem) => (format!("notebooks/{stem}.md"), format!("solutions/{name}")),
        None => (
            format!("notebooks/{id}.md"),
            format!(
                "solutions/{id}/{}",
                &lesson.work[lesson.folder().len()..].trim_start_matches('/')
            ),
        ),
    };
    or_default(&mut lesson.source, format!("solutions/{id}/lesson.md"));
    or_default(&mut lesson.page, page);
    or_default(&mut lesson.worked, worked);
    if is_notebook {
        lesson
            .attempts
            .get_or_insert(format!("practical-work/ch14-{id}"));
    }
    for exercise in &mut lesson.exercises {
        exercise.package = exercise.package.take().or(lesson.package.clone());
        exercise.driver = exercise.driver.take().or(lesson.driver.clone());
        exercise.solution = match exercise.solution.as_str() {
            "" if is_notebook => format!("solutions/{id}/{}.rs", exercise.name),
            "" => lesson.worked.clone(),
            own => format!("solutions/{id}/{own}"),
        };
        exercise.driver = exercise
            .driver
            .take()
            .map(|file| format!("lessons/{id}/{file}"));
    }
    (lesson.id, lesson.starters) = (id.into(), format!("lessons/{id}/starters"));
    Ok(lesson)
}

fn or_default(path: &mut String, usual: String) {
    if path.is_empty() {
        *path = usual;
    }
}

/// If the lesson has a folder, only what a teacher may have changed is taken from `entry`.
fn spelt_out(files: Files, mut entry: Lesson) -> Result<Lesson> {
    if files(&format!("lessons/{}/lesson.toml", entry.id)).is_none() {
        ensure!(
            entry
                .exercises
                .iter()
                .all(|exercise| exercise.scenarios.is_empty()),
            "{} has `scenarios` in course.toml. Make each a driver, as docs/authoring.md shows",
            entry.title
        );
        (entry.starters, entry.connects) = (format!("starters/{}", folder_of(&entry.work)), true);
        entry.file = "course.toml".into();
        return Ok(entry);
    }
    let mut lesson = in_folder(files, &entry.id)?;
    (lesson.title, lesson.topic) = (entry.title, entry.topic);
    for exercise in entry.exercises {
        match lesson
            .exercises
            .iter_mut()
            .find(|own| own.name == exercise.name)
        {
            Some(own) => own.hints = exercise.hints,
            None => lesson.exercises.push(exercise),
        }
    }
    Ok(lesson)
}

fn with_stretch_apart(mut lesson: Lesson) -> Result<Lesson> {
    let exercises: Vec<_> = lesson
        .exercises
        .extract_if(.., |exercise| exercise.stretch)
        .collect();
    if let Some(first) = exercises.first() {
        let stretch = Lesson {
            title: format!("{}, stretch", lesson.title),
            worked: if first.package.is_some() {
                &first.solution
            } else {
                &lesson.worked
            }
            .clone(),
            is_stretch: true,
            exercises,
            ..lesson.clone()
        };
        require_one_kind(&stretch)?;
        lesson.stretch = Some(Box::new(stretch));
    }
    require_one_kind(&lesson)?;
    Ok(lesson)
}

fn require_one_kind(lesson: &Lesson) -> Result<()> {
    let file = &lesson.file;
    let title = &lesson.title;
    ensure!(
        !lesson.exercises.is_empty(),
        "{title} has no exercise. Add one to {file}"
    );
    for exercise in &lesson.exercises {
        let is_program = exercise.package.is_some();
        ensure!(
            is_program != exercise.signature.is_some()
                && (exercise.driver.is_some() || !is_program),
            "in {file}: give `{}` either a `signature`, or a `package` and a `driver`",
            exercise.name
        );
        ensure!(
            exercise.package.as_deref() == lesson.package(),
            "in {file}: a lesson's exercises are all functions, or all one package. Mark the odd one as a `stretch`"
        );
    }
    Ok(())
}
