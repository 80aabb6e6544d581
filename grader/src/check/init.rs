//! `check init`: a course of one's own, from the copy that this program carries.

use anyhow::{Context, Result};
use grader::Kit;
use grader::package::{self, Package};
use std::path::Path;

/// Empty in a debug build, and never with a holdout: see `build.rs`.
const PACKED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packed.rs"));

pub fn run(folder: &Path, for_students: bool) -> Result<String> {
    let is_holdout = |path: &str| path.starts_with("holdouts/");
    let mut package = match Package::read(Kit::built_from()) {
        checkout if PACKED.is_empty() => checkout
            .context("this build of `check` carries no course. Install it without --debug")?,
        checkout => {
            let packed = PACKED
                .iter()
                .map(|(path, contents)| (path.to_string(), contents.to_vec()));
            let holdouts = checkout
                .unwrap_or_default()
                .0
                .into_iter()
                .filter(|(path, _)| is_holdout(path));
            Package(packed.chain(holdouts).collect())
        }
    };
    let mut text = String::new();
    // An update must not hand a student the answers.
    let was_for_students =
        folder.join("course.toml").exists() && !folder.join("solutions").exists();
    if for_students || was_for_students {
        package = package.for_students();
    } else if !package.0.keys().any(|path| is_holdout(path)) {
        text += "No holdouts were copied: `check` carries none, and its checkout has gone. \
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
