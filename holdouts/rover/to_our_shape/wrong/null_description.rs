// Mistake: lets a missing description become null.
// Earns: a missing or null description becomes ""

use mcp_lab::prelude::*;

pub fn to_our_shape(tool: &Value) -> Value {
    let description = &tool["description"];
    json!({"name": tool["name"], "description": description, "input_schema": tool["inputSchema"]})
}
