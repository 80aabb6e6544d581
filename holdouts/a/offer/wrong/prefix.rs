// Mistake: lets an allowed name cover every name that starts with it.
// Earns: a name must equal an allowed one exactly: a similar name is another tool

use mcp_lab::prelude::*;

pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    let mut kept: Vec<&Value> = tools.iter().collect();
    kept.retain(|tool| allowed.iter().any(|name| name_of(tool).starts_with(name)));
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
