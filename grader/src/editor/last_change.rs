//! Remembers when a notebook's answers last changed, which the time of its last save can't tell.

use crate::Kit;
use crate::kit::write_atomically;
use crate::text::checksum;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::time::SystemTime;

#[derive(Serialize, Deserialize)]
struct Seen {
    version: u64,
    answers: BTreeSet<String>,
    changed: SystemTime,
}

/// The time of the first save that had these answers, or `first_guess` for a notebook that has
/// not been looked at before.
pub fn of(
    kit: &Kit,
    path: &str,
    answers: &BTreeSet<String>,
    saved: SystemTime,
    first_guess: SystemTime,
) -> SystemTime {
    // The record is only a cache, so the guess serves wherever it can't be read or written.
    let Ok(folder) = kit.build_folder("last-change") else {
        return first_guess;
    };
    let notebook = kit.work_folder.join(path);
    let record = folder.join(checksum(notebook.as_os_str().as_encoded_bytes()));
    let bytes = std::fs::read(&record).unwrap_or_default();
    let changed = match serde_json::from_slice::<Seen>(&bytes) {
        Ok(seen) if seen.answers == *answers => return seen.changed.min(saved),
        Ok(_) => saved,
        Err(_) => first_guess,
    };
    let seen = Seen {
        version: 1,
        answers: answers.clone(),
        changed,
    };
    if let Ok(bytes) = serde_json::to_vec(&seen) {
        let _ = write_atomically(&record, &bytes);
    }
    changed
}
