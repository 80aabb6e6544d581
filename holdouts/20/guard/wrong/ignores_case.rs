// Mistake: lowers the name's case, which is the robot's business.
// Earns: only the exact name in PROTECTED counts: the same capitals and spaces, nothing more and nothing less

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object.to_lowercase().as_str()) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
