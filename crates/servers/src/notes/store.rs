//! `notes.json`, an array of strings. A file that can't be understood is never written to.

use crate::folder::decode;
use anyhow::{Context, Result, anyhow};
use mcp_lab::os;
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

/// A save is written here first. The lock lets every save use one name, so a server that is killed
/// leaves at most one, which the next server removes.
const DRAFT: &str = ".notes-draft";

#[derive(Clone)]
pub struct Store(PathBuf);

impl Store {
    pub fn open(file: &Path) -> Result<Store> {
        // Follow any symbolic link now. Otherwise a save would replace the link, and not its
        // target.
        let store = Store(os::real_path(file).or_else(|_| std::path::absolute(file))?);
        store.read()?;
        // Remove the draft of a server that was killed. We ignore any failure, because the notes
        // must still be readable if the folder is missing, read-only or locked by a save.
        if let Some(folder) = store.0.parent()
            && let Ok(Some(_lock)) = os::try_lock_folder(folder)
        {
            let _ = fs::remove_file(folder.join(DRAFT));
        }
        Ok(store)
    }

    pub fn read(&self) -> Result<Vec<String>> {
        let file = self.0.display();
        let bytes = match fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.with_context(|| format!("cannot read {file}"))?,
        };
        let notes = match decode(&bytes) {
            Some(text) => serde_json::from_str(&text).map_err(|error| error.to_string()),
            None => Err("it is not UTF-8".into()),
        };
        notes.map_err(|why| anyhow!("{file} is not a JSON array of strings ({why}). It is left as it is: mend it, or move it away"))
    }

    /// Reads, edits and saves under a lock, so that two servers on one file lose nothing.
    pub fn change(&self, edit: impl FnOnce(&mut Vec<String>) -> Result<String>) -> Result<String> {
        let problem = || format!("cannot save to {}", self.0.display());
        // We lock the folder and not the file, because each save replaces the file with a new one.
        let folder = self.0.parent().with_context(problem)?;
        fs::create_dir_all(folder).with_context(problem)?;
        let _lock = os::lock_folder(folder).with_context(problem)?;
        let mut notes = self.read()?;
        let reply = edit(&mut notes)?;
        self.replace(folder, &notes).with_context(problem)?;
        Ok(reply)
    }

    /// Writes a draft and renames it over the file, so that a crash can't leave half of the notes.
    fn replace(&self, folder: &Path, notes: &[String]) -> Result<()> {
        let _ = fs::remove_file(folder.join(DRAFT));
        let mut draft =
            (tempfile::Builder::new().prefix(DRAFT).rand_bytes(0)).tempfile_in(folder)?;
        if let Ok(old) = fs::metadata(&self.0) {
            anyhow::ensure!(!old.permissions().readonly(), "it is read-only");
            draft.as_file().set_permissions(old.permissions())?;
        }
        draft.write_all((serde_json::to_string_pretty(notes)? + "\n").as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&self.0)?;
        Ok(())
    }
}
