// Looks the name up in a table.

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
        ("export", "resource"),
        ("quiz_me", "prompt"),
    ];
    choices
        .iter()
        .find(|(name, _)| *name == capability)
        .unwrap()
        .1
}
