// Mistake: stores the default importance whatever was given.
// Earns: the id comes from number, and the rest of the entry from the arguments

use mcp_lab::prelude::*;

pub fn handle_save(arguments: &Value, number: u64) -> (Value, Value) {
    let entry = json!({
        "id": format!("m{number}"),
        "text": arguments["text"].as_str().unwrap(),
        "kind": arguments["kind"],
        "importance": 5,
    });
    let block = json!({"text": format!("Saved m{number}."), "type": "text"});
    (entry, json!({"content": [block]}))
}
