//! What a list of tools says about each one.

use super::lists::{Listing, identities};
use crate::link::Step;
use crate::session::Session;
use crate::shape;
use serde_json::{Value, json};
use std::collections::HashSet;

pub const RULES: [&str; 8] = [
    "input-schema",
    "schema-valid",
    "output-schema",
    "tool-annotations",
    "tool-names",
    "tool-names-unique",
    "tool-order",
    "header-parameters",
];
const TYPES: [&str; 7] = [
    "null", "boolean", "object", "array", "number", "string", "integer",
];

pub fn judge_page(session: &mut Session, tools: &[Value]) {
    let (is_modern, record) = (session.is_modern(), session.record());
    record.skip(&RULES, "no tool has one");
    for tool in tools {
        let Some(name) = tool["name"].as_str() else {
            continue;
        };
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
        record.require(
            "tool-names",
            (1..=128).contains(&name.len()) && name.chars().all(is_plain),
            &format!("one is called {name:?}"),
        );
        let output = if is_modern {
            shape::ANY_SCHEMA
        } else {
            shape::OBJECT_SCHEMA
        };
        for (key, rule, shape) in [
            ("inputSchema", "input-schema", shape::OBJECT_SCHEMA),
            ("outputSchema", "output-schema", output),
            ("annotations", "tool-annotations", shape::HINTS),
        ] {
            let path = format!("{name}'s {key}");
            let Some(value) = tool.get(key) else {
                if key == "inputSchema" {
                    record.broke(rule, &format!("{name} has none"));
                }
                continue;
            };
            let fault = shape.fault(value, &path, record.revision);
            let is_oldest_dialect = value["$schema"]
                .as_str()
                .is_some_and(|dialect| dialect.contains("draft-03"));
            if fault.is_none() && key != "annotations" && !is_oldest_dialect {
                record.judge("schema-valid", schema_fault(value, &path));
            }
            record.judge(rule, fault);
        }
        let mut names = HashSet::new();
        for (header, parameter, _) in header_parameters(&tool["inputSchema"], "") {
            let is_token = |c: char| c.is_ascii_alphanumeric() || "!#$%&'*+-.^_`|~".contains(c);
            let is_name = header.as_str().is_some_and(|text| {
                !text.is_empty() && text.chars().all(is_token) && names.insert(text.to_lowercase())
            });
            let is_simple = !["number", "array", "object"]
                .iter()
                .any(|kind| parameter["type"] == *kind);
            record.require(
                "header-parameters",
                is_name && is_simple,
                &format!("{name} has {parameter}"),
            );
        }
    }
}

/// Each `x-mcp-header`, with its parameter's schema and a pointer to its argument.
pub fn header_parameters<'a>(
    schema: &'a Value,
    pointer: &str,
) -> Vec<(&'a Value, &'a Value, String)> {
    let mut found = Vec::new();
    for (key, parameter) in schema["properties"].as_object().into_iter().flatten() {
        let pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        found.extend(header_parameters(parameter, &pointer));
        found.extend(
            parameter
                .get("x-mcp-header")
                .map(|header| (header, parameter, pointer)),
        );
    }
    found
}

/// The slips that are common, and that every dialect since the fourth draft forbids.
fn schema_fault(schema: &Value, path: &str) -> Option<String> {
    let is_type = |kind: &Value| TYPES.iter().any(|name| kind == name);
    let all = |list: &Value, is_right: &dyn Fn(&Value) -> bool| {
        list.as_array()
            .is_some_and(|list| list.iter().all(is_right))
    };
    let Some(keywords) = schema.as_object() else {
        return (!schema.is_boolean()).then(|| format!("{path} must be a schema, and is {schema}"));
    };
    keywords.iter().find_map(|(keyword, value)| {
        let path = format!("{path}.{keyword}");
        let is_right = match (keyword.as_str(), value) {
            ("properties" | "$defs", Value::Object(parts)) => {
                return parts
                    .iter()
                    .find_map(|(name, part)| schema_fault(part, &format!("{path}.{name}")));
            }
            ("anyOf" | "oneOf" | "allOf" | "items", Value::Array(parts)) => {
                return parts.iter().find_map(|part| schema_fault(part, &path));
            }
            ("items" | "additionalProperties", _) => return schema_fault(value, &path),
            ("type", _) => is_type(value) || all(value, &is_type),
            ("required", _) => all(value, &Value::is_string),
            ("enum", _) => value.is_array(),
            (keyword, _) => keyword != "properties",
        };
        (!is_right).then(|| format!("{path} can't be {value}"))
    })
}

pub fn judge_list(session: &mut Session, listing: &Listing) -> Step {
    if listing.items.len() < 2 || !listing.is_whole {
        session.record().skip(
            &["tool-names-unique", "tool-order"],
            "it has fewer than two tools",
        );
        return Ok(());
    }
    let first = session.ask("answered", "tools/list", json!({}))?;
    let mut names = HashSet::new();
    let twin = listing
        .items
        .iter()
        .filter_map(|tool| tool["name"].as_str())
        .find(|name| !names.insert(*name));
    session.record().judge(
        "tool-names-unique",
        twin.map(|name| format!("two are called {name}")),
    );

    let now = identities(&first["result"], "tools");
    let before = identities(
        &json!({"tools": listing.items[..now.len().min(listing.items.len())]}),
        "tools",
    );
    // A list may change between two requests. Only the same tools in another order count.
    if now.iter().all(|tool| before.contains(tool)) {
        session.record().require(
            "tool-order",
            now == before,
            "an earlier list had the same tools in another order",
        );
    }
    Ok(())
}
