// Mistake: leaves an empty line for an image.
// Earns: skip a piece whose type is not "text"

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .map(|piece| piece["text"].as_str().unwrap_or(""))
        .collect();
    let mark = if result["isError"] == true {
        "Error: "
    } else {
        ""
    };
    json!({"role": "tool", "tool_call_id": call_id, "content": format!("{mark}{}", texts.join("\n"))})
}
