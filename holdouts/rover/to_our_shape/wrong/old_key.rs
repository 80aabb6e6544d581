// Mistake: keeps MCP's name for the schema.
// Earns: keep `name` and `description`, and move all of `inputSchema` to `input_schema`

use mcp_lab::prelude::*;

pub fn to_our_shape(tool: &Value) -> Value {
    let description = tool["description"].as_str().unwrap_or("");
    json!({"name": tool["name"], "description": description, "inputSchema": tool["inputSchema"]})
}
