//! Decides what an update does to each file of a course. Nobody's work is overwritten.

use super::files::Package;
use super::listing::MANIFEST;
use super::manifest::{Manifest, require_installable};
use super::merge_notebook;
use super::transaction::Transaction;
use super::workspace::{edit_members, members_of};
use crate::course::{Course, file_name};
use crate::kit::migrate;
use crate::records::attempt::listing;
use crate::starters::is_same_text;
use crate::text::{checksum, decode};
use anyhow::{Context, Result};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::time::SystemTime;

/// Where an update or a reset puts its copy of a learner's file.
pub const BACKUPS: &str = "practical-work/backups";

/// The starters that edited files began as, kept when an update replaces them. Without these, the
/// old starter's code in such a file would look like the learner's own answers.
pub const EARLIER_STARTERS: &str = "practical-work/backups/starters";

#[derive(Default)]
pub struct Changes {
    pub written: usize,
    pub removed: usize,
    /// Edited files that have a new version, each with the path of that version.
    pub kept: Vec<(String, String)>,
    /// Whatever else the learner should be told, in sentences.
    notes: Vec<String>,
}

impl Changes {
    /// What the learner is told about their edited files, one sentence on each line.
    pub fn to_text(&self) -> String {
        let mut text = String::new();
        for (path, new) in &self.kept {
            text += &format!("Kept your {path}. Its new version is {new}\n");
        }
        for note in &self.notes {
            text += &format!("{note}\n");
        }
        text
    }
}

/// The changes that an update will make. Making a plan changes nothing, and `apply` does.
pub struct Plan<'a> {
    folder: &'a Path,
    installed: &'a Manifest,
    /// The folder for copies of the edited files that this update changes.
    backup: String,
    writes: BTreeMap<String, Vec<u8>>,
    removals: BTreeSet<String>,
    /// Editor files that must still be newer than their notebooks afterwards.
    saved_last: Vec<String>,
    changes: Changes,
}

