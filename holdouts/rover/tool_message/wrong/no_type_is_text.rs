// Mistake: takes a piece with no `type` for text.
// Earns: skip a piece whose type is not "text"

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter(|piece| piece.get("type").is_none_or(|kind| kind == "text"))
        .filter_map(|piece| piece["text"].as_str())
        .collect();
    let mut text = texts.join("\n");
    if result["isError"] == true {
        text.insert_str(0, "Error: ");
    }
    json!({"role": "tool", "tool_call_id": call_id, "content": text})
}
