//! `classroom scheme` writes a first `scheme.toml`, with the names of the lessons and their exercises
//! filled in.

use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::course::Lesson;
use std::path::Path;

/// If there are no `lesson_ids`, the scheme has every lesson of the course.
pub fn run(folder: &Path, lesson_ids: &[String]) -> Result<()> {
    let kit = Kit::find()?;
    let path = folder.join(super::FILE);
    ensure!(
        !path.exists(),
        "{} is there already, so nothing was written. Edit that file, or move it away to start again",
        path.display()
    );
    let named = lesson_ids.iter().map(|id| kit.course.lesson(id));
    let mut lessons = named.collect::<Result<Vec<_>>>()?;
    if lessons.is_empty() {
        lessons.extend(&kit.course.lessons);
    }
    let first = lessons[0].key();
    let entries: String = lessons.into_iter().map(lesson_entry).collect();
    let text = include_str!("template.toml")
        .replace("\r\n", "\n")
        .replace("@LESSONS@\n", &entries)
        .replace("@FIRST@", &first);
    grader::kit::write_atomically(&path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    say(&format!(
        "Wrote {}. Edit it as docs/marking.md describes. Then grade each lesson into a folder beside it:\n  \
         cargo run --bin classroom grade {first} DOWNLOAD --out {}",
        path.display(),
        folder.join(&first).display()
    ));
    Ok(())
}

fn lesson_entry(lesson: &Lesson) -> String {
    // A lesson that asks for no notes gives a marker little to score.
    let weights = match lesson.prompts().next() {
        Some(_) => "checks = 60, rubric = 40",
        None => "checks = 100, rubric = 0",
    };
    let key = lesson.key();
    let exercises = lesson.exercises.iter();
    format!(
        "[[lesson]] # {}\nid = {key:?}\nout_of = 20\nweights = {{ {weights} }}\npoints = {}\n\
         # due = \"2030-10-04 17:00\"\n\
         # times = \"{key}-times.csv\"\n\n",
        lesson.title,
        points(exercises.map(|exercise| (&exercise.name, 1.0)))
    )
}

/// The value of a lesson's `points` key. It prints as a table on one line.
pub fn points<'a>(each: impl Iterator<Item = (&'a String, f64)>) -> toml::Value {
    let mut table = toml::Table::new();
    for (name, points) in each {
        let value = if points.fract() == 0.0 {
            toml::Value::Integer(points as i64)
        } else {
            toml::Value::Float(points)
        };
        table.insert(name.clone(), value);
    }
    toml::Value::Table(table)
}
