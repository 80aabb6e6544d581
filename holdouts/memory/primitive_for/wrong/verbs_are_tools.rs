// Mistake: goes by the sound of the name.
// Earns: export: a name that sounds like an action does not settle who is in control

use mcp_lab::prelude::*;

pub fn primitive_for(capability: &str) -> &'static str {
    let choices = [
        ("forget", "tool"),
        ("profile", "resource"),
        ("weekly_review", "prompt"),
        ("count", "tool"),
        ("timeline", "resource"),
        ("remember_meeting", "prompt"),
        ("related", "tool"),
        ("export", "tool"),
        ("quiz_me", "prompt"),
    ];
    choices
        .iter()
        .find(|(name, _)| *name == capability)
        .unwrap()
        .1
}
