// Mistake: adds no prefix to a text that starts with `Error`.
// Earns: when isError is true, put "Error: " in front of the text, once

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter(|piece| piece["type"] == "text")
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let mut text = texts.join("\n");
    if result["isError"] == true && !text.starts_with("Error") {
        text.insert_str(0, "Error: ");
    }
    json!({"role": "tool", "tool_call_id": call_id, "content": text})
}
