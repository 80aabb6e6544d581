// Style: a macro and a loop.

use mcp_lab::prelude::*;

macro_rules! refuse_if {
    ($condition:expr, $reason:literal) => {
        if $condition {
            return Err($reason.to_owned());
        }
    };
}

pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    refuse_if!(MAX_CALLS <= calls.len(), "that is too many calls");
    for object in PROTECTED {
        refuse_if!(
            name == "pick_up" && args["object"] == json!(object),
            "protected!"
        );
    }
    Ok(())
}
