// Mistake: counts the present call too, so call 40 is refused.
// Earns: call number 40 is still allowed: only 39 calls came before it

use mcp_lab::prelude::*;

#[allow(clippy::int_plus_one, reason = "the mistake")]
pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() + 1 >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
