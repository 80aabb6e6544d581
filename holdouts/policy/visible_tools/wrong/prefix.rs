// Mistake: matches the start of a name.
// Earns: names must match exactly, and `*` is only a name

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
            if allowed.is_some_and(|names| {
                names
                    .iter()
                    .filter_map(Value::as_str)
                    .any(|name| tool.starts_with(name))
            }) {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
