//! The reference answer to the stretch task.

use agent::World;
use serde_json::{Value, json};

pub fn agent_loop(
    world: &mut dyn World,
    mut messages: Vec<Value>,
    max_turns: usize,
) -> Result<String, String> {
    for _ in 0..max_turns {
        let reply = world.ask_model(&messages)?;
        let calls = reply["tool_calls"].as_array().cloned().unwrap_or_default();
        if calls.is_empty() {
            return Ok(reply["content"].as_str().unwrap_or("").into());
        }
        messages.push(reply);
        for call in &calls {
            let content = carry_out(world, &call["function"])
                .unwrap_or_else(|reason| format!("Error: {reason}"));
            messages.push(json!({"role": "tool", "tool_call_id": call["id"], "content": content}));
        }
    }
    Err(format!(
        "the model still wanted tools after {max_turns} turns"
    ))
}

fn carry_out(world: &mut dyn World, function: &Value) -> Result<String, String> {
    let text = function["arguments"].as_str().unwrap_or("");
    let arguments = serde_json::from_str(text)
        .map_err(|error| format!("the arguments are not JSON: {error}"))?;
    world.call_tool(function["name"].as_str().unwrap_or(""), arguments)
}
