// Style: one step a line, with two helper functions.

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
    let description = tool["description"].as_str().unwrap_or("");
    json!({"type": "function", "function": {
        "name": tool["name"],
        "description": description,
        "parameters": tool["inputSchema"],
    }})
}
