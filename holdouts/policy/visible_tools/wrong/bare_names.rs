// Mistake: leaves the server out of the name.
// Earns: show an allowed tool as server.tool

use mcp_lab::prelude::*;

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        let Ok(tools) = listing else { continue };
        let allowed = policy["servers"][server]["tools"].as_array();
        for tool in tools {
            if allowed.is_some_and(|names| names.contains(&json!(tool))) {
                visible.push(tool.clone());
            }
        }
    }
    visible
}
