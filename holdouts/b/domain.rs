use mcp_lab::prelude::*;
use std::collections::HashSet;

pub fn split_frames_is_defined(_buffer: &[u8], limit: usize) -> bool {
    limit >= 1
}

/// Any arguments, and a well-formed schema in which each property declares some type.
pub fn problems_is_defined(schema: &Value, _arguments: &Value) -> bool {
    let all_typed = |properties: &Value| {
        let properties = properties.as_object();
        properties.is_some_and(|all| all.values().all(|one| !one["type"].is_null()))
    };
    let all_distinct = |required: &Value| {
        let mut seen = HashSet::new();
        let is_new = |key: &Value| key.is_string() && seen.insert(key.clone());
        required
            .as_array()
            .is_some_and(|keys| keys.iter().all(is_new))
    };
    let others = schema.get("additionalProperties");
    schema["type"] == "object"
        && schema.get("properties").is_none_or(all_typed)
        && schema.get("required").is_none_or(all_distinct)
        && others.is_none_or(|others| others.is_boolean() || *others == json!({}))
}
