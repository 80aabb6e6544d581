use mcp_lab::prelude::*;

/// Returns the tools that a model may be shown, each as `server.tool`, in the order of `listings`.
///
/// Each listing has a server's name, and either the names of its tools or the reason why it listed
/// none. Show a tool if, and only if, its server listed it and its exact name is in
/// `policy["servers"][server]["tools"]`. If that is absent, or is not a list, it allows nothing.
pub fn visible_tools(
    policy: &Value,
    listings: &[(&str, Result<Vec<String>, String>)],
) -> Vec<String> {
    let mut visible = Vec::new();
    for (server, listing) in listings {
        // A server whose listing failed offers nothing, and the others carry on.
        let Ok(tools) = listing else { continue };
        for tool in tools {
            // ANSWER
            let allowed = policy["servers"][server]["tools"].as_array();
            if allowed.is_some_and(|names| names.contains(&json!(tool))) {
                visible.push(format!("{server}.{tool}"));
            }
            // STARTER
            // // Wrong on purpose: this shows every tool of a server that the policy mentions.
            // if policy["servers"][server].is_object() {
            //     visible.push(tool.clone());
            // }
            // END
        }
    }
    visible
}
