//! The audit log: one line of JSON for each request, whether it went out or not.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::fs::{File, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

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

    pub(crate) fn write(&mut self, mut entry: Value) -> Result<()> {
        entry["format"] = json!("mcp-lab-audit");
        entry["version"] = json!(1);
        entry["time"] = json!(humantime::format_rfc3339_seconds(SystemTime::now()).to_string());
        entry["user"] = json!(self.user);
        // One write, so that the lines of two hosts never mix.
        let written = self.file.write_all(format!("{entry}\n").as_bytes());
        written.with_context(|| {
            format!(
                "cannot write to the audit log {}, so the host stops",
                self.path.display()
            )
        })
    }
}
