//! Checks a file's size and encoding, before it is read as code or as a notebook.

use anyhow::{Context, Result, ensure};

/// Saved outputs make notebooks large; a real one is well under 1 MB.
pub const MAX_FILE_BYTES: u64 = 32 << 20;

/// Text from UTF-8 with or without a byte-order mark, or from the UTF-16 that Windows tools save.
pub fn decode(bytes: &[u8]) -> Result<String> {
    ensure!(
        bytes.len() as u64 <= MAX_FILE_BYTES,
        "it is over 32 MB. Clear the notebook's outputs and save it again"
    );
    ensure!(
        !bytes.starts_with(b"PK\x03\x04"),
        "it is a ZIP archive. Unpack it first"
    );
    let text = learner_file::decode(bytes)
        // A zero byte at the start means UTF-16 with no byte-order mark, which is not supported.
        .filter(|text| !text.chars().take(2).any(|letter| letter == '\0'))
        .context("it is not UTF-8 text. Save the notebook or .rs file as UTF-8")?;
    ensure!(
        !text.trim().is_empty(),
        "it is empty. Save your work and try again"
    );
    Ok(text)
}
