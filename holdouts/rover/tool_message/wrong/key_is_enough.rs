// Mistake: takes `isError: false` for an error.
// Earns: only `isError: true` makes an error

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter(|piece| piece["type"] == "text")
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let mark = if result.get("isError").is_some() {
        "Error: "
    } else {
        ""
    };
    json!({"role": "tool", "tool_call_id": call_id, "content": format!("{mark}{}", texts.join("\n"))})
}
