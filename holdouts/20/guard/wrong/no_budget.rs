// Mistake: never counts the calls.
// Earns: after MAX_CALLS (40) calls, refuse everything

use mcp_lab::prelude::*;

pub fn guard(name: &str, args: &Value, _calls: &[Call]) -> Result<(), String> {
    let object = args["object"].as_str().unwrap_or("");
    if name == "pick_up" && PROTECTED.contains(&object) {
        return Err("the green block is protected: never pick it up".into());
    }
    Ok(())
}
