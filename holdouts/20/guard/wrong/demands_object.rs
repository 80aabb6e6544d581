// Mistake: refuses any call with no object, `look` included.
// Earns: look is always fine

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().ok_or("which object?")?;
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
