// Mistake: takes an absent list for no limit.
// Earns: a server with no entry, or with no `tools` list, shows nothing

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
            if allowed.is_none_or(|names| names.contains(&json!(tool))) {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
