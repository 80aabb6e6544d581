// Mistake: writes out five matches, whatever k was.
// Earns: every match appears, in the order given, however many there are

use mcp_lab::prelude::*;

pub fn handle_search(matches: &[Value]) -> Value {
    let mut all = String::new();
    for entry in matches.iter().take(5) {
        let (id, kind) = (
            entry["id"].as_str().unwrap(),
            entry["kind"].as_str().unwrap(),
        );
        let text = entry["text"].as_str().unwrap();
        all += &format!(
            "{id} ({kind}, importance {}): {text}\n",
            entry["importance"]
        );
    }
    let all = all.strip_suffix('\n').unwrap_or("No memories match.");
    json!({"content": [{"type": "text", "text": all}], "structuredContent": {"matches": matches}})
}
