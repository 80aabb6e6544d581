// Style: compares the text of each definition.

use mcp_lab::prelude::*;

use std::collections::HashSet;

fn fingerprint(tool: &Value) -> String {
    let mut fields = tool.as_object().unwrap().clone();
    fields.remove("_meta");
    Value::Object(fields).to_string()
}

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let pins: HashSet<String> = approved.iter().map(fingerprint).collect();
    let names: Vec<&str> = listed
        .iter()
        .map(|tool| tool["name"].as_str().unwrap())
        .collect();
    (listed.iter().zip(&names))
        .filter(|(tool, _)| pins.contains(&fingerprint(tool)))
        .filter(|(_, name)| {
            names.iter().position(|n| n == *name) == names.iter().rposition(|n| n == *name)
        })
        .map(|(_, name)| name.to_string())
        .collect()
}
