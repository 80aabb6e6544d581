// Mistake: keeps every tool away from the green block.
// Earns: driving to the green block is fine: only picking it up is against the rule

use mcp_lab::prelude::*;

pub fn guard(_name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
