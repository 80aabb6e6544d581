//! Makes a set of changes to a folder, all of them or none.
//!
//! New contents are first written under `.kit-update/`, which is where a full disk shows itself.
//! The changes are then a list of renames, and the list is saved before the first one is made. So
//! they can be undone in reverse order, at once after an error or later after a power cut.

use super::manifest::require_inside;
use crate::kit::write_atomically;
use crate::os;
use crate::text::{checksum, require_version};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

pub const FOLDER: &str = ".kit-update";
const JOURNAL: &str = ".kit-update/journal.json";

#[derive(Serialize, Deserialize)]
struct Journal {
    version: u64,
    renames: Vec<Rename>,
}

#[derive(Serialize, Deserialize)]
struct Rename {
    from: String,
    to: String,
    /// The checksum of a new file. If the file was edited after an interruption, it is somebody's
    /// work, and undoing leaves it in place.
    checksum: Option<String>,
}

pub struct Transaction {
    root: PathBuf,
    renames: Vec<Rename>,
    _lock: File,
}

impl Transaction {
    /// Waits for any other update of this folder, and undoes one that was cut short.
    pub fn begin(root: &Path) -> Result<Transaction> {
        let lock = fs::create_dir_all(root)
            .and_then(|()| os::lock_folder(root))
            .with_context(|| format!("cannot write to {}", root.display()))?;
        undo(root)?;
        Ok(Transaction {
            root: root.into(),
            renames: Vec::new(),
            _lock: lock,
        })
    }

    /// Nothing may be at `path` by the time that this step is reached.
    pub fn create(&mut self, path: &str, contents: &[u8]) -> Result<()> {
        let staged = self.next_staged_path()?;
        let file = self.root.join(&staged);
        fs::write(&file, contents).with_context(|| format!("cannot write {path}"))?;
        if contents.starts_with(b"#!/") {
            os::make_executable(&file)?;
        }
        self.renames.push(Rename {
            from: staged,
            to: path.into(),
            checksum: Some(checksum(contents)),
        });
        Ok(())
    }

    pub fn copy_folder(&mut self, source: &Path, path: &str) -> Result<()> {
        let staged = self.next_staged_path()?;
        copy_all(source, &self.root.join(&staged))
            .with_context(|| format!("cannot copy {}", source.display()))?;
        self.rename(&staged, path);
        Ok(())
    }

    pub fn remove(&mut self, path: &str) -> Result<()> {
        let staged = self.next_staged_path()?;
        self.rename(path, &staged);
        Ok(())
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        self.renames.push(Rename {
            from: from.into(),
            to: to.into(),
            checksum: None,
        });
    }

    fn next_staged_path(&self) -> Result<String> {
        fs::create_dir_all(self.root.join(FOLDER))
            .with_context(|| format!("cannot write to {}", self.root.display()))?;
        Ok(format!("{FOLDER}/{}", self.renames.len()))
    }

    pub fn commit(mut self) -> Result<()> {
        let journal = self.save_journal()?;
        // Ctrl+C must wait. A mix of old and new source may not compile, and then `cargo run` could
        // not start the command that undoes this one.
        let _held = os::hold_interrupts();
        let renamed = journal.renames.iter().try_for_each(|rename| {
            move_path(&self.root, &rename.from, &rename.to)
                .with_context(|| format!("cannot change {}", rename.path_in_course()))
        });
        if let Err(error) = renamed {
            undo(&self.root)?;
            return Err(error);
        }
        fs::remove_file(self.root.join(JOURNAL))?;
        for rename in &journal.renames {
            remove_empty_parents(&self.root, &rename.from);
        }
        Ok(())
    }

    fn save_journal(&mut self) -> Result<Journal> {
        let journal = Journal {
            version: 1,
            renames: std::mem::take(&mut self.renames),
        };
        write_atomically(&self.root.join(JOURNAL), &serde_json::to_vec(&journal)?)?;
        Ok(journal)
    }
}

impl Drop for Transaction {
    fn drop(&mut self) {
        // While there is a journal, this folder may hold the only copy of a file.
        if !self.root.join(JOURNAL).exists() {
            let _ = fs::remove_dir_all(self.root.join(FOLDER));
        }
    }
}

impl Rename {
    fn path_in_course(&self) -> &str {
        if self.from.starts_with(FOLDER) {
            &self.to
        } else {
            &self.from
        }
    }
}

/// Puts the folder back as it was before an update that was cut short. Returns whether it had to.
pub fn undo_interrupted(root: &Path) -> Result<bool> {
    let was_interrupted = root.join(JOURNAL).exists();
    if was_interrupted {
        Transaction::begin(root)?;
    }
    Ok(was_interrupted)
}

