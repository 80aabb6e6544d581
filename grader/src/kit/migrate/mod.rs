//! Brings a course of version 1 into today's layout. No other code knows the old one.
//!
//! Version 1 described every lesson in a `[[lesson]]` table of `course.toml`. It kept visible cases
//! in `checks/`, hidden ones in `holdouts/EXERCISE/`, and starters in `starters/`. An update never
//! replaces a file that a teacher has edited, so such files can outlive the release that had them.
//!
//! The migration runs when a command first opens the course. It deletes nothing: the old
//! `course.toml`, and any file that a moved one displaces, stay under another name. `course.toml` is
//! replaced last, and every step can be repeated, so the next command finishes an interrupted run.

mod course_file;
mod toml_text;

use super::{read_file, write_atomically};
use crate::course::{Course, ReadFile};
use crate::records::attempt::listing;
use crate::text::checksum;
use anyhow::{Context, Result, ensure};
use course_file::Conversion;
use std::fs;
use std::path::Path;

/// Reads the course in `root`, after migrating whatever is still in the old layout.
pub(super) fn open_course(root: &Path) -> Result<Course> {
    let read = |path: &str| read_file(&root.join(path));
    if let Ok(course) = Course::read(&read)
        && misplaced_files(root, &course).is_empty()
    {
        return Ok(course);
    }
    // An update takes the same lock, and so does a second command that has also come to migrate.
    let _lock = crate::os::lock_folder(root)?;
    let conversion = Conversion::of(&read)?;
    ensure!(
        conversion.files.is_empty() || root.join("lessons").is_dir(),
        "the course in {} is from the first release of the kit, whose programs this one cannot use. \
         Update it with `check update BUNDLE` or `check init FOLDER`. Your work and your own lessons are kept",
        root.display()
    );
    // Nothing is written unless the result is a course that can be read.
    let course = conversion.course(&read)?;
    apply(root, &conversion, &course).context("cannot move this course to the new layout")?;
    Ok(course)
}

/// The course as it will be once it has been migrated. This changes no file.
pub(crate) fn preview(read: ReadFile) -> Result<Course> {
    Conversion::of(read)?.course(read)
}

fn apply(root: &Path, conversion: &Conversion, course: &Course) -> Result<()> {
    for (old, new) in conversion
        .moves
        .iter()
        .chain(&misplaced_files(root, course))
    {
        move_files(root, old, new)?;
    }
    for (path, text) in &conversion.files {
        write_atomically(&root.join(path), text.as_bytes())?;
    }
    for note in &conversion.notes {
        eprintln!("{note}");
    }
    Ok(())
}

/// Each file or folder of cases that is where version 1 had it, with its place today.
fn misplaced_files(root: &Path, course: &Course) -> Vec<(String, String)> {
    let mut moves = Vec::new();
    for lesson in course.with_stretches() {
        let id = &lesson.id;
        for exercise in &lesson.exercises {
            let name = &exercise.name;
            let checks = format!("checks/{name}.toml");
            moves.push((checks.clone(), format!("lessons/{id}/{checks}")));
            // Every verdict waits for this function, and one look rules out all four of these.
            if root.join("holdouts").join(name).is_dir() {
                for file in ["cases.toml", "seeded.rs", "right", "wrong"] {
                    let old = format!("holdouts/{name}/{file}");
                    moves.push((old, format!("holdouts/{id}/{name}/{file}")));
                }
            }
        }
    }
    moves.retain(|(old, _)| root.join(old).exists());
    moves
}

/// Moves a file, or all that is in a folder. The teacher's file takes the place of the kit's, as
/// it was the one that counted. The kit's is kept beside it, under the name that an update uses.
fn move_files(root: &Path, old: &str, new: &str) -> Result<()> {
    let source = root.join(old);
    let target = root.join(new);
    if source.is_dir() {
        for entry in listing(&source) {
            let name = entry.file_name().unwrap_or_default().to_string_lossy();
            move_files(root, &format!("{old}/{name}"), &format!("{new}/{name}"))?;
        }
        let _ = fs::remove_dir(&source);
    } else if source.exists() {
        let teachers = fs::read(&source).with_context(|| format!("cannot read {old}"))?;
        if let Some(kits) = read_file(&target).filter(|kits| *kits != teachers) {
            let beside = format!("{new}.new-{:.8}", checksum(&kits));
            write_atomically(&root.join(&beside), &kits)?;
            eprintln!("Kept the kit's own version of {new} as {beside}");
        }
        write_atomically(&target, &teachers)?;
        fs::remove_file(&source).with_context(|| format!("cannot remove {old}"))?;
        eprintln!("Moved {old} to {new}");
    }
    // Removing a folder fails, as it should, unless the folder is empty.
    for folder in source
        .ancestors()
        .skip(1)
        .take_while(|above| *above != root)
    {
        let _ = fs::remove_dir(folder);
    }
    Ok(())
}
