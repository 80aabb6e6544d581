// Style: one match over everything, with refusals in other words.

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    match (calls.len(), name, args.get("object")) {
        (MAX_CALLS.., _, _) => Err(format!("Sorry, too many calls ({})!", calls.len())),
        (_, "pick_up", Some(Value::String(object))) if PROTECTED.contains(&object.as_str()) => {
            Err(format!("No: {object} is protected 🤖"))
        }
        _ => Ok(()),
    }
}
