//! `check init`: a course of one's own, from the copy that this program carries.

use anyhow::{Context, Result, anyhow};
use grader::Kit;
use grader::package::{self, Bundle, MANIFEST, Package};
use std::path::Path;

/// The kit's files, which `build.rs` packs. The list is empty in a debug build, and has no holdout.
const PACKED: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/packed.rs"));

/// The kit inside this program, if it has one.
pub fn carried() -> Option<Package> {
    let files = PACKED
        .iter()
        .map(|(path, contents)| (path.to_string(), contents.to_vec()));
    Some(Package(files.collect())).filter(|package| !package.0.is_empty())
}

fn is_holdout(path: &str) -> bool {
    path.starts_with("holdouts/")
}

/// The files that this program carries, or else those of the kit that it was built in.
fn source() -> Result<Bundle> {
    let kit = Kit::built_from();
    if let Some(mut package) = carried() {
        let files = Package::read(kit).unwrap_or_default().0.into_iter();
        package.0.extend(files.filter(|(path, _)| is_holdout(path)));
        return Ok(Bundle {
            package,
            offline: None,
        });
    }
    Bundle::unverified(kit).map_err(|cause| {
        if kit.join(MANIFEST).exists() {
            anyhow!(
                "{} is not a whole kit: {cause:#}. Nothing was changed. \
                 Unpack its archive again, in a new place",
                kit.display()
            )
        } else {
            cause.context(
                "this build of `check` carries no course. Install it without --debug, \
                 from git or from the crates that `cargo xtask package` makes",
            )
        }
    })
}

pub fn run(folder: &Path, for_students: bool) -> Result<String> {
    let mut bundle = source()?;
    let mut text = String::new();
    package::undo_interrupted(folder)?;
    // An update must not hand a student the answers.
    let is_update = folder.join("course.toml").exists();
    let was_for_students = is_update && !folder.join("solutions").exists();
    if for_students || was_for_students {
        bundle.package = bundle.package.for_students();
    } else if !bundle.package.0.keys().any(|path| is_holdout(path)) {
        text += "No holdouts were copied: `check` carries none, and has no checkout. \
                 Give those of a clone with --holdouts-dir.\n";
    }
    bundle.package = bundle.package.normalized();
    let changes = package::update(&bundle, folder)
        .with_context(|| format!("{} was not changed", folder.display()))?;
    let shown = folder.display();
    text += &match (changes.written, changes.removed) {
        (0, 0) => format!("The course in {shown} is already up to date.\n"),
        (written, removed) => {
            format!("The course is in {shown}: {written} files written, {removed} removed.\n")
        }
    };
    text += &changes.to_text();
    if is_update {
        return Ok(text);
    }
    let first = Kit::at(folder).map_or("doctor".into(), |kit| kit.course.lessons[0].key());
    let check = match carried() {
        Some(_) => "check",
        None => "cargo run --bin check",
    };
    Ok(text + &format!("Next, go into that folder and run `{check} {first}`.\n"))
}