fn undo(root: &Path) -> Result<()> {
    if let Ok(bytes) = fs::read(root.join(JOURNAL)) {
        undo_renames(root, &bytes).with_context(|| {
            format!(
                "an update of {} was cut short, and can't be undone yet. Its files are safe in \
                 {FOLDER}/. Remove this cause, and run the command again",
                root.display()
            )
        })?;
        fs::remove_file(root.join(JOURNAL))?;
    }
    if root.join(FOLDER).exists() {
        fs::remove_dir_all(root.join(FOLDER))?;
    }
    Ok(())
}

fn undo_renames(root: &Path, journal: &[u8]) -> Result<()> {
    let journal: Journal = serde_json::from_slice(journal)?;
    require_version(JOURNAL, journal.version, 1)?;
    let exists = |path: &str| root.join(path).symlink_metadata().is_ok();
    for rename in journal.renames.iter().rev() {
        require_inside(&rename.from)?;
        require_inside(&rename.to)?;
        let is_unedited = || {
            let present = fs::read(root.join(&rename.to)).ok().map(checksum);
            rename.checksum.is_none() || rename.checksum == present
        };
        if !exists(&rename.from) && exists(&rename.to) && is_unedited() {
            move_path(root, &rename.to, &rename.from)
                .with_context(|| format!("cannot put back {}", rename.path_in_course()))?;
            remove_empty_parents(root, &rename.to);
        }
    }
    Ok(())
}

/// Copies a folder with all that is in it. A link is copied as a link.
fn copy_all(source: &Path, copy: &Path) -> io::Result<()> {
    fs::create_dir(copy)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let kind = entry.file_type()?;
        let target = copy.join(entry.file_name());
        if kind.is_dir() {
            copy_all(&entry.path(), &target)?;
        } else if kind.is_symlink() {
            os::symlink(&fs::read_link(entry.path())?, &target)?;
        } else {
            fs::copy(entry.path(), target)?;
        }
    }
    Ok(())
}

fn move_path(root: &Path, from: &str, to: &str) -> io::Result<()> {
    let source = root.join(from);
    let target = root.join(to);
    fs::create_dir_all(target.parent().unwrap_or(root))?;
    match os::rename(&source, &target) {
        // A learner may have made `notebooks` a link to a folder on another disk.
        Err(error) if error.kind() == ErrorKind::CrossesDevices => {
            write_atomically(&target, &fs::read(&source)?).map_err(io::Error::other)?;
            fs::remove_file(source)
        }
        renamed => renamed,
    }
}

fn remove_empty_parents(root: &Path, path: &str) {
    let parents = Path::new(path).ancestors().skip(1);
    for parent in parents.filter(|parent| *parent != Path::new("")) {
        // This fails for a folder that has anything in it.
        let _ = fs::remove_dir(root.join(parent));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BEFORE: [(&str, &str); 3] = [("a", "old"), ("gone/b", "old"), ("c/d", "old")];

    fn course() -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in BEFORE {
            write_atomically(&folder.path().join(path), text.as_bytes()).unwrap();
        }
        folder
    }

    /// Replaces `a`, removes `gone/b`, turns the folder `c` into a file, and adds `new/e`.
    fn changes(root: &Path) -> Transaction {
        let mut transaction = Transaction::begin(root).unwrap();
        for path in ["a", "gone/b", "c"] {
            transaction.remove(path).unwrap();
        }
        for path in ["a", "c", "new/e"] {
            transaction.create(path, b"new").unwrap();
        }
        transaction
    }

    fn interrupt_after(root: &Path, steps: usize) {
        let journal = changes(root).save_journal().unwrap();
        for rename in &journal.renames[..steps] {
            move_path(root, &rename.from, &rename.to).unwrap();
        }
    }

    #[track_caller]
    fn assert_as_before(root: &Path) {
        for (path, text) in BEFORE {
            assert_eq!(fs::read_to_string(root.join(path)).unwrap(), text);
        }
        assert_eq!(fs::read_dir(root).unwrap().count(), BEFORE.len());
    }

    #[test]
    fn an_interruption_after_any_step_is_undone() {
        for steps in 0..=6 {
            let course = course();
            interrupt_after(course.path(), steps);
            assert!(undo_interrupted(course.path()).unwrap());
            assert_as_before(course.path());
            assert!(!undo_interrupted(course.path()).unwrap());
        }
    }

    #[test]
    fn a_step_that_fails_undoes_the_others() {
        let course = course();
        let mut transaction = changes(course.path());
        transaction.create("a/below-a-file", b"new").unwrap();
        let error = transaction.commit().unwrap_err().to_string();
        assert_eq!(error, "cannot change a/below-a-file");
        assert_as_before(course.path());
    }

    #[test]
    fn work_that_was_saved_after_the_interruption_stays() {
        let course = course();
        interrupt_after(course.path(), 4);
        fs::write(course.path().join("a"), "mine").unwrap();
        undo_interrupted(course.path()).unwrap();
        assert_eq!(fs::read(course.path().join("a")).unwrap(), b"mine");
        assert_eq!(fs::read(course.path().join("c/d")).unwrap(), b"old");
    }
}
