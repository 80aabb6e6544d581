//! Reads the TOML files that people write by hand.

use crate::text::{decode, require_version};
use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use std::path::Path;

/// Reads a file of version 1. The version is checked first, so that a newer file isn't blamed
/// for its keys.
pub fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let text = decode(&std::fs::read(path)?)?;
    let table: toml::Table = text
        .parse()
        .map_err(|error| explain_curly_quotes(error, &text))?;
    let version = table.get("version").and_then(toml::Value::as_integer);
    let version = version.context("its first line must be `version = 1`")?;
    require_version("it", version.unsigned_abs(), 1)?;
    Ok(toml::from_str(&text)?)
}

/// The number and the text of the line that could not be parsed.
pub(crate) fn line_at_fault<'a>(error: &toml::de::Error, text: &'a str) -> (usize, &'a str) {
    let before = error.span().and_then(|span| text.get(..span.start));
    let index = before.unwrap_or_default().matches('\n').count();
    (index + 1, text.lines().nth(index).unwrap_or_default())
}

/// A word processor curls quotes, and they look much like the straight ones that TOML wants.
pub(crate) const CURLY_QUOTES: [char; 5] = ['“', '”', '„', '‘', '’'];

fn explain_curly_quotes(error: toml::de::Error, text: &str) -> anyhow::Error {
    if line_at_fault(&error, text).1.contains(CURLY_QUOTES) {
        anyhow!("{error}That line has curly quotes. Type straight ones (\") around a value")
    } else {
        error.into()
    }
}
