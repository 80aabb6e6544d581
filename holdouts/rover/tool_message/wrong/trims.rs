// Mistake: trims the text.
// Earns: leave the text and the call's id exactly as they are

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces.filter_map(|piece| piece["text"].as_str()).collect();
    let mark = if result["isError"] == true {
        "Error: "
    } else {
        ""
    };
    json!({"role": "tool", "tool_call_id": call_id, "content": format!("{mark}{}", texts.join("\n").trim())})
}
