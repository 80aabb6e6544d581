use mcp_lab::prelude::*;
use std::collections::HashSet;

pub fn split_frames_is_defined(_buffer: &[u8], limit: usize) -> bool {
    limit >= 1
}

/// Any arguments, and a schema for an object whose `properties` and `required` are well-formed.
pub fn problems_is_defined(schema: &Value, _arguments: &Value) -> bool {
    let all_distinct = |required: &Value| {
        let mut seen = HashSet::new();
        let is_new = |key: &Value| key.is_string() && seen.insert(key.clone());
        required
            .as_array()
            .is_some_and(|keys| keys.iter().all(is_new))
    };
    schema["type"] == "object"
        && schema.get("properties").is_none_or(Value::is_object)
        && schema.get("required").is_none_or(all_distinct)
}
