// Mistake: gives up at the first failed listing.
// Earns: a server whose listing failed offers nothing, and the others carry on

use mcp_lab::prelude::*;

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        let Ok(tools) = listing else { break };
        let allowed = policy["servers"][server]["tools"].as_array();
        for tool in tools {
            if allowed.is_some_and(|names| names.contains(&json!(tool))) {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
