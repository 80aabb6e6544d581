//! The reference answer to the stretch task.

use mcp_lab::prelude::*;
use memory_server::OwnTool;
use memory_server::store::Store;

pub fn tool() -> OwnTool {
    let listing = json!({
        "name": "memory_forget",
        "description": "Delete one memory for good. Search first, to find its id.",
        "inputSchema": {
            "type": "object",
            "properties": {"id": {"type": "string", "description": "A memory's id, such as m3."}},
            "required": ["id"],
            "additionalProperties": false,
        },
        "annotations": {"readOnlyHint": false, "destructiveHint": true},
    });
    OwnTool {
        listing,
        call: forget,
    }
}

fn forget(arguments: &Value, store: &Store) -> Result<String, String> {
    if arguments
        .as_object()
        .is_some_and(|all| all.keys().any(|key| key != "id"))
    {
        return Err("`id` is the only argument".into());
    }
    let id = arguments["id"].as_str().ok_or("`id` must be a string")?;
    let number = id
        .strip_prefix('m')
        .and_then(|digits| digits.parse::<i64>().ok());
    // `parse` also takes `+3` and `03`.
    let number = number.filter(|number| id == format!("m{number}"));
    let number = number.ok_or("an id is m and a number, such as m3")?;
    match store.execute("DELETE FROM entries WHERE number = ?", &[json!(number)])? {
        0 => Err(format!("there is no memory {id}")),
        _ => Ok(format!("Forgot {id}.")),
    }
}
