// Mistake: sorts the names.
// Earns: keep the order of the listings, and of the tools in each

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
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible.sort();
    visible
}
