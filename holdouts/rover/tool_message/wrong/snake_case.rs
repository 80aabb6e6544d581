// Mistake: looks for `is_error`, so every failure reads as a success.
// Earns: when isError is true, put "Error: " in front of the text, once

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter(|piece| piece["type"] == "text")
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let mark = if result["is_error"] == true {
        "Error: "
    } else {
        ""
    };
    json!({"role": "tool", "tool_call_id": call_id, "content": format!("{mark}{}", texts.join("\n"))})
}
