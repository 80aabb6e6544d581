//! The audit log: one line of JSON for each request, whether it went out or not.
//!
//! A host can be killed in the middle of a call. So a request's line is written before it is sent,
//! as one that got no answer, and its outcome is put in afterwards.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Spaces at the end of a line, for its outcome to grow into.
const ROOM_BYTES: usize = 12;

/// A line that still lacks its outcome.
pub(crate) struct OpenEntry {
    entry: Value,
    line: String,
    end: u64,
}

/// An audit log that is open for writing.
pub struct Audit {
    file: File,
    path: PathBuf,
    user: String,
}

impl Audit {
    /// Adds to the log at `path`. It is opened now, so that no call is made that can't be logged.
    pub fn open(path: &Path, user: &str) -> Result<Audit> {
        let file = OpenOptions::new().create(true).append(true).open(path);
        let file = file.with_context(|| {
            format!(
                "cannot open the audit log {}. Choose a file that you can write to",
                path.display()
            )
        })?;
        Ok(Audit {
            file,
            path: path.into(),
            user: user.into(),
        })
    }

    /// Logs a request that is about to be sent, as one that got no answer.
    pub(crate) fn begin(&mut self, entry: Value) -> Result<OpenEntry> {
        let entry = self.stamped(entry);
        let line = format!("{entry}{:ROOM_BYTES$}\n", "");
        self.append(&line)?;
        let end = self.file.stream_position().unwrap_or_default();
        Ok(OpenEntry { entry, line, end })
    }

    /// Puts the outcome into the line that `begin` wrote.
    pub(crate) fn finish(
        &mut self,
        mut open: OpenEntry,
        outcome: &str,
        result_bytes: usize,
    ) -> Result<()> {
        open.entry["outcome"] = json!(outcome);
        open.entry["result_bytes"] = json!(result_bytes);
        match self.overwrite(&open) {
            Ok(true) => Ok(()),
            // Somebody has moved or emptied the log meanwhile, or it can only be added to.
            _ => self.append(&format!("{}\n", open.entry)),
        }
    }

    /// Logs a request that has ended already.
    pub(crate) fn write(&mut self, entry: Value) -> Result<()> {
        self.append(&format!("{}\n", self.stamped(entry)))
    }

    /// Replaces the open line, and returns whether it was still in its place. The new line has the
    /// same length, so no other line moves.
    fn overwrite(&self, OpenEntry { entry, line, end }: &OpenEntry) -> io::Result<bool> {
        let mut file = OpenOptions::new().read(true).write(true).open(&self.path)?;
        let start = SeekFrom::Start(end.saturating_sub(line.len() as u64));
        let mut found = vec![0; line.len()];
        file.seek(start)?;
        file.read_exact(&mut found)?;
        let mut finished = entry.to_string().into_bytes();
        if found != line.as_bytes() || finished.len() >= line.len() {
            return Ok(false);
        }
        finished.resize(line.len() - 1, b' ');
        file.seek(start)?;
        file.write_all(&finished).map(|()| true)
    }

    fn stamped(&self, mut entry: Value) -> Value {
        entry["format"] = json!("mcp-lab-audit");
        entry["version"] = json!(1);
        entry["time"] = json!(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        entry["user"] = json!(self.user);
        entry
    }

    /// Adds a line in a single write, so that the lines of two hosts never mix.
    fn append(&mut self, line: &str) -> Result<()> {
        self.file.write_all(line.as_bytes()).with_context(|| {
            format!(
                "cannot write to the audit log {}, so the host stops",
                self.path.display()
            )
        })
    }
}
