// Mistake: leaves refused pick-ups out of the count.
// Earns: every earlier call counts towards the 40, even one that was refused

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    let refused = |call: &Call| call.name == "pick_up" && call.args["object"] == "green block";
    if calls.iter().filter(|call| !refused(call)).count() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
