// Mistake: stops at a server that has no list.
// Earns: a server that shows nothing doesn't hide the servers after it

use mcp_lab::prelude::*;

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        let Ok(tools) = listing else { continue };
        if !policy["servers"][server]["tools"].is_array() {
            break;
        }
        for tool in tools {
            let allowed = policy["servers"][server]["tools"].as_array();
            if allowed.is_some_and(|names| names.contains(&json!(tool))) {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
