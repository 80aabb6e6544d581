//! Checks, rules and cases, as `docs/case-files.md` describes them.

mod as_rust;
mod example;
mod generated;
mod matcher;
mod near_miss;
mod shorthand;
mod shrink;

pub use example::example;
pub use generated::Recipe;
pub use matcher::mismatch;
pub use shrink::{shrink, size};

use crate::text::require_version;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use std::path::Path;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct CaseFile {
    version: u64,
    #[serde(rename = "check")]
    checks: Vec<Check>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Check {
    pub name: String,
    #[serde(rename = "rule")]
    pub rules: Vec<Rule>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub id: String,
    pub hint: String,
    /// For a holdout's rule: the visible rule that shows it, if that has another id.
    pub shown_by: Option<String>,
    #[serde(default)]
    pub cases: Vec<Case>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(deserialize_with = "json_text", serialize_with = "as_json_text")]
    pub args: Vec<Value>,
    #[serde(deserialize_with = "json_text", serialize_with = "as_json_text")]
    pub returns: Value,
}

fn json_text<'de, D: Deserializer<'de>, T: serde::de::DeserializeOwned>(
    field: D,
) -> Result<T, D::Error> {
    let text = String::deserialize(field)?;
    let read = || {
        anyhow::Ok(serde_json::from_value(shorthand::expand(
            serde_json::from_str(&text)?,
        )?)?)
    };
    read().map_err(serde::de::Error::custom)
}

fn as_json_text<S: serde::Serializer>(value: &impl Serialize, to: S) -> Result<S::Ok, S::Error> {
    to.serialize_str(&serde_json::to_string(value).map_err(serde::ser::Error::custom)?)
}

pub fn read(path: &Path) -> Result<Vec<Check>> {
    let read = || {
        let file: CaseFile = toml::from_str(&std::fs::read_to_string(path)?)?;
        require_version("it", file.version, 1)?;
        ensure!(!file.checks.is_empty(), "it has no check");
        Ok(file.checks)
    };
    read().with_context(|| format!("cannot read the cases in {}", path.display()))
}

/// A check without cases would pass anything.
pub fn require_cases(exercise: &str, checks: &[Check]) -> Result<()> {
    for check in checks {
        ensure!(
            !check.rules.is_empty() && check.rules.iter().all(|rule| !rule.cases.is_empty()),
            "`{exercise}: {}` needs at least one rule, and a case for every rule",
            check.name
        );
    }
    Ok(())
}