impl<'a> Plan<'a> {
    /// A file for which `stays` is true is left alone, and so is its line in the manifest.
    pub fn new(
        folder: &'a Path,
        installed: &'a Manifest,
        package: &Package,
        stays: impl Fn(&str) -> bool,
    ) -> Result<Plan<'a>> {
        let mut plan = Plan {
            folder,
            installed,
            backup: unused_path(folder, |number| format!("{BACKUPS}/update-{number:03}")),
            writes: BTreeMap::new(),
            removals: BTreeSet::new(),
            saved_last: Vec::new(),
            changes: Changes::default(),
        };
        let mut manifest = Manifest::default();
        for (path, old) in &installed.0 {
            if stays(path) {
                manifest.0.insert(path.clone(), old.clone());
            } else if !package.0.contains_key(path) && plan.is_untouched(path)? {
                plan.removals.insert(path.clone());
            }
        }
        let stored_copies = package.stored_copies();
        for (path, contents) in package.0.iter().filter(|(path, _)| !stays(path)) {
            require_installable(path)?;
            manifest.0.insert(path.clone(), checksum(contents));
            plan.bring_up_to_date(path, contents, stored_copies.get(path))?;
        }
        if let Ok(course) = package.course() {
            for lesson in &course.lessons {
                for path in lesson.files_in_other_languages() {
                    let stored_copy = lesson.stored_copy(&path);
                    if let Some(new) = package.0.get(&stored_copy)
                        && !stays(&stored_copy)
                    {
                        plan.update_added_starter(&path, new, &stored_copy)?;
                    }
                }
            }
            let course = plan.course_afterwards()?;
            plan.find_editor_files_saved_last(&course);
        }
        plan.changes.removed = plan.removals.len();
        plan.writes
            .insert(MANIFEST.into(), manifest.to_text().into());
        Ok(plan)
    }

    pub fn add_note(&mut self, note: String) {
        self.changes.notes.push(note);
    }

    /// `None` if there is no file at this path. There may be a folder.
    fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.folder.join(path);
        let contents = file.is_file().then(|| fs::read(file)).transpose();
        contents.with_context(|| format!("cannot read {path}"))
    }

    fn is_untouched(&self, path: &str) -> Result<bool> {
        let present = self.read(path)?;
        Ok(present.is_some_and(|present| self.is_as_installed(path, &present)))
    }

    /// The line endings that git or an editor on Windows gives a file are not an edit.
    fn is_as_installed(&self, path: &str, present: &[u8]) -> bool {
        self.installed.0.get(path).is_some_and(|old| {
            *old == checksum(present) || decode(present).is_ok_and(|text| *old == checksum(text))
        })
    }

    fn bring_up_to_date(
        &mut self,
        path: &str,
        new: &[u8],
        stored_copy: Option<&String>,
    ) -> Result<()> {
        let Some(present) = self.read(path)? else {
            self.write(path, new);
            return Ok(());
        };
        let old = self.installed.0.get(path);
        if present == new || old == Some(&checksum(new)) {
            return Ok(());
        }
        // Cargo rewrites its lock file by itself.
        if self.is_as_installed(path, &present) || path == "Cargo.lock" {
            self.write(path, new);
        } else if path == "Cargo.toml" {
            self.replace_workspace(present, new);
        } else if let Some(stored_copy) = stored_copy {
            self.update_learners_file(path, present, new, stored_copy);
        } else {
            let beside = format!("{path}.new-{:.8}", checksum(new));
            self.add_copy(&beside, new);
            self.changes.kept.push((path.into(), beside));
        }
        Ok(())
    }

    /// A starter such as `abacus.py` is added when the learner chooses its language, so the manifest
    /// doesn't list it. The checksum of its stored copy says what it began as.
    fn update_added_starter(&mut self, path: &str, new: &[u8], stored_copy: &str) -> Result<()> {
        require_installable(path)?;
        let (Some(present), Some(old)) = (self.read(path)?, self.installed.0.get(stored_copy))
        else {
            return Ok(());
        };
        if *old == checksum(new) || is_same_text(&present, new) {
            return Ok(());
        }
        if self.is_as_installed(stored_copy, &present) {
            self.write(path, new);
        } else {
            self.changes.kept.push((path.into(), stored_copy.into()));
        }
        Ok(())
    }

    fn write(&mut self, path: &str, contents: &[u8]) {
        self.writes.insert(path.into(), contents.into());
        self.changes.written += 1;
    }

    /// A copy is named after its contents, so one that is there already needs no second writing.
    fn add_copy(&mut self, path: &str, contents: &[u8]) {
        if !self.folder.join(path).exists() {
            self.writes.insert(path.into(), contents.into());
        }
    }

    /// Cargo could not load the new crates with the old workspace, so this is the one edited file
    /// that is replaced. The members that its owner added are carried over.
    fn replace_workspace(&mut self, present: Vec<u8>, new: &[u8]) {
        let new = String::from_utf8_lossy(new);
        let listed = members_of(&new);
        let mut added = members_of(&String::from_utf8_lossy(&present));
        added.retain(|member| {
            let manifest = format!("{member}/Cargo.toml");
            !listed.contains(member)
                && !self.installed.0.contains_key(&manifest)
                && self.folder.join(manifest).is_file()
        });
        let workspace = edit_members(&new, |members| members.extend(added));
        self.write("Cargo.toml", workspace.as_bytes());
        let copy = format!("{}/Cargo.toml.yours", self.backup);
        self.add_note(format!(
            "The course can't be built without its new Cargo.toml, so yours is now {copy}. Any \
             members that you added are in the new one. Make your other changes to it again."
        ));
        self.writes.insert(copy, present);
    }

    fn update_learners_file(
        &mut self,
        path: &str,
        present: Vec<u8>,
        new: &[u8],
        stored_copy: &str,
    ) {
        let base = self.starter_of(path);
        if let Some(base) = &base {
            let name = format!("{:.8}-{}", checksum(base), file_name(path));
            self.add_copy(&format!("{EARLIER_STARTERS}/{name}"), base);
        }
        let merged = base
            .filter(|_| path.ends_with(".ipynb"))
            .and_then(|base| merge_notebook::merge(&base, &present, new));
        let Some(merged) = merged else {
            self.changes.kept.push((path.into(), stored_copy.into()));
            return;
        };
        if merged.updated > 0 {
            // A worked notebook has the same name as the learner's, so it keeps its folder.
            let name = path.strip_prefix("notebooks/").unwrap_or(path);
            let copy = format!("{}/{name}", self.backup);
            self.add_note(format!(
                "Brought {} of the lesson's cells up to date in {path}, and kept all of yours. \
                 Your earlier copy is {copy}.\n\
                 If it is open in JupyterLab, choose File > Reload Notebook from Disk.",
                merged.updated
            ));
            self.writes.insert(copy, present);
            self.writes.insert(path.into(), merged.bytes);
        }
        if merged.clashes > 0 {
            self.add_note(format!(
                "The lesson has also changed {} of the code cells that you changed in {path}. \
                 Yours stay. Compare them with {stored_copy}",
                merged.clashes
            ));
        }
    }

    /// What an edited file began as. Releases have stored that copy in different places, so it is
    /// found by its checksum.
    fn starter_of(&self, path: &str) -> Option<Vec<u8>> {
        let wanted = self.installed.0.get(path)?;
        let copies = self.installed.0.iter().filter(|(_, sum)| *sum == wanted);
        copies
            .filter_map(|(copy, _)| self.read(copy).ok()?)
            .find(|contents| checksum(contents) == *wanted)
    }

    /// An edited `course.toml` or `lesson.toml` is kept, and may not fit the new files.
    fn course_afterwards(&self) -> Result<Course> {
        let course = migrate::preview(&|path| match self.writes.get(path) {
            Some(contents) => Some(contents.clone()),
            None if self.removals.contains(path) => None,
            None => self.read(path).ok()?,
        });
        course.context(
            "a file that was edited here would leave the course unreadable. \
             Correct it, or move it away so that the update can replace it",
        )
    }

    /// Of a notebook and its editor file, the one that was saved last may be the one that is graded.
    /// Rewriting the notebook must not change that, so `apply` gives these files a later time.
    fn find_editor_files_saved_last(&mut self, course: &Course) {
        let saved = |path: &str| self.folder.join(path).metadata().ok()?.modified().ok();
        for lesson in &course.lessons {
            if let Some(file) = lesson.editor_file()
                && self.writes.contains_key(&lesson.work)
                && saved(&file) > saved(&lesson.work)
            {
                self.saved_last.push(file);
            }
        }
    }

    pub fn apply(mut self, mut transaction: Transaction) -> Result<Changes> {
        for path in &self.removals {
            transaction.remove(path)?;
        }
        for obstacle in self.obstacles() {
            if self.will_be_empty(&obstacle) {
                transaction.remove(&obstacle)?;
            } else {
                let aside = unused_path(self.folder, |number| format!("{obstacle}.old-{number}"));
                transaction.rename(&obstacle, &aside);
                self.add_note(format!("{obstacle} was in the way, and is now {aside}"));
            }
        }
        for (path, contents) in &self.writes {
            if self.folder.join(path).is_file() {
                transaction.remove(path)?;
            }
            transaction.create(path, contents)?;
        }
        transaction.commit()?;
        for path in &self.saved_last {
            // The update is done, so a file that refuses a new time must not be reported as its failure.
            let file = fs::File::options().write(true).open(self.folder.join(path));
            let _ = file.and_then(|file| file.set_modified(SystemTime::now()));
        }
        Ok(self.changes)
    }

    /// Each folder that is where a file must go, and each file that is where a folder must go.
    fn obstacles(&self) -> BTreeSet<String> {
        let mut obstacles = BTreeSet::new();
        for path in self.writes.keys() {
            let parents = path.match_indices('/').map(|(slash, _)| &path[..slash]);
            for part in parents.chain([path.as_str()]) {
                let place = self.folder.join(part);
                let fits = if part == path {
                    place.is_file()
                } else {
                    place.is_dir()
                };
                if !fits && place.symlink_metadata().is_ok() && !self.removals.contains(part) {
                    obstacles.insert(part.to_string());
                }
            }
        }
        obstacles
    }

    /// Whether this is a folder that will be empty once the kit's old files have gone.
    fn will_be_empty(&self, path: &str) -> bool {
        let place = self.folder.join(path);
        let is_readable_folder = !place.is_symlink() && fs::read_dir(&place).is_ok();
        is_readable_folder
            && listing(&place).iter().all(|entry| {
                let name = entry.file_name().unwrap_or_default().to_string_lossy();
                let inner = format!("{path}/{name}");
                self.removals.contains(&inner) || self.will_be_empty(&inner)
            })
    }
}

fn unused_path(folder: &Path, numbered: impl Fn(u32) -> String) -> String {
    (1..)
        .map(numbered)
        .find(|path| folder.join(path).symlink_metadata().is_err())
        .unwrap_or_default()
}
