// Fills the object in one key at a time.

use mcp_lab::prelude::*;

pub fn read_entry(entry: &Value) -> Value {
    let mut item = json!({"mimeType": "text/plain"});
    item["uri"] = json!("memory://entries/".to_string() + entry["id"].as_str().unwrap());
    item["text"] = entry["text"].clone();
    json!({"contents": [item]})
}
