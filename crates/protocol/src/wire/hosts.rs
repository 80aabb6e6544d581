//! Tools that the specification allows, and that a real host has been reported to drop or refuse.
//! `rules.md` gives the source and the date of each report.

use super::{RuleResult, schema};
use serde_json::Value;

const MAX_NAME_LENGTH: usize = 64;

pub fn input_schema(root: &Value, path: &str) -> Vec<RuleResult> {
    let is_bare_array = |own: &Value| {
        own["type"] == "array" && own.get("items").is_none() && own.get("prefixItems").is_none()
    };
    let parts = schema::parts(root, path);
    let bare_array = parts.iter().find(|part| is_bare_array(part.schema));
    let mut combinators = ["allOf", "anyOf", "oneOf"].into_iter();
    let combinator = combinators.find(|keyword| root.get(keyword).is_some());
    let mut properties = root["properties"].as_object().into_iter().flatten();
    let odd_property = properties.find(|(name, _)| !is_plain(name, MAX_NAME_LENGTH));
    vec![
        RuleResult::of(
            "host-array-items",
            bare_array.map(|part| format!("{} has no `items`", part.path)),
        ),
        RuleResult::of(
            "host-root-combinator",
            combinator.map(|keyword| format!("{path} has `{keyword}` at its root")),
        ),
        RuleResult::of(
            "host-property-names",
            odd_property.map(|(name, _)| format!("{path} has the property {name:?}")),
        ),
    ]
}

pub fn tool_name(name: &str) -> Vec<RuleResult> {
    let describe = || format!("one is called {name:?}");
    vec![
        RuleResult::new("host-name-dots", !name.contains('.'), describe),
        RuleResult::new("host-name-length", name.len() <= MAX_NAME_LENGTH, describe),
    ]
}

/// Whether a name is short enough, and has only ASCII letters, digits, `_`, `-` and `.`.
pub fn is_plain(name: &str, max_length: usize) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    (1..=max_length).contains(&name.len()) && name.chars().all(is_allowed)
}
