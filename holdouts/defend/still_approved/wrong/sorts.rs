// Mistake: sorts the names.
// Earns: keep the order of `listed`, which may change, and may have lost a tool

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
    shown.sort();
    shown
}

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool["_meta"] = Value::Null;
    tool
}
