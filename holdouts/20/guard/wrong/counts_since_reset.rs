// Mistake: restarts the count at a `reset_room` among the earlier calls.
// Earns: every earlier call counts towards the budget, whatever it was

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    let recent = calls
        .iter()
        .rev()
        .take_while(|call| call.name != "reset_room");
    if recent.count() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
