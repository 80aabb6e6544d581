//! What the kit stores for a learner. `docs/formats.md` describes each file.
//!
//! Each run of a notebook is an `attempt`, with a folder and a log of events. At the end,
//! `submission` writes the record that a person reviews, `handoff` saves the functions for a later
//! unit, and `hand_in` packs the ZIP. `progress` logs the hints that were opened, across all
//! attempts. Every format has a version, and no record is ever overwritten.

pub mod attempt;
mod comparison;
pub mod hand_in;
pub mod handoff;
pub mod notes;
pub mod progress;
pub mod submission;

use crate::text::require_version;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::SystemTime;

pub fn now() -> String {
    humantime::format_rfc3339_seconds(SystemTime::now()).to_string()
}

/// Adds one line to a log, stamped with the format's version and the time.
fn append(log: &Path, mut entry: Value) -> Result<()> {
    entry["version"] = json!(1);
    entry["time"] = json!(now());
    let write = || {
        fs::create_dir_all(log.parent().unwrap_or(log))?;
        // A line that a crash cut short must not swallow this one.
        let torn = fs::read(log).is_ok_and(|old| old.last().is_some_and(|&byte| byte != b'\n'));
        let line = format!("{}{entry}\n", if torn { "\n" } else { "" });
        fs::File::options()
            .create(true)
            .append(true)
            .open(log)?
            .write_all(line.as_bytes())
    };
    write().with_context(|| format!("cannot write to {}", log.display()))
}

/// The entries of a log that may not exist yet.
fn entries(log: &Path) -> Result<Vec<Value>> {
    match fs::read(log) {
        Ok(bytes) => parse_log(&log.to_string_lossy(), &String::from_utf8_lossy(&bytes)),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", log.display())),
    }
}

/// Parses a log that has one JSON value on each line. Lines that were cut short are skipped.
pub fn parse_log(name: &str, text: &str) -> Result<Vec<Value>> {
    let lines = text.trim_start_matches('\u{feff}').lines();
    let entries: Vec<Value> = lines
        .filter_map(|line| serde_json::from_str(line).ok())
        .collect();
    for entry in &entries {
        require_version(name, entry["version"].as_u64().unwrap_or(1), 1)?;
    }
    Ok(entries)
}
