//! Finds the mistakes in `course.toml` and `lesson.toml` that parsing alone would let through.

use super::lesson::Lesson;
use crate::language::Language;
use crate::text::nearest;
use anyhow::{Result, bail, ensure};
use std::collections::HashSet;
use std::path::{Component, Path};

/// The first name that comes twice.
pub fn repeated<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<&'a String> {
    let mut seen = HashSet::new();
    names.into_iter().find(|name| !seen.insert(*name))
}

/// Checks a lesson as its `lesson.toml` has it, before any path is filled in.
pub fn lesson(lesson: &Lesson) -> Result<()> {
    let work = &lesson.work;
    let is_plain = |part| matches!(part, Component::Normal(_));
    ensure!(
        work.contains('/')
            && Path::new(work).components().all(is_plain)
            && (work.ends_with(".rs") || lesson.is_notebook()),
        "`work` is \"{work}\". Give the path of a .rs or .ipynb file from the kit's folder, \
         such as \"practical-work/paging/answers.rs\""
    );
    for (language, files) in &lesson.languages {
        ensure!(
            lesson.has_manifest() && *language != Language::Rust,
            "[languages] lists the languages besides Rust of a program whose `files` has \"Cargo.toml\""
        );
        ensure!(
            files.first().and_then(Language::of_file) == Some(*language)
                && !files.iter().any(|name| name.contains(['/', '\\'])),
            "in [languages], give `{}` the names of its files with no folder, and its {language} main file first",
            language.name()
        );
    }
    for exercise in &lesson.exercises {
        let name = &exercise.name;
        if let Some(refusal) = &exercise.refusal {
            ensure!(
                refusal.at.is_empty() || refusal.at.starts_with('/'),
                "the `refusal` of `{name}` is at \"{0}\". A JSON pointer begins with a slash: \"/{0}\"",
                refusal.at
            );
        }
    }
    for name in &lesson.hands_off {
        require_exercise(lesson, name, "`hands_off`")?;
    }
    for stage in &lesson.stages {
        for name in &stage.with {
            require_exercise(lesson, name, &format!("`with` in stage \"{}\"", stage.name))?;
        }
        let graded = stage.runs.iter().filter_map(|call| {
            let rest = call.strip_prefix("lab.grade(\"")?;
            rest.strip_suffix("\")")
        });
        for name in graded {
            require_exercise(lesson, name, &format!("`runs` in stage \"{}\"", stage.name))?;
        }
    }
    if let Some(name) = repeated(lesson.exercises.iter().map(|own| &own.name)) {
        bail!("it has two exercises called `{name}`. Rename one");
    }
    if let Some(name) = repeated(lesson.stages.iter().map(|stage| &stage.name)) {
        bail!("it has two stages called \"{name}\". Rename one");
    }
    if let Some(name) = repeated(lesson.prompts().map(|note| &note.name)) {
        bail!("it has two notes called \"{name}\". Rename one");
    }
    Ok(())
}

fn require_exercise(lesson: &Lesson, name: &str, place: &str) -> Result<()> {
    let names = || lesson.exercises.iter().map(|own| own.name.as_str());
    if names().any(|own| own == name) {
        return Ok(());
    }
    let advice = match nearest(name, names()) {
        Some(meant) => format!("Did you mean `{meant}`?"),
        None => format!("It has {}", names().collect::<Vec<_>>().join(", ")),
    };
    bail!("{place} names `{name}`, which is not an exercise of this lesson. {advice}")
}
