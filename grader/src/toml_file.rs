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

/// A word processor curls quotes, and they look much like the straight ones that TOML wants.
fn explain_curly_quotes(error: toml::de::Error, text: &str) -> anyhow::Error {
    let before = error.span().and_then(|span| text.get(..span.start));
    let line = before.and_then(|before| text.lines().nth(before.matches('\n').count()));
    if line.is_some_and(|line| line.contains(['“', '”', '„', '‘', '’'])) {
        anyhow!("{error}That line has curly quotes. Type straight ones (\") around a value")
    } else {
        error.into()
    }
}
