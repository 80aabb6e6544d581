// Mistake: leaves out every key that starts with `_`.
// Earns: every other key counts too, whether it was added, changed or removed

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
    tool.as_object_mut()
        .unwrap()
        .retain(|key, _| !key.starts_with('_'));
    tool
}
