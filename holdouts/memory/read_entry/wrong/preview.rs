// Mistake: cuts the text as the listing does.
// Earns: the text comes back whole, exactly as it was saved

use mcp_lab::prelude::*;

pub fn read_entry(entry: &Value) -> Value {
    let mut item = json!({"mimeType": "text/plain"});
    item["uri"] = json!("memory://entries/".to_string() + entry["id"].as_str().unwrap());
    item["text"] = json!(
        entry["text"]
            .as_str()
            .unwrap()
            .chars()
            .take(60)
            .collect::<String>()
    );
    json!({"contents": [item]})
}
