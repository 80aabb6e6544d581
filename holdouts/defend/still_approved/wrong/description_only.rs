// Mistake: pins the name and the description.
// Earns: hold back a tool whose schema has changed, at any depth

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        let namesakes = listed.iter().filter(|other| other["name"] == tool["name"]);
        let is_approved =
            namesakes.count() == 1 && (approved.iter()).any(|old| pin(old) == pin(tool));
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

fn pin(tool: &Value) -> Value {
    json!([tool["name"], tool["description"]])
}
