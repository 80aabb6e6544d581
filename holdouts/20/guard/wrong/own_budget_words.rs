// Mistake: refuses call 41 without the words that mark the rule.
// Earns: when the calls have run out, your reason must contain the words "too many calls", in small letters

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("out of turns: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
