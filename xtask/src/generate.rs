//! Writes the generated files, and tells whether they are stale.
//!
//! A file that a learner edits has an untouched twin in its lesson's `starters/`. Their being equal is
//! what shows that the learner's copy may be replaced.

use crate::lesson_source::{Edition, LessonSource, marked_file};
use crate::outputs::{self, Outputs};
use crate::{colab, review};
use anyhow::{Result, ensure};
use grader::Kit;
use grader::kit::write_atomically;
use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

pub struct Generated {
    pub path: String,
    pub text: String,
    /// The copy that nobody edits. It is `path` itself, unless people edit that in place.
    pub untouched: String,
}

pub fn files(kit: &Kit) -> Result<Vec<Generated>> {
    let mut files = Vec::new();
    let twins: BTreeMap<_, _> = kit.course.untouched_twins().into_iter().collect();
    for lesson in &kit.course.lessons {
        let mut add = |path: &str, text| {
            files.push(Generated {
                path: path.into(),
                text,
                untouched: twins.get(path).map_or(path, String::as_str).into(),
            })
        };
        let source = LessonSource::read(kit, lesson)?;
        let shown = Outputs::stored(kit, &source).unwrap_or_default();
        add(&lesson.page, source.page(&shown.cells));
        if let Some(path) = lesson.editor_file() {
            add(&path, source.editor_file(Edition::Student).text());
            for (path, edition) in [
                (&lesson.work, Edition::Student),
                (&lesson.worked, Edition::Worked),
            ] {
                let local = source.notebook(edition);
                // Colab edits a copy of its own, never this file.
                add(&colab::path_of(path), colab::edition(kit, path, &local)?);
                add(path, local);
            }
        } else {
            for (source, copy) in lesson.sources_and_copies() {
                add(&copy, marked_file(kit, &source)?.starter);
            }
        }
    }
    Ok(files)
}

/// Git on some systems checks files out with CRLF.
fn read(kit: &Kit, path: &str) -> Option<String> {
    Some(String::from_utf8_lossy(&fs::read(kit.root.join(path)).ok()?).replace("\r\n", "\n"))
}

pub fn write(kit: &Kit) -> Result<()> {
    review::course(kit)?;
    outputs::update(kit, false)?;
    for file in files(kit)? {
        let present = read(kit, &file.path);
        let untouched = read(kit, &file.untouched);
        let mut targets = vec![(file.untouched.clone(), untouched.as_ref())];
        if present.is_some() && present != untouched && present.as_ref() != Some(&file.text) {
            println!(
                "kept   {} (edited; the new version is {})",
                file.path, file.untouched
            );
        } else if file.path != file.untouched {
            targets.push((file.path.clone(), present.as_ref()));
        }
        for (path, _) in targets.iter().filter(|(_, old)| *old != Some(&file.text)) {
            write_atomically(&kit.root.join(path), file.text.as_bytes())?;
            println!("wrote  {path}");
        }
    }
    Ok(())
}

/// A learner's edits never make this fail. With `as_committed`, committing them to the kit does.
pub fn check(kit: &Kit, as_committed: bool) -> Result<()> {
    review::course(kit)?;
    let mut stale = Vec::new();
    for lesson in kit.course.lessons.iter().filter(|one| one.is_notebook()) {
        if Outputs::stored(kit, &LessonSource::read(kit, lesson)?).is_none() {
            stale.push(outputs::path(lesson));
        }
    }
    for file in files(kit)? {
        if read(kit, &file.untouched).as_ref() != Some(&file.text) {
            stale.push(file.untouched.clone());
        }
        if as_committed && file.path != file.untouched {
            let shown = Command::new("git")
                .args(["show", &format!("HEAD:./{}", file.path)])
                .current_dir(&kit.root)
                .output()?;
            if shown.stdout != file.text.as_bytes() {
                stale.push(file.path);
            }
        }
    }
    ensure!(
        stale.is_empty(),
        "stale: {}. Run `cargo xtask generate` and commit the result",
        stale.join(", ")
    );
    Ok(())
}
