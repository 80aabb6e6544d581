//! Rewrites a tool's schema so that a model's API will accept it.
//!
//! MCP allows any JSON Schema, but OpenAI's API refuses the whole menu if one schema breaks its
//! stricter rules. The rewritten schema may allow more than the original. That is safe, because the
//! host checks each call against the server's original schema.

use serde_json::{Map, Value, json};

const COMBINATORS: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn for_model(schema: &Value) -> Value {
    let mut top = schema.as_object().cloned().unwrap_or_default();
    // The API allows no `allOf`, `anyOf` or `oneOf` at the top level, so we collect the properties
    // from all their branches into one object.
    let mut properties = Map::new();
    gather_properties(schema, schema, &mut properties, MAX_DEPTH);
    top.retain(|key, _| {
        !COMBINATORS.contains(&key.as_str())
            && !["enum", "const", "not", "$ref"].contains(&key.as_str())
    });
    top.insert("type".into(), json!("object"));
    top.insert("properties".into(), properties.into());
    let mut top = top.into();
    add_required_keywords(&mut top);
    top
}

/// How many levels of branches and `$ref`s to follow. Without a limit, a `$ref` that leads back to
/// itself would be followed for ever.
const MAX_DEPTH: usize = 4;

fn gather_properties(root: &Value, schema: &Value, all: &mut Map<String, Value>, depth: usize) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match all.get_mut(name) {
            None => {
                all.insert(name.clone(), property.clone());
            }
            Some(known) if known == property || root["properties"].get(name).is_some() => {}
            Some(known) => *known = json!({"anyOf": [known.take(), property]}),
        }
    }
    let target = schema["$ref"]
        .as_str()
        .and_then(|path| root.pointer(path.strip_prefix('#')?));
    let branches = COMBINATORS
        .iter()
        .filter_map(|key| schema[key].as_array())
        .flatten();
    if depth > 0 {
        for inner in branches.chain(target) {
            gather_properties(root, inner, all, depth - 1);
        }
    }
}

/// Gives every object a `properties` and every array an `items`, at any depth. JSON Schema makes
/// these optional, but the API requires them.
fn add_required_keywords(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else {
        return;
    };
    keywords.retain(|key, value| !value.is_null() || key == "default" || key == "const");
    let types = keywords.get("type").cloned().unwrap_or_default();
    let is = |kind: &str| {
        types == kind
            || types
                .as_array()
                .is_some_and(|all| all.contains(&json!(kind)))
    };
    if is("object") && !keywords.contains_key("properties") {
        keywords.insert("properties".into(), json!({}));
        // Without this, llama.cpp would allow the model to write only `{}` for this object.
        keywords
            .entry("additionalProperties")
            .or_insert(json!(true));
    }
    if is("array") {
        keywords.entry("items").or_insert(json!({}));
    }
    for (key, value) in keywords {
        match (key.as_str(), value) {
            (
                "properties" | "patternProperties" | "$defs" | "definitions",
                Value::Object(named),
            ) => {
                named.values_mut().for_each(add_required_keywords);
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(list)) => {
                list.iter_mut().for_each(add_required_keywords);
            }
            ("items" | "additionalProperties", inner) => add_required_keywords(inner),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_openai_demands_is_added_and_nothing_else_changes() {
        let object = |properties| json!({"type": "object", "properties": properties});
        let text = json!({"type": "string"});
        let data = json!({"default": {"type": "array"}, "const": null});
        for (listed, offered) in [
            (json!({}), object(json!({}))),
            (
                json!({"type": "object", "properties": null, "required": null}),
                object(json!({})),
            ),
            (
                object(json!({"type": data, "not": text})),
                object(json!({"type": data, "not": text})),
            ),
            (
                object(json!({"a": {"anyOf": [{"type": ["array", "null"]}, {"type": "object"}]}})),
                object(json!({"a": {"anyOf": [
                    {"type": ["array", "null"], "items": {}},
                    {"type": "object", "properties": {}, "additionalProperties": true},
                ]}})),
            ),
            (
                json!({"oneOf": [object(json!({"a": text, "b": {"const": 1}})), object(json!({"b": {"const": 2}}))]}),
                object(json!({"a": text, "b": {"anyOf": [{"const": 1}, {"const": 2}]}})),
            ),
            (
                json!({"$ref": "#", "properties": {"a": text}}),
                object(json!({"a": text})),
            ),
        ] {
            assert_eq!(for_model(&listed), offered);
        }
    }
}
