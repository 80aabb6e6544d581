// Mistake: replaces a missing description, but not a null one.
// Earns: a tool with a null description is still offered, with an empty string for it

use mcp_lab::prelude::*;

pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let mut kept: Vec<&Value> = tools.iter().collect();
    kept.retain(|tool| allowed.contains(&name_of(tool)));
    kept.sort_by_key(|tool| name_of(tool));
    kept.into_iter().map(entry).collect()
}

fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or("")
}

fn entry(tool: &Value) -> Value {
    let description = tool.get("description").cloned().unwrap_or(json!(""));
    json!({"type": "function", "function": {
        "name": tool["name"],
        "description": description,
        "parameters": tool["inputSchema"],
    }})
}
