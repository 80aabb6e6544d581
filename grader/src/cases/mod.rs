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

use crate::text::{json_list, require_version};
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

/// Kept as JSON text, each on one line. As `Value`s, a lesson's thousands would take tens of megabytes.
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(deserialize_with = "list_in_full")]
    args: String,
    #[serde(deserialize_with = "in_full")]
    returns: String,
}

impl Case {
    pub fn new(args: &[Value], returns: &Value) -> Case {
        Case {
            args: json_list(args),
            returns: returns.to_string(),
        }
    }

    pub fn args_as_json(&self) -> &str {
        &self.args
    }

    pub fn args(&self) -> Vec<Value> {
        serde_json::from_str(&self.args).expect("it was written from a list")
    }

    pub fn returns(&self) -> Value {
        self.returns.parse().expect("it was written from a value")
    }
}

fn in_full<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let text = String::deserialize(field)?;
    let read = || anyhow::Ok(shorthand::expand(text.parse()?)?.to_string());
    read().map_err(serde::de::Error::custom)
}

fn list_in_full<'de, D: Deserializer<'de>>(field: D) -> Result<String, D::Error> {
    let list = Some(in_full(field)?).filter(|text| text.starts_with('['));
    list.ok_or_else(|| serde::de::Error::custom("`args` is a list, with an item for each argument"))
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

#[cfg(test)]
mod tests {
    use super::Case;

    #[test]
    fn a_case_is_sent_on_one_line_and_its_arguments_are_a_list() {
        let read = |args: &str| toml::from_str::<Case>(&format!("args = {args:?}\nreturns = '1'"));
        let case = read("[\n  [{\"$repeat\": [7, 2]}],\n  \"a\\nb\"\n]").unwrap();
        assert_eq!(case.args_as_json(), r#"[[7,7],"a\nb"]"#);
        let refusal = read("\"alone\"").err().unwrap().to_string();
        assert!(refusal.contains("`args` is a list"), "{refusal}");
    }
}
