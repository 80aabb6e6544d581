// Finds where the 61st character starts, and slices there.

use mcp_lab::prelude::*;

pub fn list_entries(entries: &[Value]) -> Value {
    let mut resources = Vec::new();
    for entry in entries {
        let id = entry["id"].as_str().unwrap();
        let text = entry["text"].as_str().unwrap();
        let end = text.char_indices().nth(60).map_or(text.len(), |(at, _)| at);
        let uri = format!("memory://entries/{id}");
        resources.push(
            json!({"uri": uri, "name": id, "description": text[..end], "mimeType": "text/plain"}),
        );
    }
    json!({"resources": resources})
}
