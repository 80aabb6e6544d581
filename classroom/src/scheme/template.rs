//! `classroom scheme`: a first `scheme.toml`, with the lessons' own names filled in.

use crate::terminal::say;
use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::course::Lesson;
use std::path::Path;

pub fn run(folder: &Path, lessons: &[String]) -> Result<()> {
    let kit = Kit::find()?;
    let path = folder.join(super::FILE);
    ensure!(
        !path.exists(),
        "{} is there already. Edit it",
        path.display()
    );
    let named = lessons.iter().map(|id| kit.course.lesson(id));
    let mut lessons = named.collect::<Result<Vec<_>>>()?;
    if lessons.is_empty() {
        lessons.extend(&kit.course.lessons);
    }
    let first = lessons[0].key();
    let text = include_str!("template.toml")
        .replace(
            "@LESSONS@\n",
            &lessons.into_iter().map(entry).collect::<String>(),
        )
        .replace("@FIRST@", &first);
    grader::kit::write_atomically(&path, text.as_bytes())
        .with_context(|| format!("cannot write {}", path.display()))?;
    say(&format!(
        "Wrote {}. Edit it, then grade each lesson into a folder beside it:\n  \
         cargo run --bin classroom grade {first} DOWNLOAD --out {}",
        path.display(),
        folder.join(&first).display()
    ));
    Ok(())
}

fn entry(lesson: &Lesson) -> String {
    let weights = match lesson.prompts().next() {
        Some(_) => "checks = 60, rubric = 40",
        None => "checks = 100, rubric = 0",
    };
    let key = lesson.key();
    format!(
        "[[lesson]] # {}\nid = {key:?}\nout_of = 20\nweights = {{ {weights} }}\npoints = {}\n\
         # due = \"2030-10-04 17:00\"\n\
         # times = \"{key}-times.csv\" # when each student handed in, from the LMS\n\n",
        lesson.title,
        points(
            lesson
                .exercises
                .iter()
                .map(|exercise| (&exercise.name, 1.0))
        )
    )
}

/// As a table on one line.
pub fn points<'a>(each: impl Iterator<Item = (&'a String, f64)>) -> toml::Value {
    let each = each.map(|(name, points)| match points.fract() == 0.0 {
        true => (name.clone(), toml::Value::Integer(points as i64)),
        false => (name.clone(), points.into()),
    });
    toml::Value::Table(each.collect())
}
