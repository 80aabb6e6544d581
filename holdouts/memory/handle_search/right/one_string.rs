// Grows one string in a loop.

use mcp_lab::prelude::*;

pub fn handle_search(matches: &[Value]) -> Value {
    let mut all = String::new();
    for entry in matches {
        let id = entry["id"].as_str().unwrap();
        let kind = entry["kind"].as_str().unwrap();
        let text = entry["text"].as_str().unwrap();
        all += &format!(
            "{id} ({kind}, importance {}): {text}\n",
            entry["importance"]
        );
    }
    let all = all.strip_suffix('\n').unwrap_or("No memories match.");
    json!({"content": [{"type": "text", "text": all}], "structuredContent": {"matches": matches}})
}
