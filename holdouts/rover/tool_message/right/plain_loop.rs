// Style: a plain loop that builds one string.

use mcp_lab::prelude::*;

pub fn tool_message(call_id: &str, result: &Value) -> Value {
    let mut content = String::new();
    if result["isError"].as_bool().unwrap_or(false) {
        content += "Error: ";
    }
    let mut separator = "";
    for piece in result["content"].as_array().unwrap() {
        if piece["type"] == "text" {
            content += separator;
            content += piece["text"].as_str().unwrap();
            separator = "\n";
        }
    }
    json!({"content": content, "role": "tool", "tool_call_id": call_id})
}
