// Mistake: finds the server by JSON pointer, which misreads `a/b`.
// Earns: show an allowed tool as server.tool

use mcp_lab::prelude::*;

pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        let Ok(tools) = listing else { continue };
        for tool in tools {
            let allowed = policy
                .pointer(&format!("/servers/{server}/tools"))
                .and_then(Value::as_array);
            if allowed.is_some_and(|names| names.contains(&json!(tool))) {
                visible.push(format!("{server}.{tool}"));
            }
        }
    }
    visible
}
