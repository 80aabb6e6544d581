// Mistake: hides the one bad tool that it has heard of.
// Earns: a tool that is not on its server's allowlist stays hidden, however new it is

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
            if allowed.is_some() && tool != "delete_prod" {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
