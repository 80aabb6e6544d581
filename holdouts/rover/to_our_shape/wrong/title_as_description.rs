// Mistake: falls back on the title.
// Earns: a missing or null description becomes ""

use mcp_lab::prelude::*;

pub fn to_our_shape(tool: &Value) -> Value {
    let description = tool["description"]
        .as_str()
        .or(tool["title"].as_str())
        .unwrap_or("");
    json!({"name": tool["name"], "description": description, "input_schema": tool["inputSchema"]})
}
