// Mistake: reads the name with `to_string`, which keeps its JSON quotes.
// Earns: refuse pick_up when its object is the green block

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].to_string();
    if name == "pick_up" && PROTECTED.contains(&object.as_str()) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
