// Mistake: lets `look` through before it counts.
// Earns: after MAX_CALLS (40) calls, refuse everything

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if name == "look" {
        return Ok(());
    }
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
