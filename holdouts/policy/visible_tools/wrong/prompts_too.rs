// Mistake: accepts a name that is listed under `prompts`.
// Earns: only the `tools` list counts, and only if it is a list

use mcp_lab::prelude::*;

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        let Ok(tools) = listing else { continue };
        for tool in tools {
            let lists = ["tools", "prompts"].map(|list| policy["servers"][server][list].as_array());
            if lists
                .iter()
                .flatten()
                .any(|names| names.contains(&json!(tool)))
            {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
