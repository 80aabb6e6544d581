// Style: fills in an object, key by key.

use mcp_lab::prelude::*;

pub fn to_our_shape(tool: &Value) -> Value {
    let mut ours = json!({"description": ""});
    for (from, to) in [
        ("name", "name"),
        ("description", "description"),
        ("inputSchema", "input_schema"),
    ] {
        if !tool[from].is_null() {
            ours[to] = tool[from].clone();
        }
    }
    ours
}
