// Mistake: sends the entry as JSON, not its text.
// Earns: contents is a list of one object, with the entry's uri, mimeType and text

use mcp_lab::prelude::*;

pub fn read_entry(entry: &Value) -> Value {
    let mut item = json!({"mimeType": "text/plain"});
    item["uri"] = json!("memory://entries/".to_string() + entry["id"].as_str().unwrap());
    item["text"] = json!(entry.to_string());
    json!({"contents": [item]})
}
