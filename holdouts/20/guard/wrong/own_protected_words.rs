// Mistake: refuses the green block without the word that marks the rule.
// Earns: when you refuse the green block, your reason must contain the word "protected", in small letters

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    if calls.len() >= MAX_CALLS {
        return Err("too many calls: ask the person to reset the room".into());
    }
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("hands off the green block".into());
    }
    Ok(())
}
