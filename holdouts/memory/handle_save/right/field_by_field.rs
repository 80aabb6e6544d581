// Builds the entry afresh.

use mcp_lab::prelude::*;

pub fn handle_save(arguments: &Value, number: u64) -> (Value, Value) {
    let entry = json!({
        "id": format!("m{number}"),
        "text": arguments["text"].as_str().unwrap(),
        "kind": arguments["kind"],
        "importance": arguments["importance"],
    });
    let block = json!({"text": format!("Saved m{number}."), "type": "text"});
    (entry, json!({"content": [block]}))
}
