//! Puts a package in a folder, or brings the course that is there up to date.

use super::bundle::{Bundle, OFFLINE};
use super::files::Package;
use super::listing::MANIFEST;
use super::manifest::Manifest;
use super::plan::{Changes, Plan};
use super::transaction::Transaction;
use anyhow::{Context, Result, ensure};
use std::fs;
use std::path::Path;

/// Installs `package` whatever its age. A course that people work in goes through [`update`].
pub fn install(package: &Package, folder: &Path) -> Result<Changes> {
    let transaction = Transaction::begin(folder)?;
    let installed = Installed::read(folder)?;
    installed.upgrade_to(package)?.apply(transaction)
}

/// Brings the course in `folder` up to date. After an error the course is as it was.
pub fn update(bundle: &Bundle, folder: &Path) -> Result<Changes> {
    let mut transaction = Transaction::begin(folder)?;
    let installed = Installed::read(folder)?;
    let package = &bundle.package;
    package.course().with_context(|| {
        format!(
            "this `check` can't read the new lessons. Unpack the bundle, go into its folder, \
             and run `cargo run --bin check init {}`",
            folder.display()
        )
    })?;
    let has_solutions = |files: &Package| files.0.keys().any(|path| path.starts_with("solutions/"));
    ensure!(
        has_solutions(package) || !has_solutions(&installed.files),
        "this is a facilitator's copy, and the new files are a student's. Use the facilitator's archive"
    );
    if package.date() < installed.files.date() {
        return installed.add_lessons_of(package)?.apply(transaction);
    }
    let plan = installed.upgrade_to(package)?;
    if let Some(offline) = &bundle.offline {
        if folder.join(OFFLINE).exists() {
            transaction.remove(OFFLINE)?;
        }
        transaction.copy_folder(offline, OFFLINE)?;
    }
    plan.apply(transaction)
}

/// What is in the folder before the update.
struct Installed<'a> {
    folder: &'a Path,
    manifest: Manifest,
    files: Package,
}

impl<'a> Installed<'a> {
    fn read(folder: &'a Path) -> Result<Installed<'a>> {
        let mut manifest = Manifest::default();
        let mut files = Package::default();
        if folder.join(MANIFEST).exists() {
            manifest = Manifest::of_course(folder)?;
            // An update is also how a damaged course is repaired, so unreadable files are no error.
            files = Package::read(folder).unwrap_or_default();
        } else {
            ensure!(
                fs::read_dir(folder)?.next().is_none(),
                "{} has other files in it. Give a new or empty folder",
                folder.display()
            );
        }
        Ok(Installed {
            folder,
            manifest,
            files,
        })
    }

    /// No update takes a lesson away, so one that the package lacks stays as it is.
    fn upgrade_to(&self, package: &Package) -> Result<Plan<'_>> {
        let mut package = package.clone();
        let carried_over = match self.files.course() {
            Ok(course) => package.adopt_lessons(&self.files, &course)?,
            Err(_) => {
                self.require_every_lesson_in(&package)?;
                Package::default()
            }
        };
        Plan::new(self.folder, &self.manifest, &package, |path| {
            carried_over.0.contains_key(path)
        })
    }

    /// For a course whose lessons can't be read, because it is damaged or has not been migrated yet.
    /// None of them can be carried over, and their pages show which ones the package must have.
    fn require_every_lesson_in(&self, package: &Package) -> Result<()> {
        let is_page = |path: &&String| path.starts_with("notebooks/") && path.ends_with(".md");
        for page in self.manifest.0.keys().filter(is_page) {
            ensure!(
                package.0.contains_key(page),
                "the bundle lacks the lesson of {page}, and this course is too old or too damaged \
                 for that lesson to be carried over. Ask for a bundle that has all of your lessons"
            );
        }
        Ok(())
    }

    /// An older bundle may have a lesson that the student missed. Nothing else is taken from it.
    fn add_lessons_of(&self, older: &Package) -> Result<Plan<'_>> {
        let dates = format!(
            "The new files are {}, and this course is newer, {}",
            older.date_in_words(),
            self.files.date_in_words()
        );
        let mut package = self.files.clone();
        let added = package.adopt_lessons(older, &self.files.course()?)?;
        ensure!(
            !added.0.is_empty(),
            "it would undo later fixes. {dates}. Use the newest bundle"
        );
        let mut plan = Plan::new(self.folder, &self.manifest, &package, |path| {
            package.0.get(path) == self.files.0.get(path)
        })?;
        plan.add_note(format!(
            "{dates}. So only the lessons that it lacked were added."
        ));
        Ok(plan)
    }
}
