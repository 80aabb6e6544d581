// Mistake: takes a prompt that leads to a save for a tool.
// Earns: remember_meeting: a save may follow, but what does this capability itself hand back, and at whose wish?

use mcp_lab::prelude::*;

pub fn primitive_for(capability: &str) -> &'static str {
    let choices = [
        ("forget", "tool"),
        ("profile", "resource"),
        ("weekly_review", "prompt"),
        ("count", "tool"),
        ("timeline", "resource"),
        ("remember_meeting", "tool"),
        ("related", "tool"),
        ("export", "resource"),
        ("quiz_me", "prompt"),
    ];
    choices
        .iter()
        .find(|(name, _)| *name == capability)
        .unwrap()
        .1
}
