// Mistake: stops at 50 entries.
// Earns: list every entry under its own id, in the order given

use mcp_lab::prelude::*;

pub fn list_entries(entries: &[Value]) -> Value {
    let resource = |entry: &Value| {
        json!({
            "uri": uri_of(entry),
            "name": entry["id"],
            "description": field(entry, "text").chars().take(60).collect::<String>(),
            "mimeType": "text/plain",
        })
    };
    json!({"resources": entries.iter().take(50).map(resource).collect::<Vec<_>>()})
}

fn field<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap_or("")
}

fn uri_of(entry: &Value) -> String {
    format!("memory://entries/{}", field(entry, "id"))
}
