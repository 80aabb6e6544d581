// Mistake: keeps only the first piece.
// Earns: join the pieces of text with a newline between each two

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let pieces = result["content"].as_array().into_iter().flatten();
    let texts: Vec<&str> = pieces
        .filter_map(|piece| piece["text"].as_str())
        .take(1)
        .collect();
    let mark = if result["isError"] == true {
        "Error: "
    } else {
        ""
    };
    json!({"role": "tool", "tool_call_id": call_id, "content": format!("{mark}{}", texts.join("\n"))})
}
