//! `check update`: applies a newer bundle to this course, and erases no work.

use anyhow::{Context, Result, ensure};
use grader::Kit;
use grader::package::{self, MANIFEST, Package};
use grader::records::attempt::listing;
use std::path::Path;
use std::process::Command;

/// `bundle` is the archive, or the folder that it was unpacked to.
pub fn run(kit: &Kit, bundle: &Path) -> Result<String> {
    let (shown, unpacked) = (bundle.display(), kit.scratch()?);
    ensure!(
        kit.root.join(MANIFEST).exists(),
        "{} came from git, not from a bundle. Update it with `git pull`",
        kit.root.display()
    );
    ensure!(
        bundle.exists(),
        "there is no {shown}. Give the path of the bundle that you downloaded"
    );
    if bundle.is_file() {
        let mut tar = Command::new("tar");
        tar.arg("-xf")
            .arg(std::path::absolute(bundle)?)
            .arg("-C")
            .arg(unpacked.path());
        let output = tar.output().context("cannot run tar")?;
        ensure!(
            output.status.success(),
            "{shown} is not a bundle, or is cut short, so nothing was changed. Download it again"
        );
    }
    let top = if bundle.is_file() {
        unpacked.path()
    } else {
        bundle
    };
    let mut folders = [top.to_path_buf()].into_iter().chain(listing(top));
    let root = folders.find(|folder| folder.join(MANIFEST).is_file());
    let root = root.with_context(|| format!("{shown} is not a bundle of this course"))?;
    ensure!(
        root.canonicalize()? != kit.root.canonicalize()?,
        "{shown} is this course itself. Run this in your own course's folder, and name the new bundle"
    );
    ensure!(
        root.join("solutions").exists() || !kit.root.join("solutions").exists(),
        "this is a facilitator's copy, and {shown} is a student bundle. Give the facilitator's archive"
    );
    let changes = package::install(&Package::read(&root)?, &kit.root)?;
    // The crates and the kernel of an offline bundle aren't among its listed files.
    if root.join("offline").is_dir() {
        let mut copy = Command::new("cp");
        let copied = copy
            .arg("-Rf")
            .arg(std::path::absolute(root.join("offline"))?)
            .arg(&kit.root)
            .status();
        ensure!(
            copied?.success(),
            "cannot copy the bundle's offline/. Run this again"
        );
    }
    let lessons = Kit::at(&kit.root)?.course.lessons.into_iter();
    let new = lessons.filter(|lesson| kit.course.lesson(&lesson.id).is_err());
    let new = new.map(|lesson| format!("New: {}. Start with {}\n", lesson.title, lesson.page));
    Ok(format!(
        "Updated {}: {} files written, {} removed.\n{}{}",
        kit.root.display(),
        changes.written,
        changes.removed,
        changes.about_edited_files(),
        String::from_iter(new)
    ))
}
