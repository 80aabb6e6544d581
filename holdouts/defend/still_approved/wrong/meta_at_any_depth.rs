// Mistake: leaves out `_meta` inside the schema too.
// Earns: a `_meta` deeper down is part of the schema, which the model reads

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        let namesakes = listed.iter().filter(|other| other["name"] == tool["name"]);
        let is_approved = namesakes.count() == 1
            && (approved.iter()).any(|old| without_meta(old) == without_meta(tool));
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    if let Some(fields) = tool.as_object_mut() {
        fields.remove("_meta");
        fields
            .values_mut()
            .for_each(|inner| *inner = without_meta(inner));
    }
    tool
}
