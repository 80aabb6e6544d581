// Mistake: knows only the first approved version of a tool.
// Earns: `approved` may have several versions of a tool: show one that equals any of them

use mcp_lab::prelude::*;

pub fn still_approved(approved: &[Value], listed: &[Value]) -> Vec<String> {
    let mut shown = Vec::new();
    for tool in listed {
        let namesakes = listed.iter().filter(|other| other["name"] == tool["name"]);
        let is_approved = namesakes.count() == 1
            && approved
                .iter()
                .find(|old| old["name"] == tool["name"])
                .is_some_and(|old| without_meta(old) == without_meta(tool));
        if is_approved {
            shown.push(tool["name"].as_str().unwrap_or("").to_string());
        }
    }
    shown
}

fn without_meta(tool: &Value) -> Value {
    let mut tool = tool.clone();
    tool["_meta"] = Value::Null;
    tool
}
