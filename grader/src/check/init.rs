//! `check init`: a course of one's own, from the copy that this program carries.

use anyhow::{Context, Result};
use grader::Kit;
use grader::package::{self, Package};
use std::path::Path;

/// Empty in a debug build, and never with a holdout: see `build.rs`.
const PACKED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packed.rs"));

/// The kit inside this program, if it has one.
pub fn carried() -> Option<Package> {
    let files = PACKED
        .iter()
        .map(|(path, contents)| (path.to_string(), contents.to_vec()));
    Some(Package(files.collect())).filter(|package| !package.0.is_empty())
}

pub fn run(folder: &Path, for_students: bool) -> Result<String> {
    let is_holdout = |path: &str| path.starts_with("holdouts/");
    let mut package = match (carried(), Package::read(Kit::built_from())) {
        (None, checkout) => checkout.context(
            "this build of `check` carries no course. Install it without --debug, \
                 from git or from the crates that `cargo xtask package` makes",
        )?,
        (Some(mut package), checkout) => {
            let files = checkout.unwrap_or_default().0.into_iter();
            package.0.extend(files.filter(|(path, _)| is_holdout(path)));
            package
        }
    };
    let mut text = String::new();
    // An update must not hand a student the answers.
    let was_for_students =
        folder.join("course.toml").exists() && !folder.join("solutions").exists();
    if for_students || was_for_students {
        package = package.for_students();
    } else if !package.0.keys().any(|path| is_holdout(path)) {
        text += "No holdouts were copied: `check` carries none, and has no checkout. \
                 Give those of a clone with --holdouts-dir.\n";
    }
    let changes = package::install(&package.made_whole(), folder)?;
    let (written, removed) = (changes.written, changes.removed);
    text += &format!(
        "The course is in {}: {written} files written, {removed} removed.\n",
        folder.display()
    );
    text += &changes.about_edited_files();
    let first = Kit::at(folder).map_or("doctor".into(), |kit| kit.course.lessons[0].key());
    Ok(text + &format!("Next, go into that folder and run `check {first}`.\n"))
}
