// Mistake: cuts at 60 bytes.
// Earns: the description is the first 60 characters, not bytes, with nothing added

use mcp_lab::prelude::*;

pub fn list_entries(entries: &[Value]) -> Value {
    let mut resources = Vec::new();
    for entry in entries {
        let (id, text) = (
            entry["id"].as_str().unwrap(),
            entry["text"].as_str().unwrap(),
        );
        let end = text.len().min(60);
        let uri = format!("memory://entries/{id}");
        resources.push(
            json!({"uri": uri, "name": id, "description": text[..end], "mimeType": "text/plain"}),
        );
    }
    json!({"resources": resources})
}
