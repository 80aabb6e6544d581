//! `check update`: applies a newer bundle to this course, and erases no work.

use anyhow::{Context, Result, anyhow, bail, ensure};
use grader::Kit;
use grader::course::Course;
use grader::package::{self, Bundle, MANIFEST};
use grader::records::attempt::listing;
use std::path::{Path, PathBuf};
use std::process::Command;

/// `given` is the archive, or the folder that it was unpacked to.
pub fn run(root: &Path, given: &Path) -> Result<String> {
    let shown = given.display();
    let course = root.display();
    ensure!(
        std::env::current_dir()?.starts_with(root),
        "this folder is not in a course. Go into the course that you want to update"
    );
    if !root.join(MANIFEST).exists() {
        ensure!(
            !root.join(".git").exists(),
            "{course} came from git, not from a bundle. Update it with `git pull`"
        );
        bail!(
            "{course} has lost its hidden file {MANIFEST}, which tells your files from the kit's. \
             Copy it from the last bundle that this course was updated from"
        );
    }
    ensure!(
        given.exists(),
        "there is no {shown}. Give the path of the bundle that you downloaded"
    );
    // An offline bundle is too large for the temporary folder of some systems.
    std::fs::create_dir_all(root.join("target"))?;
    let unpacked = tempfile::tempdir_in(root.join("target"))?;
    let mut top = given;
    if given.is_file() {
        unpack(given, unpacked.path())?;
        top = unpacked.path();
    }
    let bundle_root = bundle_in(top, root).with_context(|| format!("cannot use {shown}"))?;
    let bundle = Bundle::verified(&bundle_root, root).map_err(|cause| {
        anyhow!(
            "{shown} is not a whole bundle: {cause:#}. Nothing was changed. \
             Download it again, and give `check update` the archive itself"
        )
    })?;
    // A course that can't be read has no list of lessons to compare with, and none is called new.
    let before = Course::read(&|path| std::fs::read(root.join(path)).ok());
    let changes = package::update(&bundle, root).context("the course was not updated")?;
    let mut text = format!(
        "Updated {course}: {} files written, {} removed.\n{}",
        changes.written,
        changes.removed,
        changes.to_text(),
    );
    for lesson in Kit::at(root)?.course.lessons {
        if before
            .as_ref()
            .is_ok_and(|course| course.lesson(&lesson.id).is_err())
        {
            text += &format!("New: {}. Start with {}\n", lesson.title, lesson.page);
        }
    }
    Ok(text)
}

/// No command may work with a course that is half of one version and half of another.
pub fn undo_interrupted() -> Result<()> {
    let here = std::env::current_dir().unwrap_or_default();
    let course = here.ancestors().find(|folder| Kit::has_folders(folder));
    if let Some(course) = course
        && package::undo_interrupted(course)?
    {
        eprintln!("An update of this course was cut short, and has been undone. Run it again.");
    }
    Ok(())
}

fn unpack(archive: &Path, folder: &Path) -> Result<()> {
    let mut tar = Command::new("tar");
    tar.current_dir(folder).arg("-xf");
    if cfg!(windows) {
        // Its `tar` cannot open a path that has a letter from outside the system's code page.
        tar.arg("-").stdin(std::fs::File::open(archive)?);
    } else {
        tar.arg(std::path::absolute(archive)?);
    }
    let output = tar.output().context(
        "cannot run tar. Unpack the archive in another way, and give `check update` its folder",
    )?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{} can't be unpacked, so nothing was changed. Unless your disk is full, download it again. \
         tar said: {}",
        archive.display(),
        complaint.trim().lines().next().unwrap_or("nothing")
    );
    Ok(())
}

/// Finds the bundle: it is the folder `top` itself, or the only bundle that is directly inside it.
fn bundle_in(top: &Path, course: &Path) -> Result<PathBuf> {
    let is_bundle = |folder: &Path| folder.join(MANIFEST).is_file();
    let mut found = vec![top.to_path_buf()];
    if !is_bundle(top) {
        found = listing(top);
        found.retain(|folder| is_bundle(folder));
    }
    ensure!(
        !found.is_empty(),
        "it is not a bundle of this course, or it was only partly unpacked, so nothing was changed. \
         Give the archive that you downloaded"
    );
    let course = course.canonicalize()?;
    found.retain(|folder| folder.canonicalize().is_ok_and(|folder| folder != course));
    ensure!(
        found.len() < 2,
        "it holds {} bundles. Name the one that you mean",
        found.len()
    );
    found.pop().context(
        "it is this course itself. Run this in your own course's folder, and name the new bundle",
    )
}
