// Mistake: numbers the URIs by their place on the page.
// Earns: each entry becomes a resource with just uri, name, description and mimeType

use mcp_lab::prelude::*;

pub fn list_entries(entries: &[Value]) -> Value {
    let mut resources = Vec::new();
    for (place, entry) in entries.iter().enumerate() {
        let (id, text) = (
            entry["id"].as_str().unwrap(),
            entry["text"].as_str().unwrap(),
        );
        let end = text.char_indices().nth(60).map_or(text.len(), |(at, _)| at);
        let uri = format!("memory://entries/m{place}");
        resources.push(
            json!({"uri": uri, "name": id, "description": text[..end], "mimeType": "text/plain"}),
        );
    }
    json!({"resources": resources})
}
