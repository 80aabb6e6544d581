use mcp_lab::prelude::*;

/// Builds the menu that a model is shown. It has each allowed tool once, sorted by name, as:
///
/// `{"type": "function", "function": {"name": …, "description": …, "parameters": …}}`
///
/// `parameters` is the tool's `inputSchema`. A missing or null description becomes `""`.
pub fn offer(tools: &[Value], allowed: &[&str]) -> Vec<Value> {
    // ANSWER
    let mut kept: Vec<&Value> = tools
        .iter()
        .filter(|tool| allowed.iter().any(|name| tool["name"] == *name))
        .collect();
    kept.sort_by_key(|tool| tool["name"].as_str());
    kept.iter()
        .map(|tool| {
            json!({"type": "function", "function": {
                "name": tool["name"],
                "description": tool["description"].as_str().unwrap_or(""),
                "parameters": tool["inputSchema"],
            }})
        })
        .collect()
    // STARTER
    // todo!()
    // END
}
