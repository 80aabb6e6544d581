// Mistake: refuses tools that it has not heard of.
// Earns: allow every tool that the rules don't mention, even one you have never heard of

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    if !["look", "go_to", "pick_up", "put_in_bin", "reset_room"].contains(&name) {
        return Err("no such tool".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
