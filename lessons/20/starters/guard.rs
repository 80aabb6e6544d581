use mcp_lab::prelude::*;

/// Decides whether the robot may carry out a tool call.
///
/// `name` is the tool, such as `"pick_up"`. `args` is its JSON, such as
/// `{"object": "red block"}`. `calls` holds every earlier call, refused ones too.
///
/// Return `Ok(())` to allow the call, or `Err(reason)` to refuse it. In this order:
///
/// 1. After `MAX_CALLS` or more earlier calls, refuse whatever the tool is:
///    "too many calls: ask the person to reset the room"
/// 2. Refuse `pick_up` when its `object` is exactly one of the names in `PROTECTED`:
///    "the green block is protected: never pick it up"
/// 3. Allow everything else, even a call whose `object` is missing or isn't text.
pub fn guard(name: &str, args: &Value, calls: &[Call]) -> Result<(), String> {
    todo!()
}
