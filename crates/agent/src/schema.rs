//! A tool's schema, as a model's API will take it.
//!
//! MCP allows any JSON Schema. OpenAI's API refuses the whole menu for one that is outside its own
//! rules. Nothing is lost by loosening one: the host holds each call to the server's original.

use serde_json::{Map, Value, json};

const BRANCHES: [&str; 3] = ["allOf", "anyOf", "oneOf"];

pub fn for_model(schema: &Value) -> Value {
    let mut top = schema.as_object().cloned().unwrap_or_default();
    // The top must be a plain object, so its branches' properties move up to it.
    let mut properties = Map::new();
    gather_properties(schema, schema, &mut properties, MAX_DEPTH);
    top.retain(|key, _| {
        !BRANCHES.contains(&key.as_str())
            && !["enum", "const", "not", "$ref"].contains(&key.as_str())
    });
    top.insert("type".into(), json!("object"));
    top.insert("properties".into(), properties.into());
    let mut top = top.into();
    complete(&mut top);
    top
}

/// A `$ref` can lead in a circle.
const MAX_DEPTH: usize = 4;

fn gather_properties(root: &Value, schema: &Value, all: &mut Map<String, Value>, depth: usize) {
    for (name, property) in schema["properties"].as_object().into_iter().flatten() {
        match all.get_mut(name) {
            None => drop(all.insert(name.clone(), property.clone())),
            Some(known) if known == property || root["properties"].get(name).is_some() => {}
            Some(known) => *known = json!({"anyOf": [known.take(), property]}),
        }
    }
    let target = schema["$ref"]
        .as_str()
        .and_then(|path| root.pointer(path.strip_prefix('#')?));
    let branches = BRANCHES
        .iter()
        .filter_map(|key| schema[key].as_array())
        .flatten();
    for inner in branches.chain(target).filter(|_| depth > 0) {
        gather_properties(root, inner, all, depth - 1);
    }
}

/// Spells out, at every depth, the `properties` and `items` that JSON Schema lets one leave out.
fn complete(schema: &mut Value) {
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
        // Or llama.cpp would let the model write nothing but `{}` there.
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
                named.values_mut().for_each(complete);
            }
            ("allOf" | "anyOf" | "oneOf" | "prefixItems" | "items", Value::Array(list)) => {
                list.iter_mut().for_each(complete);
            }
            ("items" | "additionalProperties", inner) => complete(inner),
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
