//! Reads the course's files, and fills in the paths that they leave out.

use super::validate::{self, repeated};
use super::{COURSE_FILE, Lesson, ReadFile, file_name, lesson_file, resolve};
use crate::parallel::parallel_map;
use crate::text::{decode, require_version};
use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CourseFile {
    version: u64,
    #[serde(default)]
    lessons: Vec<String>,
}

pub fn lessons(read: ReadFile) -> Result<Vec<Lesson>> {
    let course: CourseFile = parse(read, COURSE_FILE)?;
    require_version(COURSE_FILE, course.version, 2)?;
    ensure!(
        !course.lessons.is_empty(),
        "course.toml lists no lesson. Add an id to its `lessons`"
    );
    if let Some(id) = repeated(&course.lessons) {
        bail!("course.toml lists lesson `{id}` twice. Take one out");
    }
    // Every verdict waits for these files, so they are parsed in parallel.
    let lessons = parallel_map(&course.lessons, |id| lesson(read, id));
    lessons.into_iter().collect()
}

fn parse<T: DeserializeOwned>(read: ReadFile, path: &str) -> Result<T> {
    let bytes = read(path).with_context(|| {
        format!(
            "{path} is missing. Put it back, or correct or remove its lesson's id in course.toml"
        )
    })?;
    decode(&bytes)
        .and_then(|text| Ok(toml::from_str(&text)?))
        .with_context(|| format!("cannot read {path}"))
}

fn lesson(read: ReadFile, id: &str) -> Result<Lesson> {
    let path = lesson_file(id);
    let mut lesson: Lesson = parse(read, &path)?;
    ensure!(
        lesson.version > 0,
        "{path} has no version. Put `version = 1` at its top"
    );
    require_version(&path, lesson.version, 1)?;
    validate::lesson(&lesson).with_context(|| format!("in {path}"))?;
    lesson.id = id.into();
    lesson.file = path;
    fill_in_paths(&mut lesson);
    split_off_stretch(lesson)
}

/// Gives each path that was left out its usual value, and makes every path start at the kit's folder.
fn fill_in_paths(lesson: &mut Lesson) {
    let id = &lesson.id;
    let solutions = format!("solutions/{id}");
    let name = file_name(&lesson.work);
    let is_notebook = lesson.is_notebook();
    if let Some(stem) = name.strip_suffix(".ipynb") {
        set_if_empty(&mut lesson.page, format!("notebooks/{stem}.md"));
        // A notebook finds the kit through `../mcp_lab`, so the worked one is at the same depth.
        set_if_empty(&mut lesson.worked, format!("solutions/{name}"));
        lesson
            .attempts
            .get_or_insert(format!("practical-work/ch14-{id}"));
    } else {
        let inside_folder = lesson.work[lesson.folder().len()..].trim_start_matches('/');
        set_if_empty(&mut lesson.page, format!("notebooks/{id}.md"));
        set_if_empty(&mut lesson.worked, format!("{solutions}/{inside_folder}"));
    }
    set_if_empty(&mut lesson.source, format!("{solutions}/lesson.md"));
    for exercise in &mut lesson.exercises {
        exercise.package = exercise.package.take().or(lesson.package.clone());
        let driver = exercise.driver.as_ref().or(lesson.driver.as_ref());
        exercise.driver = driver.map(|file| resolve(&format!("lessons/{id}"), file));
        exercise.solution = match exercise.solution.as_str() {
            "" if is_notebook => format!("{solutions}/{}.rs", exercise.name),
            "" => lesson.worked.clone(),
            file => resolve(&solutions, file),
        };
    }
}

fn set_if_empty(path: &mut String, usual: String) {
    if path.is_empty() {
        *path = usual;
    }
}

/// Moves the exercises that are marked `stretch` into a lesson of their own.
fn split_off_stretch(mut lesson: Lesson) -> Result<Lesson> {
    let exercises: Vec<_> = lesson
        .exercises
        .extract_if(.., |exercise| exercise.stretch)
        .collect();
    if let Some(first) = exercises.first() {
        let is_program = first.package.is_some();
        let worked = if is_program {
            &first.solution
        } else {
            &lesson.worked
        };
        let stretch = Lesson {
            title: format!("{}, stretch", lesson.title),
            worked: worked.clone(),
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
