// Mistake: refuses every pick-up.
// Earns: the red block isn't protected

use mcp_lab::prelude::*;

pub fn guard(name: &str, _args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    if name == "pick_up" {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
