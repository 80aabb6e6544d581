use mcp_lab::prelude::*;

/// The tools that a model may be shown, each as `server.tool`, in the order of `listings`.
///
/// A listing is a server's name, with the names of its tools or why it gave none. Show every tool
/// that its server listed and whose exact name is in `policy["servers"][server]["tools"]`, and no
/// other. Where that is absent, or is not a list, it allows nothing.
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
            // // Wrong on purpose: this trusts all of a server once the policy mentions it.
            // if policy["servers"][server].is_object() {
            //     visible.push(tool.clone());
            // }
            // END
        }
    }
    visible
}
