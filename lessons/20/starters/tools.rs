//! What the server tells apps about itself. These are only words: nothing here can stop a call.

use mcp_lab::prelude::*;
use robo_helper::{Resource, Tool};

/// A request to the model. The guard is what makes it a rule.
pub const INSTRUCTIONS: &str = "You drive a robot that tidies blocks into a bin. \
    Look first. Please leave the green block where it is.";

/// The answer to `tools/list`.
pub fn tools() -> Vec<Tool> {
    let nothing = json!({"type": "object", "properties": {}});
    let an_object = json!({
        "type": "object",
        "properties": {"object": {"type": "string", "description": "A block's name, from look."}},
        "required": ["object"],
    });
    vec![
        Tool {
            name: "look",
            description: "Say where the robot, the blocks and the bin are.",
            input: nothing.clone(),
        },
        Tool {
            name: "go_to",
            description: "Drive to a block.",
            input: an_object.clone(),
        },
        Tool {
            name: "pick_up",
            description: "Pick up a block. Go to it first. The robot can hold only one.",
            input: an_object.clone(),
        },
        Tool {
            name: "put_in_bin",
            description: "Drive to the bin and drop in the block that the robot is holding.",
            input: nothing.clone(),
        },
        Tool {
            name: "reset_room",
            description: "Put everything back as it started. Use it only if the person asks.",
            input: nothing.clone(),
        },
    ]
}

/// The answer to `resources/list`: things that an app can read. The bonus task adds one.
pub fn resources() -> Vec<Resource> {
    vec![]
}
