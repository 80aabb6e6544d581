// Mistake: looks at the object before it counts.
// Earns: count the calls first: once they have run out, even picking up the green block gets "too many calls"

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    Ok(())
}
