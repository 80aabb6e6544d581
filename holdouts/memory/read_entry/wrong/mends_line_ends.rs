// Mistake: turns CRLF into LF.
// Earns: the text comes back whole, exactly as it was saved

use mcp_lab::prelude::*;

pub fn read_entry(entry: &Value) -> Value {
    json!({"contents": [{"uri": uri_of(entry), "mimeType": "text/plain", "text": field(entry, "text").replace("\r\n", "\n")}]})
}

fn field<'a>(entry: &'a Value, key: &str) -> &'a str {
    entry[key].as_str().unwrap_or("")
}

fn uri_of(entry: &Value) -> String {
    format!("memory://entries/{}", field(entry, "id"))
}
