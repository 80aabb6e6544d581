// Mistake: formats the JSON value, quotation marks and all.
// Earns: a match is written as m0 (semantic, importance 5): TEXT, with no quotation marks, and goes into structuredContent too

use mcp_lab::prelude::*;

pub fn handle_search(matches: &[Value]) -> Value {
    let mut all = String::new();
    for entry in matches {
        let (id, kind) = (
            entry["id"].as_str().unwrap(),
            entry["kind"].as_str().unwrap(),
        );
        let text = &entry["text"];
        all += &format!(
            "{id} ({kind}, importance {}): {text}\n",
            entry["importance"]
        );
    }
    let all = all.strip_suffix('\n').unwrap_or("No memories match.");
    json!({"content": [{"type": "text", "text": all}], "structuredContent": {"matches": matches}})
}
