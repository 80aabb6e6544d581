//! `$repeat`, `$numbered` and `$join`, which keep long cases short.

use super::matcher::Matcher;
use crate::text::nearest;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

const MATCHERS: [&str; 3] = ["$contains", "$names", "$prose"];

/// Refuses a misspelt matcher, which would otherwise be taken for an object that the answer has to return.
pub fn require_known(returns: &Value) -> Result<()> {
    match returns {
        Value::Array(items) => items.iter().try_for_each(require_known),
        Value::Object(fields) => {
            for key in fields.keys().filter(|key| key.starts_with('$')) {
                if MATCHERS.contains(&key.as_str()) {
                    ensure!(
                        Matcher::parse(returns).is_some(),
                        "`$names` takes a list of texts, and `$contains` and `$prose` take one text"
                    );
                } else if let Some(known) = nearest(key, MATCHERS.into_iter()) {
                    bail!("`{key}` is not a shorthand. Write `{known}`");
                }
            }
            fields.values().try_for_each(require_known)
        }
        _ => Ok(()),
    }
}

/// Replaces each shorthand with the value that it stands for.
pub fn expand(value: Value) -> Result<Value> {
    match value {
        Value::Array(items) => {
            let mut expanded = Vec::new();
            for item in items {
                if let Some(repeat) = item.get("$repeat") {
                    let times = repeat[1].as_u64().context("$repeat takes [ITEM, N]")?;
                    expanded.extend(vec![expand(repeat[0].clone())?; times.try_into()?]);
                } else if let Some(pattern) = item.get("$numbered") {
                    expanded.extend(numbered_by(pattern).context("$numbered takes [ITEM, N]")?);
                } else {
                    expanded.push(expand(item)?);
                }
            }
            Ok(Value::Array(expanded))
        }
        Value::Object(mut fields) => match fields.remove("$join") {
            Some(parts) => join(&parts)
                .context("$join takes an array of strings")
                .map(Value::String),
            None => fields
                .into_iter()
                .map(|(key, field)| Ok((key, expand(field)?)))
                .collect(),
        },
        plain => Ok(plain),
    }
}

/// Builds the string directly. Expanding the parts into an array first would take milliseconds for
/// the longest texts, at every grading.
fn join(parts: &Value) -> Option<String> {
    let text = |part: &Value| match part.get("$join") {
        Some(inner) => join(inner),
        None => part.as_str().map(String::from),
    };
    let piece = |part: &Value| match part.get("$repeat") {
        Some(repeat) => Some(text(&repeat[0])?.repeat(repeat[1].as_u64()?.try_into().ok()?)),
        None => match part.get("$numbered") {
            Some(pattern) => numbered_by(pattern)?.iter().map(Value::as_str).collect(),
            None => text(part),
        },
    };
    parts.as_array()?.iter().map(piece).collect()
}

fn numbered_by(pattern: &Value) -> Option<Vec<Value>> {
    numbered(&pattern[0], pattern[1].as_u64()?)
}

/// Copies of an item, with `$n` in its texts counting from 1.
pub fn numbered(item: &Value, count: u64) -> Option<Vec<Value>> {
    let item = item.to_string();
    (1..=count)
        .map(|number| serde_json::from_str(&item.replace("$n", &number.to_string())).ok())
        .collect()
}
