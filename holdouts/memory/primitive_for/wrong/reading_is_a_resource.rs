// Mistake: takes whatever only reads for a resource.
// Earns: count: whether it changes anything is not the test. Who decides to use it?

use mcp_lab::prelude::*;

pub fn primitive_for(capability: &str) -> &'static str {
    let choices = [
        ("forget", "tool"),
        ("profile", "resource"),
        ("weekly_review", "prompt"),
        ("count", "resource"),
        ("timeline", "resource"),
        ("remember_meeting", "prompt"),
        ("related", "resource"),
        ("export", "resource"),
        ("quiz_me", "prompt"),
    ];
    choices
        .iter()
        .find(|(name, _)| *name == capability)
        .unwrap()
        .1
}
