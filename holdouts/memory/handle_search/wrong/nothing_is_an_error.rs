// Mistake: marks an empty search as an error.
// Earns: finding nothing is an ordinary result: No memories match., an empty list of matches, and no isError

use mcp_lab::prelude::*;

pub fn handle_search(matches: &[Value]) -> Value {
    let mut all = String::new();
    for entry in matches {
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
    if matches.is_empty() {
        return json!({"content": [{"type": "text", "text": "No memories match."}], "isError": true});
    }
    let all = all.strip_suffix('\n').unwrap_or("No memories match.");
    json!({"content": [{"type": "text", "text": all}], "structuredContent": {"matches": matches}})
}
